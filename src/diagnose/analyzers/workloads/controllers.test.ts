import { expect, test } from 'vitest';
import {
  ago,
  app,
  deployment,
  exited,
  object,
  ownedBy,
  pod,
  problems,
  reportOn,
  running,
  service,
  waiting,
} from '../../testing/cluster.ts';

const condition = (type, status, reason, message = '') => ({
  type,
  status,
  reason,
  message,
  lastTransitionTime: ago(60),
});
const api = () => deployment('api', { spec: app(), pods: [{}] });

function refused(message) {
  const [owner, ...rest] = api();
  const conditions = [condition('ReplicaFailure', 'True', 'FailedCreate', message)];
  return [{ ...owner, spec: { ...owner.spec, replicas: 2 }, status: { ...owner.status, conditions } }, ...rest];
}

test.each([
  [
    'exceeded quota: q, requested: requests.cpu=1, used: requests.cpu=2, limited: requests.cpu=2',
    'quota-exceeded ResourceQuota/q',
    '2 of 2',
  ],
  [
    'exceeded quota: q, requested: requests.cpu=4, used: requests.cpu=1, limited: requests.cpu=2',
    'quota-exceeded Deployment/api',
    'requests.cpu=4',
  ],
  ['failed quota: q: must specify limits.cpu for: app', 'quota-exceeded Deployment/api', 'limits.cpu'],
  [
    'maximum cpu usage per Container is 1, but limit is 2',
    'limit-range-violated Deployment/api',
    'is 1, but limit is 2',
  ],
  ['pod rejected: RuntimeClass "gvisor" not found', 'runtime-class-missing Deployment/api', 'gvisor'],
  [
    'admission webhook "a.example.com" denied the request: needs a team label',
    'admission-denied Deployment/api',
    'team label',
  ],
])('a refusal: %s', async (message, problem, title) => {
  const report = await reportOn([refused(`pods "api-x" is forbidden: ${message}`)]);
  expect(problems(report)).toEqual([problem]);
  expect(report.findings[0].title).toContain(title);
});

test.each([
  ['service "gate" not found', [], 'webhook-unavailable'],
  [
    'tls: failed to verify certificate: x509: certificate has expired',
    [service('gate', undefined, { ports: [{ port: 443 }] })],
    'webhook-tls-failed',
  ],
])('the webhook configuration is the root: %s', async (error, more, cause) => {
  const webhooks = [{ name: 'a.example.com', clientConfig: { service: { namespace: 'shop', name: 'gate' } } }];
  const message = `Internal error occurred: failed calling webhook "a.example.com": Post "https://gate.shop.svc:443/": ${error}`;
  const report = await reportOn([
    refused(message),
    object('ValidatingWebhookConfiguration', 'gate', { webhooks }),
    more,
  ]);
  expect(problems(report)).toEqual([`${cause} ValidatingWebhookConfiguration/gate`]);
});

test('an image that a webhook rewrote is blamed on the webhook', async () => {
  const [owner, set, made] = deployment('api', {
    spec: app(),
    pods: [{ app: waiting('ErrImagePull', 'mirror/app:1: not found') }],
  });
  const webhook = object('MutatingWebhookConfiguration', 'mirror', {
    webhooks: [{ rules: [{ resources: ['pods'] }] }],
  });
  const report = await reportOn([
    owner,
    set,
    { ...made, spec: app({ image: 'mirror/app:1' }, { nodeName: 'node-1' }) },
    webhook,
  ]);
  expect(problems(report)).toEqual(['pod-mutated MutatingWebhookConfiguration/mirror']);
});

test.each([
  [0, ['rollout-paused Deployment/api']],
  [1, []],
])('a paused Deployment with %i updated pods', async (updatedReplicas, expected) => {
  const [owner, ...rest] = api();
  const paused = { ...owner, spec: { ...owner.spec, paused: true }, status: { ...owner.status, updatedReplicas } };
  expect(problems(await reportOn([paused, rest]))).toEqual(expected);
});

test.each([
  [true, ['pdb-blocks-eviction PodDisruptionBudget/api']],
  [false, []],
])('a budget that allows nothing, on a node with unschedulable %s', async (unschedulable, expected) => {
  const budget = object('PodDisruptionBudget', 'api', {
    spec: { minAvailable: 1, selector: { matchLabels: { app: 'api' } } },
    status: { disruptionsAllowed: 0, expectedPods: 1, desiredHealthy: 1, currentHealthy: 1 },
  });
  expect(problems(await reportOn([api(), budget, object('Node', 'node-1', { spec: { unschedulable } })]))).toEqual(
    expected,
  );
});

