import { expect, test } from 'vitest';
import { refOf } from '../../domain/objects.ts';
import { present } from '../../domain/reads.ts';
import { ago, app, crashing, deployment, event, NOW, object, reportOn } from '../testing/cluster.ts';
import { World } from '../world.ts';
import { findChange } from './find.ts';
import { marked, wrote } from './testing/edits.ts';
import { touching } from './touches.ts';

/** The change for a fault on the first item, which began five minutes ago. */
function changeOf(items, fields, more = {}) {
  const world = new World(NOW);
  for (const { group, kind } of items.map(refOf)) {
    world.supply({ type: 'list', group, kind, namespace: '' }, present(items.filter((item) => item.kind === kind)));
  }
  const fault = { object: refOf(items[0]), severity: 'warning', since: NOW - 300_000, touches: touching([fields, 2]) };
  return findChange({ ...fault, ...more }, world);
}

test('managedFields date an edit of the field that failed, and of no other', () => {
  const managedFields = [wrote('kubectl-edit', 310, ['spec', 'ports', 'k:{"port":80,"protocol":"TCP"}', 'targetPort'])];
  const web = object('Service', 'web', {
    metadata: { managedFields },
    spec: { ports: [{ port: 80, targetPort: 81 }] },
  });
  expect(changeOf([web], /targetPort/)).toMatchObject({
    author: 'kubectl-edit',
    fields: [{ path: 'spec.ports[80].targetPort', from: '(not known)', to: '81' }],
  });
  expect(changeOf([web], /selector/)).toBeUndefined();
});

test('a cordon is an edit of its node', () => {
  const metadata = { managedFields: [wrote('kubectl', 400, ['spec', 'unschedulable'])] };
  const node = object('Node', 'node-1', { metadata, spec: { unschedulable: true } });
  expect(changeOf([node], /unschedulable/).label).toBe('an edit of Node node-1');
});

test('a new policy is the change only for victims that are older', () => {
  const created = { creationTimestamp: ago(320) };
  const policy = object('NetworkPolicy', 'deny', { metadata: created, spec: { policyTypes: ['Ingress'] } });
  const blamed = (victim) => changeOf([policy, victim], /spec/, { victims: [{ object: refOf(victim) }] });
  expect(blamed(object('Deployment', 'api'))?.via).toBe('create');
  expect(blamed(object('Deployment', 'api', { metadata: created }))).toBeUndefined();
});

const scaledBy = (manager) =>
  marked(deployment('api', { spec: app(), age: 9000, pods: [{}, {}, {}] }), {
    managedFields: [wrote(manager, 0, ['spec', 'replicas'], { subresource: 'scale', time: undefined })],
  });
const scaled = (message) => event('Deployment/api', 'ScalingReplicaSet', message, { lastTimestamp: ago(305) });

test.each(['from 1 to 3', 'to 3 from 1'])('scaling is read from an event that says "%s"', (words) => {
  expect(changeOf([...scaledBy('kubectl'), scaled(`Scaled up replica set api-r1 ${words}`)], /replicas/)).toMatchObject(
    {
      label: 'scaling from 1 to 3',
      undo: 'kubectl -n shop scale deploy/api --replicas=1',
    },
  );
});

test('an autoscaler is named, and a rollout’s steps are no scaling', () => {
  const up = scaled('Scaled up replica set api-r1 from 2 to 3');
  const hpa = object('HorizontalPodAutoscaler', 'auto', {
    spec: { scaleTargetRef: { kind: 'Deployment', name: 'api' } },
  });
  expect(changeOf([...scaledBy('kube-controller-manager'), up, hpa], /replicas/)).toMatchObject({
    author: 'HorizontalPodAutoscaler auto',
    undo: undefined,
  });
  const old = scaled('Scaled down replica set api-r0 from 1 to 0');
  expect(changeOf([...scaledBy('kubectl'), up, old], /replicas/)).toBeUndefined();
});

const limited = (memory) => app({ resources: { limits: { memory } } });
const oom = [{ app: crashing(137, 'OOMKilled') }];
const lowered = deployment('api', { spec: limited('256Mi'), age: 9000 }, { spec: limited('64Mi'), pods: oom });
const custom = (apiVersion, kind, namespace, status) => ({
  apiVersion,
  kind,
  metadata: { name: 'shop', namespace },
  status,
});
const findingWith = async (metadata, ...more) =>
  (await reportOn([marked(lowered, metadata), more], { target: 'deploy/api' })).findings[0];
const [older, guilty, later] = ['a', 'b', 'c'].map((digit) => digit.repeat(40));
const sync = (age, commit) => ({ deployStartedAt: ago(age + 1), deployedAt: ago(age), revisions: ['1.2.0', commit] });
const application = (...history) => custom('argoproj.io/v1alpha1', 'Application', 'argocd', { history });
const tracked = (name) => ({ annotations: { 'argocd.argoproj.io/tracking-id': `shop:apps/Deployment:shop/${name}` } });

test('the commit is that of the sync which made the change, in the source that moved', async () => {
  const { change, remedy } = await findingWith(
    tracked('api'),
    application(sync(9000, older), sync(600, guilty), sync(60, later)),
  );
  expect(change).toMatchObject({ commit: guilty, summary: expect.stringContaining('Argo CD sync bbbbbbb') });
  expect(remedy.summary).toMatch(/^Revert commit bbbbbbb/);
  expect(remedy.commands.join()).not.toMatch(/undo|set/);
});

test('no commit is blamed for a change between syncs, or through a copied tracking id', async () => {
  expect((await findingWith(tracked('api'), application(sync(9000, older)))).change.commit).toBeUndefined();
  expect((await findingWith(tracked('web'), application(sync(600, guilty)))).change.commit).toBeUndefined();
});

test('Flux’s commit is certain only when its history dates it', async () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'shop', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  const changeWith = async (history) => {
    const status = { lastAppliedRevision: `main@sha1:${later}`, history };
    return (
      await findingWith({ labels }, custom('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'flux-system', status))
    ).change;
  };
  expect(
    (await changeWith([{ firstReconciled: ago(598), metadata: { revision: `main@sha1:${guilty}` } }])).commit,
  ).toBe(guilty);
  const undated = await changeWith([]);
  expect([undated.commit, undated.summary]).toEqual([undefined, expect.stringContaining('now at ccccccc')]);
});

test('a Helm release is named with its chart', async () => {
  const metadata = { annotations: { 'meta.helm.sh/release-name': 'shop' }, labels: { 'helm.sh/chart': 'api-1.4.0' } };
  expect((await findingWith(metadata)).change.summary).toContain('Helm release shop, chart api-1.4.0');
});

test('a recent rollout that touches nothing is ruled out', async () => {
  const logging = (value) => app({ ...limited('64Mi').containers[0], readinessProbe: { periodSeconds: value } });
  const report = await reportOn([deployment('api', { spec: logging(5), age: 9000 }, { spec: logging(9), pods: oom })]);
  expect(report.ruledOut).toContain(
    'Rollout 2 of shop/api changed only readinessProbe.periodSeconds, which does not touch what failed.',
  );
});
