import { setTimeout as sleep } from 'node:timers/promises';
import { type Claim, LeaseLost, type Store, type Transaction } from '../domain/work.ts';

export interface Worker {
  /** Looks for work now, without waiting for the next poll. The first call starts the worker. */
  wake(): void;
  /** Claims nothing more, lets running work end for up to `graceMs`, then aborts it and waits for it. */
  stop(graceMs: number): Promise<void>;
}

interface WorkerOptions<T> {
  concurrency: number;
  claim(claim: Claim): Promise<T[]>;
  /** Extends the leases, and says of each whether it is still held. None if the work takes no lease. */
  renew?(items: T[], until: number): Promise<boolean[]>;
  /** `stopping` is aborted at shutdown, and when the lease is lost. */
  run(item: T, stopping: AbortSignal): Promise<void>;
  onError(error: unknown): void;
}

/** Only retries and expired leases wait for a poll. New work wakes its worker. */
const pollMs = 500;
/** How long a dead worker's work lies idle. A live worker renews its leases several times within it. */
const leaseMs = 10_000;
const renewEveryMs = 2000;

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
      if (error instanceof LeaseLost || stopping.aborted || waited >= 60_000) throw error;
      await sleep(pollMs);
    }
  }
}

/** `renew` for a worker, from the renewal of one item within a transaction. */
export function renewEach<T>(
  store: Store,
  renew: (transaction: Transaction, item: T, until: number) => Promise<boolean>,
): WorkerOptions<T>['renew'] {
  return (items, until) =>
    store.transact(async (transaction) => {
      const held: boolean[] = [];
      for (const item of items) held.push(await renew(transaction, item, until));
      return held;
    });
}

export function createWorker<T>({ concurrency, claim, renew, run, onError }: WorkerOptions<T>): Worker {
  const running = new Map<T, { controller: AbortController; ended: Promise<void>; renewedAt: number }>();
  let claiming: Promise<void> | undefined;
  let renewing: Promise<void> | undefined;
  let wokenAgain = false;
  let stopped = false;
  let poll: NodeJS.Timeout | undefined;

  function start(item: T, renewedAt: number): void {
    const controller = new AbortController();
    const ended = run(item, controller.signal)
      .catch((error: unknown) => (error instanceof LeaseLost ? undefined : onError(error)))
      .finally(() => {
        running.delete(item);
        wake();
      });
    running.set(item, { controller, ended, renewedAt });
  }

  async function renewOld(): Promise<void> {
    const now = Date.now();
    const old = [...running].filter(([, { renewedAt }]) => now - renewedAt >= renewEveryMs);
    if (!renew || old.length === 0) return;
    const items = old.map(([item]) => item);
    const held = await renew(items, now + leaseMs);
    for (const [index, [, task]] of old.entries()) {
      task.renewedAt = now;
      if (!held[index]) task.controller.abort();
    }
  }

  function keepLeases(): Promise<void> {
    renewing ??= renewOld()
      .catch(onError)
      .finally(() => {
        renewing = undefined;
      });
    return renewing;
  }

  async function fill(): Promise<void> {
    // After a stall or an outage, claiming first would take this worker's own work from it.
    await keepLeases();
    const now = Date.now();
    for (const item of await claim({ limit: concurrency - running.size, now, until: now + leaseMs })) start(item, now);
  }

  function tick(): void {
    void keepLeases();
    wake();
  }

  function wake(): void {
    if (stopped || running.size >= concurrency) return;
    poll ??= setInterval(tick, pollMs);
    wokenAgain = claiming !== undefined;
    claiming ??= fill()
      .catch((error: unknown) => {
        // The next poll tries again.
        wokenAgain = false;
        onError(error);
      })
      .finally(() => {
        claiming = undefined;
        if (wokenAgain) wake();
      });
  }

  async function stop(graceMs: number): Promise<void> {
    stopped = true;
    await claiming;
    const deadline = setTimeout(() => {
      for (const { controller } of running.values()) controller.abort();
    }, graceMs);
    await Promise.all([...running.values()].map(({ ended }) => ended));
    clearTimeout(deadline);
    clearInterval(poll);
    await renewing;
  }

  return { wake, stop };
}
