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
