import { expect, test } from 'vitest';
import { app, blocking, deployment, object, problems, reportOn, service } from '../../testing/cluster.ts';

const backend = [...deployment('web', { spec: app(), pods: [{}] }), service('web', { app: 'web' })];
const to = (name, number = 80) => ({ service: { name, port: { number } } });
const ingress = (spec) =>
  object('Ingress', 'site', { spec: { ingressClassName: 'nginx', defaultBackend: to('web'), ...spec } });

test.each([
  [{ rules: [{ host: 'example.com' }] }, []],
  [{ ingressClassName: 'gce' }, []],
  [{ defaultBackend: { resource: { kind: 'Bucket', name: 'assets' } } }, []],
  [{ ingressClassName: 'ngnix' }, ['ingress-class-missing Ingress/site']],
  [{ ingressClassName: undefined }, ['ingress-class-missing Ingress/site']],
  [{ defaultBackend: to('webb') }, ['ingress-service-missing Ingress/site']],
])('an Ingress with %j', async (spec, expected) => {
  expect(problems(await reportOn([backend, ingress(spec), object('IngressClass', 'nginx')]))).toEqual(expected);
});

test('IngressClasses that may not be read are a gap, not an absent class', async () => {
  const report = await reportOn([backend, ingress({})], { wrap: blocking('forbidden', 'IngressClass') });
  expect(problems(report)).toEqual([]);
  expect(report.gaps.map(({ reason }) => reason)).toContain('Cannot read IngressClass.');
});

const resource = (kind, name, spec, namespace = 'shop') => ({
  apiVersion: 'gateway.networking.k8s.io/v1',
  kind,
  metadata: { name, namespace },
  spec,
});
const gateway = (gatewayClassName = 'envoy') => [
  resource('GatewayClass', 'envoy', {}, ''),
  resource('Gateway', 'edge', { gatewayClassName, listeners: [{ name: 'http', port: 80, hostname: '*.example.com' }] }),
];
const route = (spec, namespace?) =>
  resource(
    'HTTPRoute',
    'site',
    { parentRefs: [{ name: 'edge' }], rules: [{ backendRefs: [{ name: 'web', port: 80 }] }], ...spec },
    namespace,
  );
const foreign = { rules: [{ backendRefs: [{ name: 'db', namespace: 'data', port: 80 }] }] };
const db = object('Service', 'db', { metadata: { namespace: 'data' }, spec: { type: 'ExternalName' } });

test.each([
  [{ hostnames: ['a.example.com'] }, []],
  [{ hostnames: ['a.example.org'] }, ['route-not-accepted HTTPRoute/site']],
  [{ parentRefs: [{ name: 'edge', sectionName: 'https' }] }, ['route-not-accepted HTTPRoute/site']],
  [{ parentRefs: [{ name: 'egde' }] }, ['route-parent-missing HTTPRoute/site']],
  [{ rules: [{ backendRefs: [{ name: 'web', port: 81 }] }] }, ['route-port-missing HTTPRoute/site']],
  [foreign, ['reference-grant-missing HTTPRoute/site']],
])('an HTTPRoute with %j', async (spec, expected) => {
  expect(problems(await reportOn([backend, db, gateway(), route(spec)]))).toEqual(expected);
});

test('a ReferenceGrant admits a backend in another namespace', async () => {
  const grant = resource(
    'ReferenceGrant',
    'shop',
    { from: [{ kind: 'HTTPRoute', namespace: 'shop' }], to: [{ kind: 'Service' }] },
    'data',
  );
  expect(problems(await reportOn([db, gateway(), route(foreign), grant]))).toEqual([]);
});

test("a parent's refusal is read from the status", async () => {
  const conditions = [{ type: 'Accepted', status: 'False', reason: 'UnsupportedValue' }];
  const report = await reportOn([
    backend,
    gateway(),
    { ...route({}), status: { parents: [{ parentRef: { name: 'edge' }, conditions }] } },
  ]);
  expect(report.findings[0].title).toContain('Accepted=False for parent edge (UnsupportedValue)');
});

test('a Gateway of an unknown class', async () => {
  expect(problems(await reportOn([gateway('envoi')]))).toEqual(['gateway-class-missing Gateway/edge']);
});
