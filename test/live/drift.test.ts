import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { collect } from '../../src/diagnose/collect.ts';
import { World } from '../../src/diagnose/world.ts';
import { Gate } from '../../src/evidence/gate.ts';
import { versions } from '../../src/fleet/audit/checks/versions.ts';
import { gitDrift } from '../../src/fleet/audit/drift/git.ts';
import { openFolder } from '../../src/sources/git/folder.ts';
import { connectCluster } from '../../src/sources/kubernetes/connect.ts';
import { estate, password } from './testing/drift-estate.ts';
import { createNamespace, deleteNamespace, kubectl, labPath, run } from './testing/lab.ts';

const root = mkdtempSync(join(tmpdir(), 'lookout-drift-'));
let namespace;
let cluster;

async function drift() {
  const gate = new Gate({ cluster });
  const worktrees = [await openFolder(root)];
  return gitDrift({ gate, scope: { cluster: 'lab', namespace }, worktrees, signal: AbortSignal.timeout(60_000) });
}

beforeAll(async () => {
  namespace = await createNamespace('drift');
  const files = {
    'client/all.yaml': estate('client'),
    'server/all.yaml': estate('server'),
    'base/all.yaml': estate('kustomized'),
    'base/kustomization.yaml': 'resources: [all.yaml]\nconfigMapGenerator: [{name: made, literals: [a=b]}]\n',
    'overlays/lab/kustomization.yaml': 'resources: [../../base]\nimages: [{name: web, newTag: "2"}]\n',
    'overlays/other/kustomization.yaml': 'resources: [../../base]\nimages: [{name: web, newTag: "3"}]\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/templates/all.yaml': estate('{{ .Release.Name }}-x'),
    'chart/templates/more.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: random}
data: {seed: {{ randAlpha 8 | quote }}, mode: fast}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hook, annotations: {helm.sh/hook: post-delete}}
---
apiVersion: v1
kind: Secret
metadata: {name: key}
`,
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  await Promise.all([
    kubectl(namespace, 'apply', '-f', join(root, 'client')),
    kubectl(namespace, 'apply', '--server-side', '-f', join(root, 'server')),
    kubectl(namespace, 'apply', '-k', join(root, 'overlays/lab')),
    run('helm', ['install', '-n', namespace, 'helmed', join(root, 'chart')]),
  ]);
  cluster = await connectCluster({ kubeconfig: labPath('LAB_READONLY_KUBECONFIG') });
});

afterAll(async () => {
  cluster?.close();
  rmSync(root, { recursive: true });
  await deleteNamespace(namespace);
});

test('what kubectl, server-side apply, Kustomize and Helm applied has no drift', async () => {
  await kubectl(namespace, 'rollout', 'restart', 'deploy/client');
  expect(await drift()).toEqual({
    lapses: [],
    gaps: [{ source: 'git', reason: 'Lookout never reads Secrets, so it did not compare the 1 Secret in Git.' }],
  });
});

test('edits by hand are found, with both values and their author', async () => {
  const patch = (object, change) => kubectl(namespace, 'patch', object, '-p', JSON.stringify(change));
  const debug = { spec: { template: { spec: { containers: [{ name: 'debug', image: 'shell:1' }] } } } };
  await Promise.all([
    kubectl(namespace, 'set', 'env', 'deploy/client', 'DEBUG=1', `DB_PASSWORD=${password}2`),
    kubectl(namespace, 'set', 'image', 'deploy/kustomized', 'web=web:3'),
    kubectl(namespace, 'set', 'resources', 'sts/helmed-x', '--limits=memory=2Gi'),
    kubectl(namespace, 'delete', 'networkpolicy/server'),
    patch('ds/server', debug),
    patch('cronjob/client', { spec: { suspend: false } }),
    patch('cm/random', { data: { mode: 'slow' } }),
    patch('svc/server', { spec: { ports: [{ name: 'debug', port: 9 }] } }),
  ]);
  const { lapses } = await drift();
  const told = lapses.map(({ cause, object, file, evidence }) =>
    `${cause} ${object.kind}/${object.name} ${file.path}: ${evidence[0].excerpt}`
      .replace(/, which last wrote at [^)]+/g, '')
      .replace(/redacted-\d+/g, 'redacted')
      .replace(/nodePort: \d+/, 'nodePort: N')
      .replace(namespace, 'NS'),
  );
  expect(told.sort()).toMatchInlineSnapshot(`
    [
      "git-drift ConfigMap/random chart/templates/more.yaml: data.mode is slow in the cluster (set by kubectl-patch) and fast in Git",
      "git-drift CronJob/client client/all.yaml: spec.suspend is false in the cluster (set by kubectl-patch) and true in Git",
      "git-drift DaemonSet/server server/all.yaml: containers[debug] is {name: debug, image: shell:1, resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent} in the cluster (set by kubectl-patch) and not set in Git",
      "git-drift Deployment/client client/all.yaml: containers[web].env[DB_PASSWORD].value is [redacted] in the cluster (set by kubectl-set) and [redacted] in Git
    containers[web].env[DEBUG] is 1 in the cluster (set by kubectl-set) and not set in Git",
      "git-drift Deployment/kustomized base/all.yaml: containers[web].image is web:3 in the cluster (set by kubectl-set) and web:2 in Git",
      "git-drift Service/server server/all.yaml: spec.ports[9] is {name: debug, protocol: TCP, port: 9, targetPort: 9, nodePort: N} in the cluster (set by kubectl-patch) and not set in Git",
      "git-drift StatefulSet/helmed-x chart/templates/all.yaml: containers[web].resources.limits.memory is 2Gi in the cluster (set by kubectl-set) and 1024Mi in Git",
      "git-missing NetworkPolicy/server server/all.yaml: NetworkPolicy NS/server",
    ]
  `);
  expect(JSON.stringify(lapses)).not.toContain(password);
});

test("a removed API is known from the last apply, and the version from the server's own word", async () => {
  const applied = JSON.stringify({ apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget' });
  await kubectl(
    namespace,
    'annotate',
    '--overwrite',
    'pdb/helmed-x',
    `kubectl.kubernetes.io/last-applied-configuration=${applied}`,
  );
  const gate = new Gate({ cluster });
  const world = new World(gate.now);
  const lapses = await collect(world, gate, () => versions.run(world, { cluster: 'lab', namespace }));
  expect(lapses.map(({ title }) => title)).toEqual([
    `PodDisruptionBudget ${namespace}/helmed-x was written as policy/v1beta1, which Kubernetes 1.25 removed`,
  ]);
  expect((await gate.read({ type: 'version' })).value).toMatch(/^v1\.\d+\.\d+/);
});
