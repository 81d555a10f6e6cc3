import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { patientLimit } from './time-limit.ts';

let busy;
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  busy = true;
  vi.spyOn(performance, 'eventLoopUtilization').mockImplementation(() => ({ idle: busy ? 0 : Date.now() }));
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function callsAfter(expire, ms) {
  vi.advanceTimersByTime(ms);
  return expire.mock.calls.length;
}

test('a limit waits for a busy process to catch up', () => {
  const expire = vi.fn();
  patientLimit(1000, expire);
  expect(callsAfter(expire, 3000)).toBe(0);
  busy = false;
  expect(callsAfter(expire, 200)).toBe(1);
});

test('a limit ends even if the process stays busy', () => {
  const expire = vi.fn();
  patientLimit(1000, expire);
  expect([callsAfter(expire, 5999), callsAfter(expire, 1)]).toEqual([0, 1]);
});

test('an answer that was waiting its turn clears the limit', () => {
  const expire = vi.fn();
  const limit = patientLimit(1000, expire);
  vi.advanceTimersByTime(1500);
  limit.clear();
  expect(callsAfter(expire, 10_000)).toBe(0);
});
