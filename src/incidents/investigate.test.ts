import { expect, test } from 'vitest';
import {
  app,
  blocking,
  crashing,
  deployment,
  log,
  NOW,
  object,
  problems,
  reportOn,
  service,
  waiting,
} from '../diagnose/testing/cluster.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { replay } from '../sources/files/recording.ts';
import { investigate } from './investigate.ts';

const healthy = deployment('api', { spec: app(), pods: [{}] });
const broken = deployment('api', { spec: app(), pods: [{ app: crashing(1) }] });
const alert = (labels) => ({
  fingerprint: 'f',
  status: 'firing',
  labels: { namespace: 'shop', ...labels },
  annotations: {},
  startsAt: '2026-03-01T11:00:00Z',
});

test.for([
  ['forbidden', 'inconclusive'],
  ['failed', 'degraded'],
])('pods that are %s are a gap and the report is %s', async ([obstacle, status]) => {
  const report = await reportOn([healthy[0]], { wrap: blocking(obstacle, 'Pod') });
  expect(report).toMatchObject({ status, findings: [], gaps: [{ source: 'kubernetes', reason: 'Cannot read Pod.' }] });
});

test('a manifest that never ran is not healthy', async () => {
  const { status: _, ...manifest } = healthy[0];
  expect((await reportOn([manifest], { complete: false })).status).toBe('inconclusive');
});

test('pods alone are enough to name their Deployment', async () => {
  expect(problems(await reportOn([broken[2]], { complete: false, target: 'deploy/api' }))).toEqual([
    'app-crash Deployment/api',
  ]);
});

test.for([
  ['deploy/apj', 'There is no Deployment "apj" in namespace "shop". Did you mean "api"?'],
  ['deploymnet/api', 'There is no kind "deploymnet". Did you mean "deployment"?'],
  ['ns/shpo', 'There is no namespace "shpo". Did you mean "shop"?'],
  ['secret/api', 'Lookout never reads Secrets. Investigate the workload that uses it.'],
])('%s is refused with the next step', async ([target, message]) => {
  await expect(reportOn([healthy], { target })).rejects.toThrow(message);
});

test('an alert about a pod that is gone goes to its workload', async () => {
  const alerts = [alert({ alertname: 'KubePodCrashLooping', pod: 'api-6d4f9c7b8-x2x9z' })];
  expect(await reportOn([broken], { alerts })).toMatchObject({ subject: 'Deployment shop/api', status: 'concluded' });
});

test('an alert that healthy objects cannot refute is inconclusive', async () => {
  const statusOf = async (alertname) =>
    (await reportOn([healthy], { alerts: [alert({ alertname, deployment: 'api' })] })).status;
  expect(await statusOf('CheckoutSlow')).toBe('inconclusive');
  expect(await statusOf('KubeDeploymentReplicasMismatch')).toBe('healthy');
});

test('the fingerprint outlives pods and revisions', async () => {
  const later = deployment('api', { spec: app() }, { spec: app(), pods: [{}, { app: crashing(1) }] });
  const [first, second] = await Promise.all([broken, later].map((objects) => reportOn([objects])));
  expect(second.findings[0].fingerprint).toBe(first.findings[0].fingerprint);
});

test('a secret reaches neither the report nor the recording, which replays to the same findings', async () => {
  const secret = ['tr0ub4dor', 'and', '3xyz'].join('-');
  const objects = deployment('api', {
    spec: app({ env: [{ name: 'API_TOKEN', value: secret }] }),
    pods: [{ app: crashing(1) }],
  });
  const logs = [log('api-r1-0', [`FATAL upstream rejects ${secret.slice(0, 5)}\u001b[0m${secret.slice(5)}`])];
  const request = { targets: [{ type: 'namespace', namespace: 'shop' }], alerts: [] };
  const { report, recording } = await investigate(request, {
    cluster: sourceOf(objects, { logs, complete: true, now: NOW }),
    record: true,
  });
  expect(report.findings[0].title).toContain('upstream rejects [redacted-1]');
  expect(JSON.stringify([report, recording])).not.toContain('and-3xyz');
  expect((await investigate(request, { cluster: replay(recording) })).report.findings).toEqual(report.findings);
});

test('commands name the context that was asked for', async () => {
  const wrap = (source) =>
    new Proxy(source, {
      get: (target, key) => (key === 'context' ? 'prod' : (target[key]?.bind?.(target) ?? target[key])),
    });
  const { findings, evidence } = await reportOn([broken], { wrap });
  expect(findings[0].remedy.commands).toEqual(['kubectl --context prod -n shop logs api-r1-0 -c app']);
  expect(evidence[0].query).toBe('kubectl --context prod -n shop get pod/api-r1-0 -o yaml');
});

const stuckRollout = deployment(
  'api',
  { spec: app(), pods: [{}] },
  { spec: app(), pods: [{ app: waiting('ContainerCreating') }] },
);

test('a rollout that is stuck beside a serving pod is not healthy', async () => {
  expect(problems(await reportOn([stuckRollout]))).toEqual(['workload-unavailable Deployment/api']);
  const alone = { ...stuckRollout[0], status: { readyReplicas: 1, unavailableReplicas: 1 } };
  expect((await reportOn([alone], { complete: false })).status).toBe('inconclusive');
});

test('a kind with no check is not called healthy', async () => {
  expect((await reportOn([object('LimitRange', 'caps')], { target: 'limits/caps' })).status).toBe('inconclusive');
});

test('with no right to the Deployment, its pods still tell', async () => {
  const report = await reportOn([broken], { target: 'deploy/api', wrap: blocking('forbidden', 'Deployment') });
  expect(problems(report)).toEqual(['app-crash Deployment/api']);
});

test('a Service that is asked about leads to its idle workload', async () => {
  const idle = [deployment('api', { spec: app() }), service('api', { app: 'api' })];
  expect(problems(await reportOn(idle))).toEqual([]);
  expect(problems(await reportOn(idle, { target: 'svc/api' }))).toEqual(['scaled-to-zero Deployment/api']);
});

test('a file of one namespace proves nothing missing in another', async () => {
  const caller = [
    broken,
    service('api', { app: 'api' }),
    log('api-r1-0', ['FATAL dial tcp db.data.svc:5432: connection refused']),
  ];
  expect(problems(await reportOn(caller, { target: 'cluster', complete: false }))).toEqual([
    'app-crash Deployment/api',
  ]);
});
