import { expect, test } from 'vitest';
import { app, object } from '../../../diagnose/testing/cluster.ts';
import { isolation } from './isolation.ts';
import { audited, binding, inNamespace, policy, workload } from './testing/posture.ts';

const namespace = (name, labels) => object('Namespace', name, { metadata: { labels } });
const closed = (name, tenant) => [
  namespace(name, { tenant, tier: 'apps', 'pod-security.kubernetes.io/enforce': 'baseline' }),
  ...[policy('deny'), object('ResourceQuota', 'q', { spec: { hard: { pods: '9' } } })].map((each) =>
    inNamespace(name, each),
  ),
];
const estate = [...closed('shop', 'red'), ...closed('shop-db', 'red'), ...closed('blog', 'blue'), namespace('edge')];
const found = async (...objects) => (await audited(isolation, [...estate, ...objects])).found;
const from = (peer, ports?) => ({ from: [peer], ports });
const labelled = (matchLabels) => ({ namespaceSelector: { matchLabels } });
const https = [{ port: 443 }];

test.each([
  [{ tenant: 'red' }, undefined],
  [{ 'capsule.clastix.io/tenant': 'red' }, undefined],
  [{ 'red.tree.hnc.x-k8s.io/depth': '1', 'shop.tree.hnc.x-k8s.io/depth': '0' }, undefined],
  [{ payer: 'red' }, { label: 'payer' }],
  [{ team: 'red' }, { namespaces: ['sh*'] }],
])('the labels %j with the setting %j make a tenant', async (labels, tenants) => {
  const objects = [namespace('shop', labels), namespace('edge'), workload('api', app())];
  const result = await audited(isolation, objects, { tenants });
  expect(result.found).toEqual([
    'critical tenant-no-default-deny Namespace/shop',
    'warning tenant-no-pod-security Namespace/shop',
    'warning tenant-no-quota Namespace/shop',
  ]);
  expect(result.lapses[1].title).toBe('Namespace shop of tenant red has no ResourceQuota');
  expect(result.lapses[2].remedy.edit.fields[0].to).toBe('baseline');
});

test('enforcement is not offered as an edit while it would refuse a workload', async () => {
  const objects = [namespace('shop', { tenant: 'red' }), workload('api', app({}, { hostPID: true }))];
  const { remedy } = (await audited(isolation, objects)).lapses.at(-1);
  expect(remedy.summary).toContain('First fix Deployment shop/api');
  expect(remedy.edit).toBeUndefined();
});

test.each([
  [{}, 'critical'],
  [from({ namespaceSelector: {} }), 'critical'],
  [from({ ipBlock: { cidr: '0.0.0.0/0' } }), 'critical'],
  [from({ ipBlock: { cidr: '::/0' } }, https), 'warning'],
  [from({ namespaceSelector: {}, podSelector: { matchLabels: { app: 'a' } } }), 'warning'],
  [from(labelled({ tier: 'apps' })), 'warning'],
  [from(labelled({ 'kubernetes.io/metadata.name': 'blog' })), 'warning'],
  [from(labelled({ tenant: 'blue' }), https), ''],
  [from(labelled({ tenant: 'red' })), ''],
  [from(labelled({ 'kubernetes.io/metadata.name': 'edge' })), ''],
  [from({ podSelector: {} }), ''],
  [from({ ipBlock: { cidr: '0.0.0.0/0', except: ['10.0.0.0/8'] } }), ''],
])('beside a default deny, the rule %j is "%s"', async (rule, severity) => {
  const expected = severity ? [`${severity} tenant-open-policy NetworkPolicy/p`] : [];
  expect(await found(policy('p', { ingress: [rule] }))).toEqual(expected);
});

test("a binding is found when it takes a tenant's subjects beyond its own namespaces", async () => {
  expect(
    await found(
      binding('RoleBinding', 'account', 'ClusterRole/edit', 'ServiceAccount blog/ci'),
      binding('RoleBinding', 'group', 'ClusterRole/view', 'Group oidc:blue-admins'),
      binding('ClusterRoleBinding', 'wide', 'ClusterRole/view', 'Group system:serviceaccounts:shop'),
      binding('RoleBinding', 'own', 'ClusterRole/edit', 'ServiceAccount shop-db/ci', 'Group red', 'User ann'),
      binding('RoleBinding', 'platform', 'ClusterRole/edit', 'ServiceAccount edge/ci'),
      binding('ClusterRoleBinding', 'tokens', 'ClusterRole/system:auth-delegator', 'ServiceAccount shop/api'),
    ),
  ).toEqual([
    'critical tenant-crossing-binding RoleBinding/account',
    'warning tenant-crossing-binding ClusterRoleBinding/wide',
    'warning tenant-crossing-binding RoleBinding/group',
  ]);
});
