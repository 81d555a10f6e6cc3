import { expect, test } from 'vitest';
import { rbac } from './rbac.ts';
import { audited, binding, inNamespace, role, rule } from './testing/posture.ts';

const RBAC = 'rbac.authorization.k8s.io';
const everywhere = (name, to, ...subjects) => binding('ClusterRoleBinding', name, `ClusterRole/${to}`, ...subjects);
const inShop = (name, to, ...subjects) => binding('RoleBinding', name, `ClusterRole/${to}`, ...subjects);
const found = async (...objects) => (await audited(rbac, objects)).found;

test.each([
  [rule('list', 'secrets'), 'critical rbac-secrets', 'warning rbac-secrets'],
  [rule('get', 'pods/exec'), 'critical rbac-exec', 'warning rbac-exec'],
  [rule('get', 'nodes/proxy'), 'critical rbac-node-proxy', ''],
  [rule('impersonate', 'users'), 'critical rbac-escalation', ''],
  [rule('escalate', 'roles', RBAC), 'critical rbac-escalation', 'warning rbac-escalation'],
  [rule('create', 'serviceaccounts/token'), 'critical rbac-token-creation', 'warning rbac-token-creation'],
  [rule('patch', 'mutatingwebhookconfigurations', 'admissionregistration.k8s.io'), 'critical rbac-webhooks', ''],
  [rule('*', '*', '*'), 'critical rbac-wildcard', 'warning rbac-wildcard'],
  [rule('*', 'widgets', 'example.com'), 'warning rbac-wildcard', 'warning rbac-wildcard'],
  [rule('get', 'secrets', '', { resourceNames: ['own'] }), '', ''],
  [rule('bind', 'clusterroles', RBAC, { resourceNames: ['view'] }), '', ''],
  [rule('get', 'secrets', 'example.com'), '', ''],
  [rule('get list', 'pods pods/log nodes/metrics'), '', ''],
  [{ verbs: ['get'], nonResourceURLs: ['/healthz/*'] }, '', ''],
])('%j is "%s" in the cluster, "%s" in a namespace, and nothing unbound', async (given, wide, local) => {
  const own = role('ClusterRole', 'own', given);
  const expected = (text) => (text ? [`${text} ClusterRole/own`] : []);
  expect(await found(own, everywhere('a', 'own', 'ServiceAccount shop/api'))).toEqual(expected(wide));
  expect(await found(own, inShop('a', 'own', 'User ann'), inShop('b', 'own', 'User bo'))).toEqual(expected(local));
  expect(await found(own, everywhere('nobody', 'own'))).toEqual([]);
});

test("Kubernetes' own bindings are no finding until a subject is added", async () => {
  const controller = 'system:controller:namespace-controller';
  const stock = (...added) => [
    role('ClusterRole', controller, rule('list', '*', '*')),
    everywhere(controller, controller, 'ServiceAccount kube-system/namespace-controller', ...added),
    everywhere('cluster-admin', 'cluster-admin', 'Group system:masters', ...added),
    everywhere('system:public-info-viewer', 'system:public-info-viewer', 'Group system:unauthenticated'),
  ];
  expect(await found(...stock())).toEqual([]);
  const { lapses } = await audited(rbac, stock('User ann'));
  expect(lapses.map(({ title }) => title)).toEqual([
    'ClusterRoleBinding cluster-admin lets User ann do anything in the whole cluster, as cluster-admin',
    `ClusterRoleBinding ${controller} lets User ann use whatever a wildcard matches in the whole cluster, as ${controller}`,
  ]);
});

test("edit is a finding only beyond a team's namespace, and a component's rights are info", async () => {
  expect(
    await found(
      inShop('team', 'edit', 'Group devs'),
      everywhere('all', 'edit', 'Group devs'),
      everywhere('nodes', 'cluster-admin', 'Group system:nodes'),
      role('ClusterRole', 'csi', rule('get', 'secrets')),
      everywhere('csi', 'csi', 'ServiceAccount kube-system/csi'),
    ),
  ).toEqual([
    'critical rbac-secrets ClusterRoleBinding/all',
    'info rbac-secrets ClusterRole/csi',
    'warning rbac-cluster-admin ClusterRoleBinding/nodes',
  ]);
});

test('a role that a live cluster does not have gives nothing', async () => {
  const objects = [everywhere('dangling', 'deleted', 'User system:anonymous')];
  expect((await audited(rbac, objects, { wrap: (source) => ({ ...source, live: true }) })).found).toEqual([]);
});

test('rights for a crowd are found on the binding', async () => {
  expect(
    await found(
      everywhere('a', 'view', 'User system:anonymous'),
      inShop('b', 'edit', 'Group system:authenticated'),
      inShop('c', 'view', 'Group system:serviceaccounts:shop'),
      inShop('d', 'edit', 'User system:serviceaccount:shop:default'),
    ),
  ).toEqual([
    'critical rbac-anonymous ClusterRoleBinding/a',
    'critical rbac-everyone RoleBinding/b',
    'warning rbac-default-account RoleBinding/d',
    'warning rbac-everyone RoleBinding/c',
  ]);
});

test("one namespace's audit has its bindings, and the cluster's for its accounts", async () => {
  const objects = [
    everywhere('ours', 'cluster-admin', 'ServiceAccount shop/ci'),
    everywhere('theirs', 'cluster-admin', 'ServiceAccount blog/ci'),
    inNamespace('blog', inShop('local', 'cluster-admin', 'User ann')),
  ];
  const result = await audited(rbac, objects, { namespace: 'shop', complete: false });
  expect(result.found).toEqual(['critical rbac-cluster-admin ClusterRoleBinding/ours']);
});
