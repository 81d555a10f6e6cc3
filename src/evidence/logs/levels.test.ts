import { expect, it } from 'vitest';
import { levelOf } from './levels.ts';

it.each([
  ['{"level":50,"msg":"x"}', 'error'],
  ['{"severity": "WARNING", "message": "x"}', 'warn'],
  ['{"log":{"level":"error"},"message":"x"}', 'error'],
  ['{"data":{"level":"error"},"level":"info"}', 'info'],
  ['{"level":"fatal","msg":"cut in the mid', 'fatal'],
  ['{"t":{"$date":"2026-01-02"},"s":"E","msg":"x"}', 'error'],
  ['ts=2026-01-02T03:04:05Z level=warn msg="level=error is set"', 'warn'],
  ['F0102 03:04:05.000001       1 main.go:10] x', 'fatal'],
  ['2026/01/02 03:04:05 [emerg] 1#1: x', 'fatal'],
  ['nginx: [warn] x', 'warn'],
  ['2026-01-02 03:04:05.000 UTC [27] FATAL:  x', 'fatal'],
  ['2026-01-02 03:04:05.000 UTC [27] LOG:  x', 'info'],
  ['1:M 02 Jan 2026 03:04:05.000 # x', 'warn'],
  ['03:04:05.000 [main] ERROR com.example.App - x', 'error'],
  ['2026-01-02 03:04:05,000 - shop.db - CRITICAL - x', 'fatal'],
  ['WARNING:root:x', 'warn'],
  ['2026-01-02T03:04:05.000Z\terror\tmain.go:1\tx', 'error'],
  ['fail: Shop.Orders[0]', 'error'],
  ['E, [2026-01-02T03:04:05.000 #1] ERROR -- : x', 'error'],
  ['2026-01-02 03:04:05 INFO retried after ERROR', 'info'],
  ['log threshold is ERROR', undefined],
  ['starting with level=error', undefined],
  ['2026-01-02 03:04:05 error rate is 0', undefined],
  ['{"msg":"ERROR is a word"}', undefined],
])('reads the level of %s', (text, level) => {
  expect(levelOf(text)).toBe(level);
});
