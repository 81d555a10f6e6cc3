import { expect, test } from 'vitest';
import { ago, app, crashing, deployment, event, object, pod, problems, reportOn } from '../../testing/cluster.ts';
import { creating, node, pending, told } from './testing/nodes.ts';

const cpu = (cores) => ({ containers: [{ name: 'app', resources: { requests: { cpu: cores } } }] });

test.each([
  [{ Ready: 'Unknown' }, ['node-lost Node/node-1']],
  [{ Ready: 'False', DiskPressure: 'True' }, ['node-not-ready Node/node-1']],
  [{ PIDPressure: 'True' }, ['node-pid-pressure Node/node-1']],
  [{ KernelDeadlock: 'True' }, ['node-problem Node/node-1']],
  [{ StorageReady: 'True', EtcdIsVoter: 'True' }, []],
])('node conditions %j', async (conditions, expected) => {
  expect(problems(await reportOn([node('node-1', { conditions })], { target: 'cluster' }))).toEqual(expected);
});

test('a lost node explains a frozen pod, and a node under pressure does not explain a crash', async () => {
  const api = deployment('api', { spec: app(), pods: [{}] });
  api[2].status.conditions[0].status = 'False';
  const lost = await reportOn([api, node('node-1', { conditions: { Ready: 'Unknown' } })], { target: 'deploy/api' });
  expect(problems(lost)).toEqual(['node-lost Node/node-1']);
  const crash = [pod('web', app(), { app: crashing(1) }), node('node-1', { conditions: { DiskPressure: 'True' } })];
  expect((await reportOn(crash)).findings.map(({ object }) => object.kind)).toEqual(['Pod']);
});

test.each([
  ['The node was low on resource: memory.', 300, { MemoryPressure: 'True' }, ['node-memory-pressure Node/node-1']],
  ['The node was low on resource: memory.', 80_000, {}, []],
  ['Usage of EmptyDir volume "tmp" exceeds the limit "1Gi".', 300, {}, ['ephemeral-storage-exceeded Deployment/api']],
  ['Usage of EmptyDir volume "tmp" exceeds the limit "1Gi".', 80_000, {}, []],
])('evicted with "%s" %i s ago', async (message, age, conditions, expected) => {
  const api = deployment('api', { spec: app(), pods: [{}] });
  const metadata = { ...api[2].metadata, name: 'api-r1-old', uid: 'old', creationTimestamp: ago(age) };
  const evicted = { ...api[2], metadata, status: { phase: 'Failed', reason: 'Evicted', message } };
  expect(problems(await reportOn([api, evicted, node('node-1', { conditions })]))).toEqual(expected);
});

test.each([
  ['failed to setup network for sandbox: no IP addresses available in range set', 'pod-ips-exhausted Node/node-1'],
  ['failed to setup network for sandbox: plugin type="calico" failed (add)', 'cni-failing Node/node-1'],
  ['failed to get sandbox runtime: no runtime for "runsc" is configured', 'runtime-handler-missing Pod/web'],
])('sandbox: %s', async (message, expected) => {
  const report = await reportOn([creating('web'), event('Pod/web', 'FailedCreatePodSandBox', message), node('node-1')]);
  expect(problems(report)).toEqual([expected]);
});

