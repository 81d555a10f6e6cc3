import { fork } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import type { Config } from './config/schema.ts';

/** With fewer clusters, a process costs more to start and warm up than it saves. */
const clustersEach = 20;
const bytesEach = 512 * 2 ** 20;
const mostProcesses = 4;

interface Machine {
  cores: number;
  bytes: number;
}

function thisMachine(): Machine {
  return { cores: availableParallelism(), bytes: Math.min(totalmem(), process.constrainedMemory() || Infinity) };
}

/** A pipe can be read only once, and a file descriptor's number means something else in another process. */
function canBeReadAgain(file: string): boolean {
  if (/^\/(?:dev|proc\/self)\/(?:fd\/|stdin$)/.test(file)) return false;
  return statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;
}

/** How many processes should share a sweep, this one included. */
export function processesFor(
  clusters: number,
  { repositories }: Config,
  configFile: string | undefined,
  { cores, bytes }: Machine = thisMachine(),
): number {
  // Two fetches into one Git mirror fail on its locks.
  if (repositories.length > 0 || (configFile && !canBeReadAgain(configFile))) return 1;
  return Math.max(1, Math.floor(Math.min(clusters / clustersEach, cores, bytes / bytesEach, mostProcesses)));
}

/** Gives the task to another `lookout sweep`, and yields its answer. Undefined when it ended without one. */
export function inAnotherProcess<Answer>(task: object): Promise<Answer | undefined> {
  return new Promise<Answer | undefined>((resolve) => {
    const child = fork(process.argv[1] ?? '', ['sweep'], {
      env: { ...process.env, LOOKOUT_SWEEP_SHARE: 'true' },
      serialization: 'advanced',
      // A credential plugin may need the terminal.
      stdio: ['inherit', 'ignore', 'inherit', 'ipc'],
    });
    child.once('message', (answer) => resolve(answer as Answer));
    child.once('disconnect', () => resolve(undefined)).on('error', () => resolve(undefined));
    child.send(task);
  }).catch(() => undefined);
}

/** The other side of `inAnotherProcess`. It does not outlive its parent. */
export async function answerParent<Task>(work: (task: Task) => Promise<object>): Promise<void> {
  process.once('disconnect', () => process.exit());
  const [task] = await once(process, 'message');
  const answer = await work(task);
  await new Promise((resolve) => process.send?.(answer, resolve));
}
