import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { createPace } from './pace.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.restoreAllMocks().useRealTimers());

const everything = { limit: 4, minSeverity: 'info' };

function paced() {
  const wake = vi.fn();
  const pace = createPace(wake);
  function send(everyMs, forMs) {
    for (let at = 0; at < forMs; at += everyMs) {
      pace.requestArrived();
      pace.workArrived();
      vi.advanceTimersByTime(everyMs);
    }
  }
  return { pace, wake, send };
}

it('holds nothing back under ordinary traffic', () => {
  const { pace, wake, send } = paced();
  send(10, 1000);
  expect([wake.mock.calls.length, pace.portion(), pace.share(16)]).toEqual([100, everything, 16]);
});

it('gives critical alerts one slice a gap in a rush, and everything its turn afterwards', () => {
  const { pace, wake, send } = paced();
  send(1, 50);
  expect([wake.mock.calls.length, pace.portion(), pace.share(16)]).toEqual([0, undefined, 0]);
  send(1, 100);
  expect([pace.portion(), pace.portion()]).toEqual([{ limit: 1, minSeverity: 'critical' }, undefined]);
  expect([pace.share(16), pace.share(16)]).toEqual([1, 0]);
  const portions = [];
  wake.mockImplementation(() => portions.push(pace.portion()));
  vi.advanceTimersByTime(300);
  expect([portions.at(-1), vi.getTimerCount()]).toEqual([everything, 0]);
});

it('takes requests that never pause for a rush, however slowly they are read', () => {
  const { pace, wake, send } = paced();
  pace.requestArrived();
  pace.workArrived();
  vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 200);
  send(1, 10);
  expect([wake.mock.calls.length, pace.portion()]).toEqual([0, undefined]);
});

it('does not starve the other alerts when the rush lasts', () => {
  const { pace, send } = paced();
  send(2, 15_200);
  expect([pace.portion(), pace.portion()]).toEqual(Array(2).fill({ limit: 1, minSeverity: 'info' }));
  expect([pace.share(16), pace.share(16)]).toEqual([1, 1]);
});
