import { setTimeout as sleep } from 'node:timers/promises';

export interface Worker {
  /** Looks for work now, without waiting for the next poll. The first call starts the worker. */
  wake(): void;
  /** Claims nothing more, lets running work end for up to `graceMs`, then aborts it and waits for it. */
  stop(graceMs: number): Promise<void>;
}

interface WorkerOptions<T> {
  concurrency: number;
  claim(limit: number): Promise<T[]>;
  run(item: T, stopping: AbortSignal): Promise<void>;
  onError(error: unknown): void;
}

/** Only retries and expired leases wait for a poll. New work wakes its worker. */
const pollMs = 500;

/** 1 s after the first attempt, doubling up to a minute. */
export function backoffMs(attempt: number): number {
  return Math.min(1000 * 2 ** (attempt - 1), 60_000);
}

/** Tries for a minute to store what is already done, so that a short database failure does not have it done again. */
export async function insist(write: () => Promise<void>, stopping: AbortSignal): Promise<void> {
  for (let waited = 0; ; waited += pollMs) {
    try {
      return await write();
    } catch (error) {
      if (stopping.aborted || waited >= 60_000) throw error;
      await sleep(pollMs);
    }
  }
}

export function createWorker<T>({ concurrency, claim, run, onError }: WorkerOptions<T>): Worker {
  const running = new Map<AbortController, Promise<void>>();
  let claiming: Promise<void> | undefined;
  let wokenAgain = false;
  let stopped = false;
  let poll: NodeJS.Timeout | undefined;

  function start(item: T): void {
    const controller = new AbortController();
    const task = run(item, controller.signal).catch(onError);
    running.set(
      controller,
      task.finally(() => {
        running.delete(controller);
        wake();
      }),
    );
  }

  async function fill(): Promise<void> {
    for (const item of await claim(concurrency - running.size)) start(item);
  }

  function wake(): void {
    if (stopped || running.size >= concurrency) return;
    poll ??= setInterval(wake, pollMs);
    wokenAgain = claiming !== undefined;
    claiming ??= fill()
      .catch(onError)
      .finally(() => {
        claiming = undefined;
        if (wokenAgain) wake();
      });
  }

  async function stop(graceMs: number): Promise<void> {
    stopped = true;
    clearInterval(poll);
    await claiming;
    const deadline = setTimeout(() => {
      for (const controller of running.keys()) controller.abort();
    }, graceMs);
    await Promise.all(running.values());
    clearTimeout(deadline);
  }

  return { wake, stop };
}
