import { expect, it, vi } from 'vitest';
import { blocking, crashing, NOW, pod } from '../diagnose/testing/cluster.ts';
import { present } from '../domain/reads.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { investigate } from './investigate.ts';
import { firing, reportAlerts, resolved, testPipeline } from './testing/pipeline.ts';

const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
const starved = pod('a', { containers: [{ name: 'app', image: 'app:1' }] }, { app: crashing(137, 'OOMKilled') });
const clusterOf = (name, objects = [starved]) => ({ ...sourceOf(objects, { complete: true, now: NOW }), name });
const eu = { name: 'eu', alertLabels: { cluster: 'eu-1' } };

async function started(options) {
  const parts = await testPipeline(options);
  await parts.pipeline.start();
  return parts;
}

it.each([[[eu]], [[eu, { name: 'us' }]]])('goes by labels and not by name, among %j', async (clusters) => {
  const { pipeline, sent } = await started({ clusters });
  await pipeline.receive([firing({ cluster: 'eu-1' }), firing({ cluster: 'eu' }), firing()]);
  await until(() => expect(sent).toHaveLength(3));
  expect(sent.map(({ incident, report }) => `${incident.cluster}: ${report.summary}`).sort()).toEqual([
    expect.stringMatching(/^: .*not investigated. The alert has cluster="eu", .* eu \(cluster="eu-1"\)/),
    expect.stringMatching(/^: .*not investigated. The alert has no "cluster" label/),
    'eu: Looked at eu.',
  ]);
});

it('says when the only cluster was read for an alert that names another', async () => {
  const { pipeline, sent } = await started({ clusters: [{ name: 'prod', alertLabels: 'by-name' }] });
  await pipeline.receive([firing({ cluster: 'eu-1' })]);
  await until(() => expect(sent).toHaveLength(1));
  expect(sent[0].report.summary).toBe(
    'Looked at prod. The alert names the cluster "eu-1", but Lookout read its only one, prod. Set clusters[0].labels to the labels that mean prod.',
  );
});

it('reports on a cluster while three others hang in a storm of graver alerts', async () => {
  const hanging = [];
  const { pipeline, sent } = await started({
    clusters: ['a', 'b', 'c', 'well'].map((name) => ({ name })),
    investigate(request, reading) {
      if (reading.cluster.name === 'well') return reportAlerts(request, reading);
      hanging.push(reading.cluster.name);
      return new Promise(() => {});
    },
  });
  const storm = (cluster) =>
    Array.from({ length: 17 }, (_, n) => firing({ cluster, deployment: `d${n}`, severity: 'critical' }));
  await pipeline.receive(storm('a'));
  await until(() => expect(hanging).toHaveLength(8));
  await pipeline.receive(storm('b'));
  await until(() => expect(hanging).toHaveLength(16));
  await pipeline.receive([...storm('c'), firing({ cluster: 'well' }), firing({ cluster: 'well', deployment: 'web' })]);
  await until(() => expect(sent).toHaveLength(2));
  expect(hanging.join('')).toBe('aaaaaaaabbbbbbbbc');
});

it('lists where else a cause is open now, with no message for that', async () => {
  const { pipeline, sent, incidents } = await started({ clusters: [clusterOf('eu'), clusterOf('us')], investigate });
  const alert = (cluster) => firing({ alertname: 'KubePodCrashLooping', deployment: '', pod: 'a', cluster });
  const listed = async () => (await incidents()).map(({ report }) => report.findings[0].clusters);
  for (const [at, cluster] of ['eu', 'us'].entries()) {
    await pipeline.receive([alert(cluster)]);
    await until(() => expect(sent).toHaveLength(at + 1));
  }
  expect(sent.map(({ report }) => report.findings[0].clusters)).toEqual([undefined, ['us', 'eu']]);
  expect(await listed()).toEqual([
    ['us', 'eu'],
    ['eu', 'us'],
  ]);
  await pipeline.receive([resolved(alert('us'))]);
  await until(() => expect(sent.map(({ event }) => event)).toEqual(['report', 'report', 'resolved']));
  expect(await listed()).toEqual([undefined, undefined]);
});

it('sends one message for the sweep of a fleet, and a channel for some clusters hears of those', async () => {
  const heard = [];
  const { pipeline, sent, store } = await started({
    clusters: [clusterOf('eu'), clusterOf('us'), clusterOf('test', []), blocking('failed', 'Pod')(clusterOf('down'))],
    sweep: { quiet: true },
    channels: { team: async ({ notification }) => heard.push(notification.report) && { outcome: 'sent' } },
    routes: new Map([['team', { match: { clusters: ['us', 'test'] } }]]),
  });
  for (const day of [1, 2]) {
    await pipeline.receive([
      firing({ alertname: 'ScheduledHealthSweep' }, { startsAt: `2026-01-0${day}T07:00:00.000Z` }),
    ]);
    await until(async () =>
      expect([sent.length, await store.backlog()]).toMatchObject([day, { jobs: 0, messages: 0 }]),
    );
  }
  expect(sent[0].report).toMatchObject({
    status: 'degraded',
    summary: expect.stringMatching(/^Sweep of 4 clusters: 2 new, 0 still open, 0 resolved.*finish in down/),
    findings: [{ cause: 'oom-killed', clusters: ['eu', 'us'] }],
  });
  expect(sent[1].report.summary).toContain('0 new, 2 still open');
  expect(heard.map(({ clusters }) => clusters.map(({ name }) => name))).toEqual([['us', 'test']]);
});

it('asks a shared Alertmanager once for all its clusters, while another hangs', async () => {
  const clusters = ['eu', 'us', 'far'].map((name) => ({ name }));
  const generatorURL = 'http://prometheus/graph?g0.expr=up';
  const alerts = clusters.map(({ name }) => firing({ cluster: name }, { generatorURL }));
  const first = await started({ clusters });
  await first.pipeline.receive(alerts);
  await until(() => expect(first.sent).toHaveLength(3));
  await first.pipeline.stop(1000);

  const shared = vi.fn(async () => present({ run: 'r', startedAt: 0, alerts: [alerts[0]] }));
  const hangs = (signal) => new Promise((done) => signal.addEventListener('abort', () => done({ state: 'unknown' })));
  const alertmanagers = new Map(Object.entries({ far: hangs, eu: shared, us: shared }));
  const { sent } = await started({ clusters, store: first.store, alertmanagers });
  await until(() => expect(sent).toMatchObject([{ event: 'resolved', incident: { cluster: 'us' } }]));
  expect(shared).toHaveBeenCalledTimes(1);
});
