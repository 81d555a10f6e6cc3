import { expect, test } from 'vitest';
import { ago, app, blocking, crashing, deployment, problems, reportOn } from '../../testing/cluster.ts';

const resource = (kind, name, status, spec = {}, group = 'example.com') => ({
  apiVersion: `${group}/v1`,
  kind,
  metadata: { name, namespace: 'shop', generation: 2, creationTimestamp: ago(9000) },
  spec,
  status,
});
const says = (type, status, reason = 'Because', more = {}) => ({
  conditions: [{ type, status, reason, lastTransitionTime: ago(60), ...more }],
});

test.each([
  [says('Ready', 'False'), true],
  [says('Synced', 'False'), true],
  [says('Degraded', 'True'), true],
  [says('ReconcileError', 'True'), true],
  [says('Ready', 'False', 'Creating', { lastTransitionTime: ago(7200) }), true],
  [{ phase: 'Failed' }, true],
  [{ health: 'red' }, true],
  [says('Ready', 'False', 'Creating'), false],
  [says('Ready', 'False', 'Because', { observedGeneration: 1 }), false],
  [says('Ready', 'False', 'Hibernated'), false],
  [says('Degraded', 'False'), false],
  [says('NoErrors', 'True'), false],
  [says('Fallback', 'False'), false],
  [{ conditions: 'none', phase: 3 }, false],
])('status %j fails: %s', async (status, fails) => {
  expect(problems(await reportOn([resource('Widget', 'a', status)]))).toEqual(
    fails ? ['custom-resource-failing Widget/a'] : [],
  );
});

test('a suspended resource is no problem', async () => {
  expect(problems(await reportOn([resource('Widget', 'a', says('Ready', 'False'), { suspend: true })]))).toEqual([]);
});

test.each([
  ['letsencrypt', 'custom-resource-failing Issuer/letsencrypt'],
  ['lets-encrypt', 'reference-missing Certificate/site'],
])('a Certificate that waits for issuer %s', async (name, expected) => {
  const certificate = resource('Certificate', 'site', says('Ready', 'False', 'DoesNotExist'), { issuerRef: { name } });
  const issuer = resource('Issuer', 'letsencrypt', says('Ready', 'False', 'ErrRegisterACMEAccount'));
  expect(problems(await reportOn([certificate, issuer], { target: 'certificate/site' }))).toEqual([expected]);
});

test('a kind that may not be listed is a gap that casts no doubt', async () => {
  const items = [resource('Widget', 'a', {}), deployment('api', { spec: app(), pods: [{}] })];
  const report = await reportOn(items, { wrap: blocking('forbidden', 'Widget') });
  expect(report.status).toBe('healthy');
  expect(report.gaps.map(({ reason }) => reason)).toContain('Cannot read Widget.');
});

const resources = [{ group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'api' }];
const failed = { operationState: { phase: 'Failed', message: 'field is immutable' } };

test.each([
  [{ sync: { status: 'OutOfSync' } }, {}, []],
  [{ sync: { status: 'OutOfSync' }, ...failed }, {}, ['Application/shop']],
  [{ sync: { status: 'Synced' }, ...failed }, {}, []],
  [{ health: { status: 'Degraded' }, resources }, {}, ['Deployment/api']],
  [
    { health: { status: 'Degraded' }, resources },
    { destination: { server: 'https://other.example.com' } },
    ['Application/shop'],
  ],
])('an Application with %j and %j', async (status, spec, expected) => {
  const items = [
    resource('Application', 'shop', status, spec, 'argoproj.io'),
    deployment('api', { spec: app(), pods: [{ app: crashing(1) }] }),
  ];
  const found = problems(await reportOn(items, { target: 'application/shop' }));
  expect(found.map((each) => each.split(' ')[1])).toEqual(expected);
});
