import { expect, test } from 'vitest';
import { collect } from '../../../diagnose/collect.ts';
import { object } from '../../../diagnose/testing/cluster.ts';
import { World } from '../../../diagnose/world.ts';
import { Gate } from '../../../evidence/gate.ts';
import { memoryWorktree } from '../../../remedy/testing/worktree.ts';
import { sourceOf } from '../../../sources/files/objects.ts';
import { versions } from '../checks/versions.ts';
import { clusterDrift, likenessOf } from './clusters.ts';
import { gitDrift } from './git.ts';

const gateOf = (objects) => new Gate({ cluster: sourceOf(objects, { complete: true }) });
const titles = (lapses) => lapses.map(({ title }) => title);
const web = (container = {}, replicas = 2) =>
  object('Deployment', 'web', {
    spec: { replicas, template: { spec: { containers: [{ name: 'web', image: 'web:1', ...container }] } } },
  });
const node = (name, kubeletVersion) => object('Node', name, { status: { nodeInfo: { kubeletVersion } } });
const application = (spec, status = {}) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Application',
  metadata: { name: 'shop', namespace: 'argocd' },
  spec: { source: { repoURL: 'https://git.example/org/gitops.git', path: 'app' }, ...spec },
  status,
});

function against(manifests, objects, origins = []) {
  const files = Object.fromEntries(Object.entries(manifests ?? {}).map(([path, each]) => [path, JSON.stringify(each)]));
  const worktrees = manifests ? [memoryWorktree({ commits: [{ files }], origins })] : [];
  const scope = { cluster: 'eu', namespace: '' };
  return gitDrift({ gate: gateOf(objects), scope, worktrees, signal: new AbortController().signal });
}

function think(objects, look) {
  const world = new World(0);
  return collect(world, gateOf(objects), () => look(world));
}

test("another cluster's folder is not compared, even when the cluster has drifted towards it", async () => {
  const files = {
    'eu/web.yaml': web(),
    'us/web.yaml': web({ image: 'web:2' }),
    'us/map.yaml': object('ConfigMap', 'us'),
  };
  const { lapses } = await against(files, [web({ image: 'web:2' })], [{ path: '.' }]);
  expect(lapses.map(({ explanation, file }) => [explanation, file])).toEqual([
    [
      'Compared with gitops:eu: containers[web].image is web:2 in the cluster and web:1 in Git.',
      { repository: 'gitops', path: 'eu/web.yaml', line: 1 },
    ],
  ]);
});

test.each([
  [{ jsonPointers: ['/spec/template/spec/containers/0/image'] }, 0],
  [{ jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "web") | .image'] }, 0],
  [{ jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "proxy")'] }, 1],
])('replicas under an autoscaler are no drift, and %j leaves %i', async (rule, found) => {
  const scaler = object('HorizontalPodAutoscaler', 'web', {
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'web' } },
  });
  const owner = application({ ignoreDifferences: [{ group: 'apps', kind: 'Deployment', ...rule }] });
  const { lapses } = await against({ 'app/web.yaml': web() }, [web({ image: 'web:2' }, 9), scaler, owner]);
  expect(titles(lapses)).toEqual(Array(found).fill('Deployment shop/web differs from Git in containers[web].image'));
});

test('a removed API in Git is found, and is why its object is missing', async () => {
  const old = { ...object('CronJob', 'old'), apiVersion: 'batch/v1beta1' };
  const { lapses } = await against({ 'app/old.yaml': old }, [node('a', 'v1.34.1'), application({})]);
  expect(titles(lapses)).toEqual(['CronJob shop/old is in Git as batch/v1beta1, which Kubernetes 1.25 removed']);
});

test("without a repository, Argo CD's word is reported", async () => {
  const { lapses, gaps } = await against(undefined, [application({}, { sync: { status: 'OutOfSync' } })]);
  expect([titles(lapses), gaps]).toEqual([['Application argocd/shop is out of sync with its source'], []]);
});

