import { afterAll, expect, test } from 'vitest';
import { answering, cases } from '../../src/diagnose/analyzers/metrics/testing/cases.ts';
import { reportOn } from '../../src/diagnose/testing/cluster.ts';
import { openServices } from '../../src/sources/signals.ts';
import { labPath } from './testing/lab.ts';
import { lookout } from './testing/lookout.ts';

labPath('KUBECONFIG');
const url = process.env.PROMETHEUS_URL;
const { signals, close } = openServices({ prometheus: { url, timeout: 30_000 } });
const ask = (query) => signals(query, Date.now(), { signal: new AbortController().signal, onCall: () => {} });

afterAll(close);

test('Prometheus accepts every expression that the analyzers write', async () => {
  const asked = [];
  for (const { items, answers, alerts, target } of cases) {
    await reportOn(items, { alerts, target, wrap: answering(answers, asked) });
  }
  const queries = new Map(asked.filter(({ expr }) => expr).map((query) => [query.expr, query]));
  expect(queries.size).toBeGreaterThan(8);
  const reads = await Promise.all([...queries.values()].map(ask));
  expect(reads.filter(({ state }) => state !== 'present')).toEqual([]);
});

test('scalars, infinity, a range past 11,000 points and a bad expression', async () => {
  expect((await ask({ type: 'promql', expr: '1 / 0' })).value).toEqual([
    { labels: {}, points: [[expect.any(Number), '+Inf']] },
  ]);
  const long = await ask({ type: 'promql', expr: 'vector(1)', range: { seconds: 22_000, step: 1 } });
  expect(long.value[0].points).toHaveLength(11_001);
  expect(await ask({ type: 'promql', expr: 'sum(' })).toMatchObject({
    obstacle: 'unavailable',
    reason: expect.stringContaining('parse error'),
  });
});

test('rules, targets and label values', async () => {
  expect((await ask({ type: 'rules', name: 'TargetDown' })).value).toMatchObject([
    { type: 'alerting', name: 'TargetDown', intervalSeconds: 5 },
  ]);
  expect((await ask({ type: 'scrape-targets' })).value).toContainEqual(
    expect.objectContaining({ pool: 'prometheus', health: 'up' }),
  );
  const jobs = await ask({ type: 'label-values', label: 'job', match: 'prometheus_build_info', seconds: 600 });
  expect(jobs.value).toEqual(['prometheus']);
});

test('--prometheus with a wrong path degrades the report and names the fix', async () => {
  const { stdout } = await lookout(
    'investigate',
    'deploy/coredns',
    '-n',
    'kube-system',
    '-o',
    'json',
    '--prometheus',
    `${url}/mimir`,
  );
  const { status, gaps } = JSON.parse(stdout);
  expect(status).toBe('degraded');
  expect(gaps).toContainEqual({ source: 'prometheus', reason: 'Prometheus answered 404. Check the path in its url.' });
});
