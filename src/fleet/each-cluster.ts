import { setMaxListeners } from 'node:events';
import { messageOf } from '../domain/errors.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { duration } from '../domain/text.ts';

/** `failed` is a sentence that says why the cluster gave nothing. */
export type ClusterOutcome<T> = { cluster: string; value: T } | { cluster: string; failed: string };

interface Options {
  signal?: AbortSignal | undefined;
  /** A strict bound. Without it, 64 clusters are worked on at once, and up to 256 while those only wait. */
  concurrency?: number | undefined;
  /** For each cluster, from its turn. */
  deadlineMs?: number | undefined;
}

const usualWidth = 64;
const widest = 256;
const idleCheckMs = 250;
/** How long work has, once its signal aborts, to hand in what it found so far. */
const graceMs = 1000;
const cancelled = 'The work was cancelled.';

function attempt<T>(
  cluster: string,
  work: (signal: AbortSignal) => Promise<T>,
  { signal, deadlineMs }: Options,
): Promise<ClusterOutcome<T>> {
  if (signal?.aborted) return Promise.resolve({ cluster, failed: cancelled });
  return new Promise((resolve) => {
    const ending = new AbortController();
    const timers: NodeJS.Timeout[] = [];
    let stopped: string | undefined;
    function finish(outcome: ClusterOutcome<T>): void {
      for (const timer of timers) clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
      resolve(outcome);
    }
    function stop(failed: string, afterMs: number): void {
      stopped ??= failed;
      timers.push(setTimeout(finish, afterMs, { cluster, failed }));
      ending.abort();
    }
    const cancel = (): void => stop(cancelled, graceMs);
    signal?.addEventListener('abort', cancel);
    if (deadlineMs !== undefined) {
      const grace = Math.min(graceMs, deadlineMs / 10);
      timers.push(setTimeout(stop, deadlineMs - grace, `It did not finish within ${duration(deadlineMs)}.`, grace));
    }
    new Promise<T>((start) => start(work(ending.signal))).then(
      (value) => finish({ cluster, value }),
      (error: unknown) => finish({ cluster, failed: stopped ?? messageOf(error) }),
    );
  });
}

/** Calls back whenever the process has been idle for a while. Yields the way to stop. */
function whileIdle(callback: () => void): () => void {
  let before = performance.eventLoopUtilization();
  const timer = setInterval(() => {
    if (performance.eventLoopUtilization(before).utilization < 0.2) callback();
    before = performance.eventLoopUtilization();
  }, idleCheckMs);
  return () => clearInterval(timer);
}

/**
 * One outcome for each cluster, in their order. It never rejects: work that throws has failed, and work that ignores
 * its signal is left behind. It closes no cluster.
 */
export async function eachCluster<T, C extends { readonly name: string } = ClusterSource>(
  clusters: readonly C[],
  work: (cluster: C, signal: AbortSignal) => Promise<T>,
  options: Options = {},
): Promise<ClusterOutcome<T>[]> {
  if (options.signal) setMaxListeners(0, options.signal);
  const outcomes: ClusterOutcome<T>[] = [];
  const waiting = clusters.entries();
  const workers: Promise<void>[] = [];
  async function worker(): Promise<void> {
    for (const [at, cluster] of waiting) {
      outcomes[at] = await attempt(cluster.name, (signal) => work(cluster, signal), options);
    }
  }
  function widen(): void {
    const more = Math.max(1, options.concurrency ?? usualWidth);
    const width = Math.min(clusters.length, options.concurrency === undefined ? widest : more, workers.length + more);
    while (workers.length < width) workers.push(worker());
  }
  widen();
  // Clusters that hang cost no CPU, and must not keep the others from their turn.
  const stop = whileIdle(widen);
  for (const each of workers) await each;
  stop();
  return outcomes;
}
