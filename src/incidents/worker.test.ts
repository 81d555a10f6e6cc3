import { once } from 'node:events';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { LeaseLost } from '../domain/work.ts';
import { createWorker, insist } from './worker.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** A worker with one item, which runs until it is aborted. */
function working() {
  const seen = { until: 0, held: true, claims: 0, aborted: false, errors: [] };
  const worker = createWorker({
    concurrency: 2,
    async claim({ now, until }) {
      if (now < seen.until || !seen.held) return [];
      seen.until = until;
      return [++seen.claims];
    },
    async renew(items, until) {
      if (seen.held) seen.until = until;
      return items.map(() => seen.held);
    },
    async run(_, stopping) {
      await once(stopping, 'abort');
      seen.aborted = true;
      throw new LeaseLost();
    },
    onError: (error) => seen.errors.push(error),
  });
  worker.wake();
  return { worker, seen };
}

it('keeps a short lease for as long as the work runs, during shutdown too', async () => {
  const { worker, seen } = working();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(seen).toMatchObject({ claims: 1, until: 70_000 });
  const stopped = worker.stop(20_001);
  await vi.advanceTimersByTimeAsync(20_001);
  await stopped;
  expect(seen).toMatchObject({ aborted: true, until: 90_000 });
  expect(vi.getTimerCount()).toBe(0);
});

it('does not take its own work over after a stall', async () => {
  const { seen } = working();
  await vi.advanceTimersByTimeAsync(1);
  vi.setSystemTime(60_000);
  await vi.advanceTimersByTimeAsync(1000);
  expect(seen).toMatchObject({ claims: 1, aborted: false });
});

it('abandons work whose lease is lost, without calling that a failure', async () => {
  const { seen } = working();
  await vi.advanceTimersByTimeAsync(1);
  seen.held = false;
  await vi.advanceTimersByTimeAsync(2000);
  expect(seen).toMatchObject({ aborted: true, errors: [] });
});

it('does not insist on a write whose lease is lost', async () => {
  const write = vi.fn().mockRejectedValue(new LeaseLost());
  await expect(insist(write, new AbortController().signal)).rejects.toBeInstanceOf(LeaseLost);
  expect(write).toHaveBeenCalledTimes(1);
});
