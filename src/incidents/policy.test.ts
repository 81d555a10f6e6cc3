import { expect, it } from 'vitest';
import { defaultPolicy, isWanted, severityOf } from './policy.ts';
import { firing } from './testing/pipeline.ts';

it.each([
  ['critical', ['critical', 'Page', 'error', 'P1', 'sev-2']],
  ['warning', ['warn', 'P3', 'ticket', 'purple', '']],
  ['info', ['INFO', 'none', 'P5']],
])('reads %s in its usual spellings', (expected, words) => {
  expect(words.map((severity) => severityOf([firing({ severity })]))).toEqual(words.map(() => expected));
});

it('drops what is below the minimum, but never an unknown severity', () => {
  const policy = { ...defaultPolicy, minSeverity: 'critical' };
  const words = ['page', 'warning', 'P4', 'purple', ''];
  expect(words.filter((severity) => isWanted(firing({ severity }), policy))).toEqual(['page', 'purple', '']);
  expect(isWanted(firing({ alertname: 'ScheduledHealthSweep', severity: 'none' }), policy)).toBe(true);
});

it('ignores an alert only if it has all labels of an entry', () => {
  const policy = { ...defaultPolicy, ignore: [{ team: 'a', env: 'dev' }, {}] };
  expect(isWanted(firing({ team: 'a', env: 'dev' }), policy)).toBe(false);
  expect(isWanted(firing({ team: 'a' }), policy)).toBe(true);
  expect(isWanted(firing({ lookout: 'self' }), defaultPolicy)).toBe(false);
});
