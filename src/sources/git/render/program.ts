import { type ExecFileException, execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join, sep } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../mirror.ts';
import { untilAborted } from '../run.ts';
import { Obstructed, wrongFiles } from '../snapshot.ts';

const DEADLINE_SECONDS = 30;
const MAX_OUTPUT_MIB = 16;
const LONGEST_COMPLAINT = 1500;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The program's own PATH is empty, so it is looked for beforehand. */
export function findProgram(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, file)).find(isProgram);
}

export function notInstalled(name: string): Obstructed {
  return new Obstructed('not-configured', `${name} is not installed. Install it, and put it on the PATH.`);
}

/** Cut between words, since half a secret would no longer be recognised as one. */
function complaintIn(stderr: string, scratch: string): string {
  const lines = stderr
    .replaceAll(join(scratch, 'repository') + sep, '')
    .replaceAll(scratch + sep, '')
    .split('\n');
  const text = lines.filter((line) => line.trim() && !/^(# Warning|Use --debug)/.test(line)).join('\n');
  return text.length > LONGEST_COMPLAINT ? `${text.slice(0, LONGEST_COMPLAINT).replace(/\s\S*$|^\S*$/, '')} …` : text;
}

function obstacleOf(error: ExecFileException, name: string, scratch: string): Obstructed {
  if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
    return new Obstructed('unavailable', `${name} printed more than the limit of ${MAX_OUTPUT_MIB} MiB.`);
  }
  if (error.killed || error.name === 'AbortError') return new Obstructed('failed', `${name} did not finish in time.`);
  if (typeof error.code !== 'number') {
    return new Obstructed('failed', `${name} could not run (${error.signal ?? error.code}). Check it, and its memory.`);
  }
  return wrongFiles(`${name} failed: ${complaintIn(error.stderr ?? '', scratch) || `exit code ${error.code}`}`);
}

interface Run {
  name: string;
  program: string;
  args: string[];
  /** Written to `repository`, in the folder that the program runs in. */
  files: ReadonlyMap<string, Buffer>;
  /** Written to that folder itself. */
  extras?: ReadonlyMap<string, Buffer>;
}

/** Runs a program on copies of the files, with no credentials, plugins, kubeconfig or other programs in reach. */
async function runNow({ name, program, args, files, extras = new Map() }: Run, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  const scratch = await mkdtemp(join(cacheFolder(), 'render-'));
  try {
    const inRepository = [...files].map(([path, bytes]) => [`repository/${path}`, bytes] as const);
    for (const [path, bytes] of [...inRepository, ...extras]) {
      await mkdir(dirname(join(scratch, path)), { recursive: true });
      await writeFile(join(scratch, path), bytes);
    }
    const nowhere = join(scratch, 'nowhere');
    const { stdout } = await promisify(execFile)(program, args, {
      cwd: scratch,
      env: { PATH: nowhere, HOME: nowhere, KUBECONFIG: nowhere, TMPDIR: scratch },
      signal,
      timeout: DEADLINE_SECONDS * 1000,
      killSignal: 'SIGKILL',
      maxBuffer: MAX_OUTPUT_MIB * 2 ** 20,
    }).catch((error: ExecFileException) => {
      throw obstacleOf(error, name, scratch);
    });
    return stdout;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

let last: Promise<unknown> = Promise.resolve();

/** One program runs at a time, since each shares the memory limit of Lookout's pod. */
export function runOn(run: Run, signal: AbortSignal): Promise<string> {
  const output = last.then(() => runNow(run, signal));
  last = Promise.allSettled([output]);
  return untilAborted(output, signal);
}
