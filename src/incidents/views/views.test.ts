import { expect, it } from 'vitest';
import { present, unknown } from '../../domain/reads.ts';
import { firing, resolved } from '../testing/pipeline.ts';
import { noisyRulesOf } from './noisy-rules.ts';
import { plotOf } from './plot.ts';
import { timelineOf } from './timeline.ts';

const openedAt = '2026-01-01T10:00:00.000Z';
const now = Date.parse('2026-01-01T12:00:00Z');
const series = (deployment) => ({ labels: { deployment }, points: [[1, '2']] });

async function plot(expr, { alert = firing({ severity: 'warning' }), answer = present([series('api')]) } = {}) {
  const asked = [];
  async function signals(query) {
    if (query.type === 'rules') return present([]);
    asked.push(query);
    return answer;
  }
  const alerts = [{ ...alert, generatorURL: `/graph?${new URLSearchParams({ 'g0.expr': expr })}` }];
  const cluster = { name: 'prod', now: () => now, signals, outage: () => undefined };
  return { ...(await plotOf({ alerts, openedAt }, { cluster })), asked };
}

it.each([
  ['rate(a[5m]) / rate(b[5m]) > (14.4 * 0.5)', 'rate(a[5m]) / rate(b[5m])', 7.2],
  ['-1 >= a and on (x) b > 3', 'a', -1],
  ['a > 1 < 5', 'a', 5],
  ['a != b', 'a', null],
  ['absent(up{job="x"})', 'up{job="x"}', null],
])('plots %s as %s against %s', async (rule, expr, threshold) => {
  expect(await plot(rule)).toMatchObject({ expr, threshold });
});

it("asks for the alert's own series around its time, and keeps eight of them, its own first", async () => {
  const answer = present([...'abcdefghij', 'api'].map(series));
  const { asked, series: kept } = await plot('a > 1', { alert: resolved(firing({ severity: 'warning' })), answer });
  expect(asked).toEqual([
    {
      type: 'promql',
      expr: 'a{namespace=~"shop|",deployment=~"api|"}',
      range: { seconds: 3660, step: 15 },
      offset: 5340,
    },
  ]);
  expect([kept.length, kept[0]]).toEqual([8, { ...series('api'), incomplete: 'Only 8 of 11 series are shown.' }]);
});

it('says why there is no plot', async () => {
  expect((await plot('a > 1', { answer: unknown('failed', 'Prometheus is down.') })).reason).toBe(
    'Prometheus is down.',
  );
  expect((await plot('a > 1', { answer: present([]) })).reason).toContain('no samples');
  expect((await plot('vector(1)')).reason).toContain('reads no Prometheus metric');
  expect((await plot('')).reason).toContain('was not found');
});

it('tells the change, the alerts of a rule together, the report and the recovery in order', () => {
  const object = { kind: 'Deployment', name: 'api' };
  const change = {
    at: '2026-01-01T09:58:00Z',
    object,
    via: 'rollout',
    revision: '7',
    author: 'helm',
    fields: [{ path: 'image', from: 'api:1', to: 'api:2' }],
  };
  const report = { revision: 1, findings: [{ title: 'api is down', change }] };
  const alerts = ['a', 'b'].map((pod) => resolved(firing({ alertname: 'Down', pod })));
  const incident = {
    alerts,
    report,
    episodes: 1,
    resolvedAt: '2026-01-01T10:05:00Z',
    recovery: 'Recovered after a rollback',
  };
  expect(timelineOf(incident, [{ at: Date.parse(openedAt) + 1, report }])).toMatchObject([
    { text: 'Deployment api: rollout 7 by helm changed image', blamed: true },
    { text: 'Down fired (2 alerts)' },
    { text: 'Reported: api is down' },
    { text: 'Down resolved' },
    { text: 'Recovered after a rollback' },
  ]);
});

it('calls a rule noisy for one subject that fired often, not for many that fired once', async () => {
  const fired = (alertname, times) => ({ alertname, times, firingMs: 1000, lastAt: now, incident: 'i' });
  const history = { since: async () => [fired('Flaps', 6), fired('Flaps', 1), ...Array(9).fill(fired('Wide', 1))] };
  const findings = [{ object: { kind: 'AlertRule', name: 'Flaps' }, title: 'It flaps' }];
  const store = { history, incidents: { get: async () => ({ report: { findings } }) } };
  const cluster = { name: 'prod', now: () => now, signals: async () => unknown('failed', 'Prometheus is down.') };
  expect(await noisyRulesOf(store, { cluster })).toMatchObject({
    items: [{ alertname: 'Flaps', times: 7, firingMs: 2000, findings: [{ title: 'It flaps' }] }],
    gaps: [{ reason: 'The noisy rules were not backtested: Prometheus is down.' }],
  });
});
