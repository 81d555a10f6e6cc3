import { expect, it } from 'vitest';
import { checkRbac } from './rbac-gate.ts';

const apiVersion = 'rbac.authorization.k8s.io/v1';
const reads = { apiGroups: [''], resources: ['pods', 'pods/log'], verbs: ['get', 'list', 'watch'] };
const role = (rule = {}, rest = {}) => ({
  apiVersion,
  kind: 'ClusterRole',
  metadata: { name: 'r' },
  rules: [reads, { ...reads, ...rule }],
  ...rest,
});
const localRole = (namespace) => role({}, { kind: 'Role', metadata: { name: 'r', namespace } });
const binding = (kind, name, namespace) => ({
  apiVersion,
  kind: 'RoleBinding',
  metadata: { name: 'b', namespace },
  roleRef: { kind, name },
});
const failures = (documents, namespace) =>
  checkRbac(documents, namespace)
    .filter(({ status }) => status === 'failed')
    .map(({ name, detail }) => `${name}: ${detail}`);

it('passes reads of named resources, and a binding to them', () => {
  expect(checkRbac([{ kind: 'Service' }, role(), binding('ClusterRole', 'r', 'shop')])).toEqual([
    { name: 'ClusterRole r', status: 'ok', detail: 'Only reads named resources (2 rules).' },
    { name: 'RoleBinding shop/b', status: 'ok', detail: 'Binds a role of this manifest.' },
  ]);
});

it.each('create update patch delete deletecollection bind escalate impersonate approve sign use GET'.split(' '))(
  'fails the verb %s',
  (verb) => {
    expect(failures([role({ verbs: ['get', verb] })])).toEqual([
      `ClusterRole r: rules[1] grants ${verb} on pods and pods/log.`,
    ]);
  },
);

it.each([
  [{ verbs: ['*'] }, 'every verb (*)'],
  [{ apiGroups: ['*'] }, 'a wildcard in apiGroups'],
  [{ apiGroups: ['apps'], resources: ['*'] }, 'a wildcard in resources (*)'],
  [{ resources: ['pods/*'] }, 'a wildcard in resources (pods/*)'],
  [{ resources: ['*/scale'] }, 'a wildcard in resources (*/scale)'],
  [{ apiGroups: null, resources: null, nonResourceURLs: ['/logs/*'] }, 'a wildcard in nonResourceURLs'],
  [{ resources: ['secrets'] }, 'access to Secrets'],
  [{ resources: ['secrets'], resourceNames: ['one'], verbs: ['list'] }, 'access to Secrets'],
  [{ apiGroups: [null], resources: ['Secrets'] }, 'access to Secrets'],
  [{ Verbs: ['delete'] }, 'delete on pods'],
  [{ verbs: 'delete' }, 'cannot be read as a rule'],
  [{ '<<': { verbs: ['delete'] } }, 'cannot be read as a rule'],
])('fails the rule %j', (rule, what) => {
  expect(failures([role(rule)])).toEqual([expect.stringContaining(what)]);
});

it.each(
  'pods/exec pods/attach pods/portforward pods/proxy services/proxy nodes/proxy nodes/log nodes/configz nodes/checkpoint'.split(
    ' ',
  ),
)('fails even a get of %s', (resource) => {
  expect(failures([role({ resources: [resource], verbs: ['get'] })])).toEqual([
    `ClusterRole r: rules[1] grants ${resource}, a way into containers or nodes.`,
  ]);
});

it('fails aggregation, in either direction', () => {
  const labels = { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' };
  expect(failures([role({}, { aggregationRule: {} })])).toEqual([expect.stringContaining('aggregationRule')]);
  expect(failures([role({}, { metadata: { name: 'r', labels } })])).toEqual([expect.stringContaining('aggregates')]);
});

it.each([
  ['is missing', [binding('ClusterRole', 'other')], 'not in the manifest'],
  ['differs in case', [role(), binding('ClusterRole', 'R')], 'not in the manifest'],
  ['is of the other kind', [localRole('a'), binding('ClusterRole', 'r', 'a')], 'not in the manifest'],
  ['is a custom resource', [role({}, { apiVersion: 'example.com/v1' }), binding('ClusterRole', 'r')], 'not in the'],
  ['leaves its rules out', [role({}, { rules: null }), binding('ClusterRole', 'r')], 'not in the manifest'],
  ['is built in', [role({}, { metadata: { name: 'edit' } }), binding('ClusterRole', 'edit')], 'the cluster decides'],
  ['is in another namespace', [localRole('a'), binding('Role', 'r', 'b')], 'another namespace'],
  ['may be in another namespace', [localRole(), binding('Role', 'r', 'b')], 'another namespace'],
])('fails a binding whose role %s', (_, documents, why) => {
  expect(failures(documents)).toEqual([expect.stringContaining(why)]);
});

it('puts objects without a namespace in the same one', () => {
  expect(failures([localRole(), binding('Role', 'r')])).toEqual([]);
  expect(failures([localRole(), binding('Role', 'r', 'b')], 'b')).toEqual([]);
});

it('looks into lists, and past letter case', () => {
  const bad = role({ verbs: ['delete'] });
  const hidden = [
    { kind: 'List', items: [{ kind: 'List', items: [bad] }] },
    { kind: 'ClusterRoleList', items: [{ metadata: bad.metadata, rules: bad.rules }] },
    { kind: 'ConfigMap', items: [bad] },
    { ...bad, kind: 'clusterrole' },
  ];
  for (const document of hidden) expect(failures([role(), document])).toEqual([expect.stringContaining('delete')]);
});

it('takes a manifest without RBAC for no proof', () => {
  expect(failures([{ kind: 'Deployment' }])).toEqual([
    'manifest: It has no role and no binding, so it proves nothing.',
  ]);
});
