import { expect, it } from 'vitest';
import { provenIn } from './admit.ts';
import { fitEntry } from './entry.ts';

const finding = { severity: 'critical', confidence: 'high', origin: 'analyzer', object: {}, evidence: ['e1'] };
const reportWith = (changes, status = 'concluded') => ({
  status,
  findings: [{ ...finding, ...changes }],
  evidence: [{ id: 'e1', excerpt: 'restarts: 5\nreason: OOMKilled' }],
});

it('admits a concluded cause with its decisive line', () => {
  expect(provenIn(reportWith({})).evidence).toBe('reason: OOMKilled');
});

it.each([
  ['a degraded run', reportWith({}, 'degraded')],
  ['an inconclusive one', reportWith({}, 'inconclusive')],
  ["a model's suggestion", reportWith({ origin: 'model' })],
  ['a remark on a rule', reportWith({ object: { kind: 'AlertRule' } })],
  ['a note', reportWith({ severity: 'info' })],
  ['a cause that cites nothing', reportWith({ evidence: ['e9'] })],
])('refuses %s', (_case, report) => {
  expect(provenIn(report)).toBeUndefined();
});

it.each(['word ', '語', '😀', '"', '\u0001'])('fits an entry full of %j, and keeps some of its cause', (unit) => {
  const long = unit.repeat(1000);
  const fixes = Array(6).fill({ summary: long, worked: 1, failed: 0 });
  const fitted = fitEntry({ title: long, text: long, evidence: long, recovery: long, alerts: [long, long], fixes });
  expect(Buffer.byteLength(JSON.stringify({ ...fitted, id: 'x'.repeat(36) }))).toBeLessThanOrEqual(2048);
  expect(fitted.text.startsWith(unit.repeat(10))).toBe(true);
});