test('only the odd cluster is reported, and not for what is its own', async () => {
  const member = async (cluster, tag, at) => {
    const env = [
      { name: 'NAME', value: `${cluster}-web` },
      { name: 'STAGE', value: 'prod' },
      { name: 'DB', value: `10.0.${at}.1:5432` },
    ];
    const objects = [web({ image: `mirror${at}.example/web:${tag}`, env }, at), node('a', `v1.3${tag}.0`)];
    return { cluster, likeness: await think(objects, (world) => likenessOf(world, { cluster, namespace: '' })) };
  };
  const found = clusterDrift([await member('asia', 2, 1), await member('prod', 1, 2), await member('us', 1, 3)]);
  expect(found.map(({ lapse }) => lapse.evidence[0].excerpt)).toEqual([
    'asia runs Kubernetes 1.32, against 1.31 in prod and us',
    'containers[web].image is web:2 in asia, and web:1 in prod and us',
  ]);
});

test('skew and removed APIs are judged now and at the target', async () => {
  const managedFields = [{ manager: 'helm', apiVersion: 'autoscaling/v2beta2' }];
  const objects = [
    ...[node('a', 'v1.25.3-eks-1'), node('b', 'v1.24.0'), node('c', 'v1.22.0')],
    object('HorizontalPodAutoscaler', 'web', { metadata: { managedFields } }),
  ];
  const run = (targetVersion) =>
    think(objects, (world) => versions.run(world, { cluster: 'eu', namespace: '', targetVersion }));
  expect(titles(await run('1.27'))).toEqual([
    '1 node (b) runs kubelet 1.24, too old for the upgrade to 1.27',
    "1 node (c) runs kubelet 1.22, too old for the API server's 1.25",
    'The control plane cannot go from 1.25 to 1.27 in one step',
    'HorizontalPodAutoscaler shop/web is written as autoscaling/v2beta2, which Kubernetes 1.26 removes',
  ]);
  expect((await run('1.25')).map(({ cause }) => cause)).toEqual(['version-skew']);
});

const sidecar = { name: 'proxy', image: 'proxy:1' };
const owning = (manager, ...names) => {
  const containers = Object.fromEntries(names.map((name) => [`k:{"name":"${name}"}`, { '.': {}, 'f:image': {} }]));
  return { manager, operation: 'Update', fieldsV1: { 'f:spec': { 'f:containers': containers } } };
};

test.each([
  ['a webhook', [], []],
  ['an operator', ['mesh-operator'], []],
  ['a person', ['kubectl-edit'], ['Deployment shop/web differs from Git in containers[proxy]']],
])('a sidecar that %s put in a template', async (_, managers, expected) => {
  const live = web();
  live.spec.template.spec.containers.unshift(sidecar);
  live.metadata.managedFields = [
    owning('kubectl-client-side-apply', 'web'),
    ...managers.map((each) => owning(each, 'proxy')),
  ].map((entry) => ({ ...entry, fieldsV1: { 'f:spec': { 'f:template': entry.fieldsV1 } } }));
  expect(titles((await against({ 'app/web.yaml': web() }, [live, application({})])).lapses)).toEqual(expected);
});

test("what a mesh injects into a pod is no drift, and the pod's own image still is", async () => {
  const own = { name: 'web', image: 'web:1', readinessProbe: { httpGet: { path: '/ready', port: 80 } } };
  const injected = {
    ...{ ...own, image: 'web:2', readinessProbe: { httpGet: { path: '/app-health/web/readyz', port: 15020 } } },
    ...{ env: [{ name: 'AGENT', value: 'on' }], volumeMounts: [{ name: 'certs', mountPath: '/certs' }] },
  };
  const live = object('Pod', 'web', {
    metadata: { annotations: { 'sidecar.istio.io/status': '{}' }, managedFields: [owning('kubectl-create', 'web')] },
    spec: {
      initContainers: [{ ...sidecar, name: 'native', restartPolicy: 'Always' }],
      containers: [sidecar, injected],
      volumes: [{ name: 'certs', emptyDir: { medium: 'Memory' } }],
    },
  });
  const wanted = object('Pod', 'web', { spec: { containers: [own] } });
  const { lapses } = await against({ 'app/web.yaml': wanted }, [live, application({})]);
  expect(titles(lapses)).toEqual(['Pod shop/web differs from Git in spec.containers[web].image']);
});

