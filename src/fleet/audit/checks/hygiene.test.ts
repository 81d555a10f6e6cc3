import { expect, test } from 'vitest';
import { app, blocking, object } from '../../../diagnose/testing/cluster.ts';
import { hygiene } from './hygiene.ts';
import { audited, inNamespace, policy, workload } from './testing/posture.ts';

const amounts = { cpu: '1', memory: '1Gi' };
const sized = app({ resources: { limits: amounts } });
const api = workload('api', sized);
const found = async (...objects) => (await audited(hygiene, objects)).found;
const budget = (spec) =>
  object('PodDisruptionBudget', 'b', { spec: { selector: { matchLabels: { app: 'api' } }, ...spec } });
const open = ['warning missing-network-policy Namespace/shop'];

test('an open namespace is one finding, and a workload that the policies miss is its own', async () => {
  const web = workload('web', sized);
  expect(await found(api, web)).toEqual(open);
  expect(await found(api, web, policy('deny'))).toEqual([]);
  expect(await found(api, policy('out', { policyTypes: ['Egress'] }))).toEqual(open);
  expect(await found(api, policy('deny'), policy('all', { ingress: [{}] }))).toEqual(open);
  expect(await found(api, policy('public', { ingress: [{ ports: [{ port: 443 }] }] }))).toEqual([]);
  expect(await found(api, web, policy('api', { podSelector: { matchLabels: { app: 'api' } } }))).toEqual([
    'warning missing-network-policy Deployment/web',
  ]);
  expect(await found(inNamespace('kube-system', api))).toEqual(['info missing-network-policy Namespace/kube-system']);
});

test("Cilium's policies count, and Calico's or unreadable ones are a gap", async () => {
  const custom = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'p', namespace: 'shop' }, spec });
  const cilium = custom('cilium.io/v2', 'CiliumNetworkPolicy', { endpointSelector: {}, ingress: [{}] });
  expect(await audited(hygiene, [api, cilium])).toMatchObject({ found: [], gaps: [] });
  expect(await audited(hygiene, [api, custom('crd.projectcalico.org/v1', 'NetworkPolicy', {})])).toMatchObject({
    found: [],
    gaps: [expect.stringContaining('cannot judge NetworkPolicy.crd.projectcalico.org')],
  });
  const blocked = await audited(hygiene, [api], { wrap: blocking('forbidden', 'NetworkPolicy') });
  expect(blocked.found).toEqual([]);
  expect(blocked.gaps).toContain('Cannot read NetworkPolicy.');
});

test('manifests lack what they leave out, and a dump only if it saved the kind', async () => {
  const inFile = async (...objects) => (await audited(hygiene, objects, { complete: false })).found;
  expect(await inFile({ ...api, metadata: { name: 'api', namespace: 'shop' } })).toEqual(open);
  expect(await inFile(api)).toEqual([]);
  expect(await inFile(api, inNamespace('blog', policy('deny')))).toEqual(open);
});

test("limits and requests may come from a LimitRange, or from the pod's own", async () => {
  const range = (item) => object('LimitRange', 'r', { spec: { limits: [{ type: 'Container', ...item }] } });
  const bare = [workload('api', app()), policy('deny')];
  const both = ['warning missing-memory-limit Deployment/api', 'warning missing-requests Deployment/api'];
  expect(await found(bare)).toEqual(both);
  expect(await found(bare, inNamespace('blog', range({ default: amounts })))).toEqual(both);
  expect(await found(bare, range({ default: amounts }))).toEqual([]);
  expect(await found(bare, range({ defaultRequest: amounts }))).toEqual([both[0]]);
  expect(await found(workload('api', app({}, { resources: { limits: amounts } })), policy('deny'))).toEqual([]);
});

test.each([
  [1, undefined, ''],
  [3, undefined, 'warning missing-disruption-budget Deployment/api'],
  [3, { minAvailable: 2 }, ''],
  [3, { maxUnavailable: '1%' }, ''],
  [0, { maxUnavailable: 0 }, ''],
  [3, { maxUnavailable: 0 }, 'warning blocking-disruption-budget PodDisruptionBudget/b', 1],
  [3, { minAvailable: '80%' }, 'warning blocking-disruption-budget PodDisruptionBudget/b', 2],
  [1, { minAvailable: 1 }, 'warning blocking-disruption-budget PodDisruptionBudget/b'],
])('%i replicas with the budget %j: %s', async (replicas, spec, expected, to?) => {
  const objects = [workload('api', sized, { replicas }), policy('deny'), spec ? budget(spec) : []];
  const result = await audited(hygiene, objects);
  expect(result.found.join()).toBe(expected);
  expect(result.lapses[0]?.remedy.edit?.fields[0].to).toBe(to);
});