const spread = { topologySpreadConstraints: [{ topologyKey: 'hostname', maxSkew: 1 }] };
const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'cache' } } };
const beside = { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
const port = { containers: [{ name: 'app', ports: [{ hostPort: 9100 }] }] };
const gpu = { labels: { pool: 'gpu' }, spec: { taints: [{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }] } };
const notSelected = "1 node(s) didn't match Pod's node affinity/selector, 1 node(s) had untolerated taint(s)";

test.each([
  ['scheduler-absent Pod/web', 'volcano', [pending('web', { schedulerName: 'volcano' })]],
  ['scheduling-gated Pod/web', 'a.io/quota', [pending('web', { schedulingGates: [{ name: 'a.io/quota' }] })]],
  ['node-missing Pod/web', 'There is node-1', [pending('web', { nodeName: 'node-7' })]],
  [
    'untolerated-taint Pod/web',
    'gpu=yes',
    [pending('web', { nodeSelector: { pool: 'gpu' } }, notSelected), node('node-2', gpu)],
  ],
  [
    'node-cordoned Node/node-2',
    'cordoned',
    [
      pending('web', cpu(1), '1 Insufficient cpu, 1 node(s) were unschedulable'),
      node('node-2', { spec: { unschedulable: true } }),
    ],
  ],
  [
    'insufficient-resources Pod/web',
    'has 4 in all',
    [
      pending('web', cpu(9), '1 Insufficient cpu, 1 node(s) were unschedulable'),
      node('node-2', { spec: { unschedulable: true } }),
    ],
  ],
  [
    'topology-spread-unsatisfiable Pod/web',
    'they have kubernetes.io/hostname',
    [pending('web', spread, "1 node(s) didn't match pod topology spread constraints (missing required label)")],
  ],
  [
    'pod-affinity-unsatisfiable Pod/web',
    'app=cache',
    [pending('web', beside, "1 node(s) didn't match pod affinity rules")],
  ],
  [
    'host-port-taken Pod/web',
    '9100/TCP is taken by Pod shop/agent',
    [pending('web', port, "1 node(s) didn't have free ports"), pod('agent', port)],
  ],
  [
    'capacity-taken Pod/hog',
    '3500m of the 4 cpu',
    [
      pending('web', cpu(1), '1 Insufficient cpu'),
      pod('hog', cpu('3500m'), {}, { metadata: { creationTimestamp: ago(60) } }),
    ],
  ],
  [
    'preemption Pod/hog',
    'priority urgent',
    [
      pending('web', cpu(1), '1 Insufficient cpu'),
      pod('hog', { ...cpu(4), priorityClassName: 'urgent' }),
      event('Pod/web', 'Preempted', 'Preempted by pod uid-Pod-hog on node node-1'),
    ],
  ],
])('scheduling: %s', async (expected, text, objects) => {
  const report = await reportOn([objects, node('node-1')]);
  expect(problems(report)).toEqual([expected]);
  expect(told(report)).toContain(text);
});

test('a cordoned node is not blamed for a raised request, or for an absent partner', async () => {
  const cordoned = [node('node-1'), node('node-2', { spec: { unschedulable: true } })];
  const api = deployment('api', { spec: cpu(1), pods: [{}] }, { spec: { ...cpu(4), nodeName: undefined }, pods: [{}] });
  api[4].status = pending('api', {}, '1 Insufficient cpu, 1 node(s) were unschedulable').status;
  expect(problems(await reportOn([api, cordoned]))).toEqual(['insufficient-resources Deployment/api']);
  const lonely = pending('web', beside, "1 node(s) didn't match pod affinity rules, 1 node(s) were unschedulable");
  expect(problems(await reportOn([lonely, cordoned]))).toEqual(['pod-affinity-unsatisfiable Pod/web']);
});

test('a scale-up under way is no fault', async () => {
  const objects = [
    pending('web', cpu(1), '1 Insufficient cpu'),
    event('Pod/web', 'TriggeredScaleUp', 'pod triggered scale-up'),
  ];
  const { findings } = await reportOn([objects, node('node-1')]);
  expect(findings.map(({ cause, severity }) => `${cause} ${severity}`)).toEqual(['awaiting-capacity info']);
});

test.each([
  [60, ['deletion-stuck Pod/web']],
  [-600, []],
])('a pod with a finalizer, %i s past its deadline', async (seconds, expected) => {
  const metadata = { deletionTimestamp: ago(seconds), finalizers: ['a.io/drain'] };
  expect(problems(await reportOn([pod('web', app(), {}, { metadata }), node('node-1')]))).toEqual(expected);
});

test('a terminating namespace leads to the object that holds it', async () => {
  const deletionTimestamp = ago(90);
  const conditions = [
    {
      type: 'NamespaceContentRemaining',
      status: 'True',
      message: 'Some resources are remaining: configmaps. has 1 resource instances',
    },
    { type: 'NamespaceFinalizersRemaining', status: 'True', message: 'a.io/keep in 1 resource instances' },
  ];
  const objects = [
    object('Namespace', 'old', { metadata: { deletionTimestamp }, status: { conditions } }),
    object('ConfigMap', 'state', { metadata: { namespace: 'old', deletionTimestamp, finalizers: ['a.io/keep'] } }),
  ];
  expect(problems(await reportOn(objects, { target: 'cluster' }))).toEqual(['deletion-stuck ConfigMap/state']);
});