test.each([
  [{ tier: 'egde' }, ['daemonset-no-nodes DaemonSet/agent']],
  [{ 'kubernetes.io/os': 'windows' }, []],
])('a DaemonSet for %j', async (nodeSelector, expected) => {
  const set = object('DaemonSet', 'agent', {
    spec: { template: { spec: app({}, { nodeSelector }) } },
    status: { desiredNumberScheduled: 0, observedGeneration: 1 },
  });
  const node = object('Node', 'node-1', { metadata: { labels: { tier: 'edge', 'kubernetes.io/os': 'linux' } } });
  expect(problems(await reportOn([set, node]))).toEqual(expected);
});

test.each([
  [
    condition('ScalingActive', 'False', 'FailedGetResourceMetric', 'missing request for cpu'),
    ['hpa-request-missing Deployment/api'],
  ],
  [
    condition(
      'ScalingActive',
      'False',
      'FailedGetResourceMetric',
      'the server is currently unable to handle the request',
    ),
    ['apiservice-unavailable APIService/v1beta1.metrics.k8s.io'],
  ],
  [condition('ScalingLimited', 'True', 'TooManyReplicas'), ['hpa-maxed-out HorizontalPodAutoscaler/api']],
  [condition('ScalingLimited', 'True', 'TooFewReplicas'), []],
  [condition('ScalingActive', 'False', 'ScalingDisabled'), []],
])('an autoscaler with $reason: $message', async (state, expected) => {
  const hpa = object('HorizontalPodAutoscaler', 'api', {
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'api' } },
    status: { currentReplicas: 3, conditions: [condition('AbleToScale', 'True', 'SucceededGetScale'), state] },
  });
  const metrics = object('APIService', 'v1beta1.metrics.k8s.io', {
    status: { conditions: [condition('Available', 'False', 'MissingEndpoints')] },
  });
  expect(problems(await reportOn([api(), hpa, metrics], { target: 'deploy/api' }))).toEqual(expected);
});

const cron = (spec, last) =>
  object('CronJob', 'report', { spec: { schedule: '0 * * * *', ...spec }, status: { lastScheduleTime: ago(last) } });

test.each([
  [{}, 3600, []],
  [{}, 3 * 3600, ['cronjob-missed-schedule CronJob/report']],
  [{ suspend: true }, 3 * 3600, []],
  [{ timeZone: 'Europe/Berln' }, 3600, ['cronjob-schedule-invalid CronJob/report']],
  [{ schedule: '0 3 * * *' }, 23 * 3600, []],
  [{ schedule: '@every 5h' }, 3 * 3600, []],
])('a CronJob with %j, last run %i s ago', async (spec, last, expected) => {
  expect(problems(await reportOn([cron(spec, last)]))).toEqual(expected);
});

test.each([
  [60, ['cronjob-blocked CronJob/report']],
  [10_000, []],
])('Forbid behind a 3-hour run, when the one before took %i s', async (took, expected) => {
  const owner = cron({ concurrencyPolicy: 'Forbid' }, 3 * 3600);
  const job = (name, status) => object('Job', name, { metadata: { ownerReferences: ownedBy(owner) }, status });
  const done = job('report-1', {
    startTime: ago(30_000),
    completionTime: ago(30_000 - took),
    conditions: [condition('Complete', 'True', '')],
  });
  expect(problems(await reportOn([owner, done, job('report-2', { startTime: ago(3 * 3600), active: 1 })]))).toEqual(
    expected,
  );
});

test.each([
  ['istio-proxy', ['job-sidecar-running Job/sync']],
  ['second-half', []],
])('a Job whose container %s outlives the first', async (name, expected) => {
  const job = object('Job', 'sync', { status: { active: 1 } });
  const spec = { restartPolicy: 'Never', containers: [{ name: 'app' }, { name }] };
  const statuses = { app: { state: exited(0, 'Completed', 1, 60) }, [name]: running() };
  expect(
    problems(await reportOn([job, pod('sync-a', spec, statuses, { metadata: { ownerReferences: ownedBy(job) } })])),
  ).toEqual(expected);
});
