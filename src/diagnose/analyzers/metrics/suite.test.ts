import { expect, it } from 'vitest';
import { app, deployment, problems, reportOn } from '../../testing/cluster.ts';
import { answering, cases } from './testing/cases.ts';

it.each(cases)('$name: $finds', async ({ items, answers, alerts, target, finds, says = '' }) => {
  const report = await reportOn(items, { alerts, target, wrap: answering(answers) });
  expect(problems(report)).toEqual(finds ? [expect.stringContaining(finds)] : []);
  expect(`${report.findings[0]?.title} ${report.findings[0]?.explanation}`).toContain(says);
  expect(report.status).not.toBe('degraded');
});

const healthy = Array.from({ length: 30 }, (_, n) => deployment(`app${n}`, { spec: app(), pods: [{}] }));

it('asks one query for a namespace of healthy workloads', async () => {
  const asked = [];
  expect((await reportOn(healthy, { wrap: answering({}, asked) })).status).toBe('healthy');
  expect(asked.filter(({ type }) => type === 'promql')).toHaveLength(1);
});

it('misses Prometheus only where it would have helped', async () => {
  const gapsOf = async (items) => (await reportOn(items)).gaps.filter(({ source }) => source === 'prometheus');
  expect(await gapsOf(healthy)).toEqual([]);
  expect(await gapsOf(cases[0].items)).toEqual([{ source: 'prometheus', reason: 'Prometheus is not configured.' }]);
});

it('keeps the finding when Prometheus fails, and says so', async () => {
  const failure = { state: 'unknown', obstacle: 'failed', reason: 'Prometheus refused the connection.' };
  const signals = ({ type }) => (type === 'promql' ? Promise.resolve(failure) : undefined);
  const report = await reportOn(cases[0].items, { wrap: (source) => ({ ...source, signals }) });
  expect([report.status, ...problems(report)]).toEqual(['degraded', 'oom-killed Deployment/api']);
});
