import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LookoutError, messageOf } from '../domain/errors.ts';
import type { Request } from '../domain/request.ts';
import type { Trajectory } from '../domain/runs.ts';
import { stateFolder } from './sweep-history.ts';

const runsKept = 200;
const shortestPrefix = 4;

/** A run's file: see docs/formats.md. */
export interface StoredRun {
  cluster: string;
  request: Request;
  trajectory: Trajectory;
}

async function prune(folder: string): Promise<void> {
  const names = await readdir(folder);
  const runs = names.filter((name) => name.endsWith('.json'));
  if (runs.length <= runsKept) return;
  const dated = await Promise.all(runs.map(async (name) => ({ name, at: (await stat(join(folder, name))).mtimeMs })));
  for (const { name } of dated.sort((a, b) => b.at - a.at).slice(runsKept)) {
    // The run goes before its marks, or it could be resumed once more.
    for (const each of [name, ...names.filter((other) => other.startsWith(`${name}.`))]) {
      await rm(join(folder, each), { force: true });
    }
  }
}

/** Replaces the run's file in one step. It never throws: it says so on stderr, and yields false. */
export async function storeRun(run: StoredRun, env: NodeJS.ProcessEnv): Promise<boolean> {
  const folder = stateFolder('runs', env);
  const file = join(folder, `${run.trajectory.id}.json`);
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(`${file}.${process.pid}`, `${JSON.stringify(run)}\n`, { mode: 0o600 });
    await rename(`${file}.${process.pid}`, file);
  } catch (error) {
    process.stderr.write(
      `lookout: Cannot store this run (${messageOf(error)}). Set XDG_STATE_HOME to a writable folder.\n`,
    );
    return false;
  }
  await prune(folder).catch(() => {});
  return true;
}

/** The file of the stored run whose id is, or starts with, `id`. */
export async function findRun(id: string, env: NodeJS.ProcessEnv): Promise<string> {
  const folder = stateFolder('runs', env);
  const names = id.length < shortestPrefix ? [] : await readdir(folder).catch(() => []);
  const [name, other] = names.filter((each) => each.endsWith('.json') && each.startsWith(id.toLowerCase()));
  if (name && !other) return join(folder, name);
  throw new LookoutError('input', {
    message: other ? `Several runs start with "${id}".` : `There is no run "${id}" in ${folder}.`,
    hint: other ? 'Give the whole id.' : `Check the id; the newest ${runsKept} runs are kept.`,
  });
}

/** Takes the right to decide on the call that a stored run waits for. Of all processes, one gets it, once. */
export async function claimDecision({ id, steps }: Trajectory, env: NodeJS.ProcessEnv): Promise<void> {
  try {
    await writeFile(join(stateFolder('runs', env), `${id}.json.decided-${steps.length}`), '', {
      flag: 'wx',
      mode: 0o600,
    });
  } catch (cause) {
    const taken = (cause as NodeJS.ErrnoException).code === 'EEXIST';
    throw new LookoutError('input', {
      message: taken
        ? `The call that run ${id} waited for was already decided, so it is not made again.`
        : `Cannot note the decision (${messageOf(cause)}), so the call was not made.`,
      hint: taken ? `See "lookout ask --replay ${id}".` : 'Make the folder writable, and resume the run.',
      cause,
    });
  }
}
