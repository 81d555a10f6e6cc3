import type { Read } from '../../domain/reads.ts';

const SLOW_MS = 1000;
const STALE_MS = 30_000;

type Run = () => Promise<Read<unknown>>;

/**
 * A health check that hangs is a finding and not an outage, so it cannot be skipped. After a slow run, callers get its
 * result at once while the next run goes on behind them.
 */
export function withoutWaitingTwice(): (run: Run) => Promise<Read<unknown>> {
  let slow: { read: Read<unknown>; at: number } | undefined;
  let running: Promise<Read<unknown>> | undefined;

  async function timed(run: Run): Promise<Read<unknown>> {
    const start = performance.now();
    const read = await run();
    const at = performance.now();
    slow = at - start >= SLOW_MS ? { read, at } : undefined;
    running = undefined;
    return read;
  }

  return async (run) => {
    running ??= timed(run);
    return slow && performance.now() - slow.at < STALE_MS ? slow.read : running;
  };
}
