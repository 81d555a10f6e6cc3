import { expect, it } from 'vitest';
import { estimateTokens } from './tokens.ts';

// Counted with the tokenizer of SmolLM2-360M-Instruct.
it.each([
  [60, '2026-03-01T10:15:42.118Z ERROR pool-3 dial tcp 10.96.14.7:5432: connect: connection refused (attempt 17)'],
  [64, 'sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08'],
  [33, '1772360142 0.9931 18446744073 512'],
  [39, '{"level":"warn","ts":1772360142.5,"msg":"slow query","rows":[1,2,3],"ok":false}'],
  [33, 'checkout-7d9fxb5c6w-zq2kv   0/1   CrashLoopBackOff   12   3h'],
  [
    30,
    'The container ran out of memory four minutes after the last rollout, which lowered its limit. Raise the limit again, or roll the change back.',
  ],
  [0, ''],
])('errs high, by at most two fifths, on %i tokens', (real, text) => {
  expect(estimateTokens(text)).toBeGreaterThanOrEqual(real);
  expect(estimateTokens(text)).toBeLessThanOrEqual(real * 1.4);
});

it('takes a token for each byte outside ASCII', () => {
  expect(estimateTokens('数据库🔥é')).toBe(15);
});
