import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { eachCluster } from './each-cluster.ts';

const named = (...names) => names.map((name) => ({ name }));
const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
const never = () => new Promise(() => {});

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] }));
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

it('keeps the order, and ends by the deadline whatever a cluster does', async () => {
  const work = {
    slow: () => after(500, 1),
    hung: never,
    broken() {
      throw new Error('No route.');
    },
    partial: (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve(2))),
  };
  const all = eachCluster(named(...Object.keys(work)), ({ name }, signal) => work[name](signal), { deadlineMs: 5000 });
  await vi.advanceTimersByTimeAsync(5000);
  expect(await all).toEqual([
    { cluster: 'slow', value: 1 },
    { cluster: 'hung', failed: 'It did not finish within 5 s.' },
    { cluster: 'broken', failed: 'No route.' },
    { cluster: 'partial', value: 2 },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

it.each([
  ['as it is told', 3, 0, 3],
  ['64 while the process is busy', undefined, 1, 64],
  ['256 while they only wait', undefined, 0, 256],
])('of 1,000 clusters, works on %s', async (_, concurrency, utilization, most) => {
  vi.spyOn(performance, 'eventLoopUtilization').mockReturnValue({ utilization });
  const work = vi.fn(never);
  const stop = new AbortController();
  const clusters = Array.from({ length: 1000 }, (_, at) => ({ name: `c${at}` }));
  const all = eachCluster(clusters, work, { concurrency, signal: stop.signal });
  await vi.advanceTimersByTimeAsync(5000);
  stop.abort();
  await vi.advanceTimersByTimeAsync(1000);
  expect(await all).toEqual(clusters.map(({ name }) => ({ cluster: name, failed: 'The work was cancelled.' })));
  expect(work).toHaveBeenCalledTimes(most);
});