function pruning({ entry, status, server = 'https://kubernetes.default.svc', more = [] } = {}) {
  const old = { kind: 'ConfigMap', namespace: 'shop', name: 'old', status: 'OutOfSync', requiresPruning: true };
  const resources = [{ ...old, ...entry }, ...more];
  return application({ destination: { server } }, { sync: { status: 'OutOfSync' }, resources, ...status });
}
const leftover = (metadata = {}) => object('ConfigMap', 'old', { metadata });
const option = (type, value) => leftover({ annotations: { [`argocd.argoproj.io/${type}-options`]: value } });
const causes = ({ lapses }) => lapses.map(({ cause }) => cause);

test('what Argo CD would prune is reported once, and beside other drift', async () => {
  const alone = await against(undefined, [pruning(), leftover()]);
  expect(titles(alone.lapses)).toEqual(['ConfigMap shop/old is in the cluster but no longer in Git']);
  const objects = [
    pruning({ more: [{ kind: 'Deployment', name: 'web', status: 'OutOfSync' }] }),
    leftover(),
    web({}, 5),
  ];
  expect(causes(await against({ 'app/web.yaml': web() }, objects))).toEqual(['git-drift', 'git-leftover']);
  expect(causes(await against(undefined, objects))).toEqual(['git-leftover', 'gitops-out-of-sync']);
});

test.each([
  ['is marked as extraneous', pruning(), option('compare', 'IgnoreExtraneous')],
  ['must not be pruned', pruning(), option('sync', 'Delete=false, Prune=false')],
  ['has an owner', pruning(), leftover({ ownerReferences: [{ kind: 'Widget', name: 'w' }] })],
  ['is being deleted', pruning(), leftover({ deletionTimestamp: '2026-01-01T00:00:00Z' })],
  ['is gone', pruning(), web()],
  ['is a hook', pruning({ entry: { hook: true } }), leftover()],
  ['is in another cluster', pruning({ server: 'https://us.example' }), leftover()],
  ['has a source that did not render', pruning({ status: { conditions: [{ type: 'ComparisonError' }] } }), leftover()],
])('an object that %s is no leftover', async (_, ...objects) => {
  expect(causes(await against(undefined, objects))).toEqual(['gitops-out-of-sync']);
});

test('a Secret that Argo CD would prune is a gap', async () => {
  const { gaps } = await against(undefined, [pruning({ entry: { kind: 'Secret' } })]);
  expect(gaps.map(({ reason }) => reason)).toEqual([expect.stringContaining('would prune Secret shop/old')]);
});

test('a chart outside the folder that was named is no gap', async () => {
  const files = { 'app/web.yaml': JSON.stringify(web()), 'charts/other/Chart.yaml': 'name: other' };
  const worktree = memoryWorktree({ commits: [{ files }], origins: [{ path: 'app' }] });
  const gapsWithin = async (within) => {
    const order = {
      gate: gateOf([web()]),
      scope: { cluster: 'eu', namespace: '' },
      signal: new AbortController().signal,
    };
    return (await gitDrift({ ...order, worktrees: [{ ...worktree, within }] })).gaps.map(({ reason }) => reason);
  };
  expect(await gapsWithin('')).toEqual([expect.stringContaining('No release of the chart gitops:charts/other')]);
  expect(await gapsWithin('app')).toEqual([]);
});
