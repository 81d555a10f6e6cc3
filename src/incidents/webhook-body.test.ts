import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LookoutError } from '../domain/errors.ts';
import { parseWebhook } from './webhook-body.ts';

const noon = '2026-03-01T12:00:00.000Z';
const now = Date.parse(noon);
const labels = { alertname: 'Watchdog', severity: 'none' };
const parseOne = (alert, group = {}) => parseWebhook({ ...group, alerts: [{ labels, ...alert }] }, now)[0];

test('reads a firing group that holds a resolved alert', () => {
  const sent = { labels, annotations: { summary: 'Up' }, startsAt: '2026-03-01T11:00:00Z' };
  const alerts = [
    { ...sent, status: 'firing', fingerprint: 'aa', endsAt: '0001-01-01T00:00:00Z', generatorURL: 'http://p/graph' },
    { ...sent, status: 'resolved', fingerprint: 'bb', endsAt: '2026-03-01T11:30:00Z', generatorURL: '' },
  ];
  const kept = { ...sent, startsAt: '2026-03-01T11:00:00.000Z' };
  expect(parseWebhook({ version: '4', status: 'firing', alerts }, now)).toStrictEqual([
    { ...kept, status: 'firing', fingerprint: 'aa', generatorURL: 'http://p/graph' },
    { ...kept, status: 'resolved', fingerprint: 'bb', endsAt: '2026-03-01T11:30:00.000Z' },
  ]);
});

test('needs only labels', () => {
  expect(parseOne({ annotations: null, startsAt: '', fingerprint: '' }, { version: 7 })).toStrictEqual({
    fingerprint: '448881ef475b9b26',
    status: 'firing',
    labels,
    annotations: {},
    startsAt: noon,
  });
});

test.each([
  ['2026-03-01T11:00:00.123456789Z', '2026-03-01T11:00:00.123Z'],
  ['2026-03-01T13:00:00.5+02:00', '2026-03-01T11:00:00.500Z'],
  ['2026-03-01T06:00:00-0500', '2026-03-01T11:00:00.000Z'],
  ['2026-03-01 11:00:00', '2026-03-01T11:00:00.000Z'],
  ['0001-01-01T00:00:00.000Z', noon],
])('reads the time %s', (startsAt, expected) => {
  expect(parseOne({ startsAt }).startsAt).toBe(expected);
});

test.each([
  [{}, { status: 'resolved' }, 'resolved', noon],
  [{ status: 'Firing' }, { status: 'resolved' }, 'firing', undefined],
  [{ endsAt: '2026-03-01T11:59:00Z' }, {}, 'resolved', '2026-03-01T11:59:00.000Z'],
  [{ endsAt: '2026-03-01T12:04:00Z' }, {}, 'firing', undefined],
  [{ endsAt: '0001-01-01T00:00:00Z' }, {}, 'firing', undefined],
])('takes the status of %j in the group %j as %s', (alert, group, status, endsAt) => {
  const parsed = parseOne(alert, group);
  expect([parsed.status, parsed.endsAt]).toEqual([status, endsAt]);
});

test('takes a saved /api/v2/alerts as firing, though its endsAt has passed since', () => {
  const [alert] = parseWebhook([{ labels, status: { state: 'suppressed' }, endsAt: '2026-02-01T00:00:00Z' }], now);
  expect([alert.status, alert.endsAt]).toEqual(['firing', undefined]);
});

test('keeps scalar labels as text, under any name', () => {
  const sent = JSON.parse('{"code": 500, "paging": true, "team": null, "__proto__": "x"}');
  expect(JSON.stringify(parseOne({ labels: sent }).labels)).toBe('{"code":"500","paging":"true","__proto__":"x"}');
});

test.each([
  [null, 'it is not a JSON object'],
  [{ labels }, 'it has no "alerts" list'],
  [[{ labels }, 7], 'alerts[1] is not an object'],
  [[{ labels: {} }], 'alerts[0] has no labels'],
  [[{ labels: ['a'] }], 'alerts[0].labels is not an object'],
  [[{ labels: { pod: {} } }], 'alerts[0].labels.pod is not a string'],
  [[{ labels, status: 'closed' }], 'alerts[0].status is neither'],
  [[{ labels, startsAt: '01/02/2026' }], 'alerts[0].startsAt is not a time'],
  [[{ labels, endsAt: '2026-13-01T00:00:00Z' }], 'alerts[0].endsAt is not a time'],
])('refuses %j', (body, problem) => {
  expect(() => parseWebhook(body, now)).toThrow(problem);
});

test('any JSON in any field gives an alert or one line of refusal', () => {
  const field = fc.constantFrom('labels', 'annotations', 'status', 'startsAt', 'endsAt', 'fingerprint');
  fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) => {
      let alert;
      try {
        alert = parseOne({ [name]: value });
      } catch (error) {
        expect(error).toBeInstanceOf(LookoutError);
        expect(error.message).toMatch(/^Not an Alertmanager webhook body: [^\n]+$/);
        return;
      }
      expect(alert.fingerprint).toMatch(/^\S+$/);
    }),
  );
});

test("keeps Grafana's values and rule, without changing the fingerprint", () => {
  expect(parseOne({ values: { A: 0.5, B: null, C: 'NaN' }, ruleUID: 'ddq3x-7' })).toMatchObject({
    fingerprint: '448881ef475b9b26',
    labels: { __alert_rule_uid__: 'ddq3x-7' },
    values: { A: 0.5, B: null },
  });
  expect(parseOne({ values: null, ruleUID: '../users' })).toStrictEqual(parseOne({}));
});

test('does not repeat the claim of a rule that Grafana could not evaluate', () => {
  const sent = {
    labels: { alertname: 'DatasourceNoData', rulename: 'Disk full' },
    annotations: { summary: 'The disk is full', runbook_url: 'https://example.com/disk' },
  };
  expect(parseOne(sent).annotations).toEqual({
    summary: 'Grafana could not evaluate "Disk full": its query returned no data.',
    rule_summary: 'The disk is full',
    runbook_url: 'https://example.com/disk',
  });
});
