import { expect, test } from 'vitest';
import { app, deployment, log, object, problems, reportOn, service } from '../../testing/cluster.ts';

const serving = (container, name = 'api') => deployment(name, { spec: app(container), pods: [{}] });
const to = (targetPort) => service('api', { app: 'api' }, { ports: [{ port: 80, targetPort }] });
const declared = { ports: [{ name: 'http', containerPort: 8080 }] };
const wrong = ['service-target-port-wrong Service/api'];

test.for([
  ['another port than the declared one', declared, 8081, [], wrong],
  ['a name that no port has', declared, 'web', [], wrong],
  ['another port than the log announces', {}, 8081, ['listening on :8080'], wrong],
  ['an undeclared port, with none declared', {}, 8081, [], []],
  ['an undeclared port that the log announces', declared, 9090, ['listening on :8080', 'admin listening on :9090'], []],
  ['an undeclared port that a setting names', { ...declared, args: ['--admin=:9090'] }, 9090, [], []],
  [
    'a port that is bound to loopback',
    {},
    8080,
    ['listening on 127.0.0.1:8080'],
    ['listens-on-loopback Deployment/api'],
  ],
])('a Service that targets %s', async ([, container, port, lines, expected]) => {
  expect(problems(await reportOn([serving(container), to(port), log('api-r1-0', lines)]))).toEqual(expected);
});

test('a probe on a port of its own says nothing of the port that is served', async () => {
  const dns = service('api', { app: 'api' }, { ports: [{ port: 53, targetPort: 53, protocol: 'UDP' }] });
  expect((await reportOn([serving({ readinessProbe: { httpGet: { port: 8181 } } }), dns])).findings).toEqual([]);
});

test('a selector that misses by one label names what the pods have', async () => {
  const [finding] = (await reportOn([serving({}), service('api', { app: 'apii' })])).findings;
  expect(finding.title).toBe('Service shop/api has no endpoints: it selects app=apii, but the pods have app=api');
});

test('an alias is a fault only when it names a Service that does not exist', async () => {
  const alias = (externalName) => object('Service', 'db', { spec: { type: 'ExternalName', externalName } });
  expect((await reportOn([serving({}), to(80), alias('api.shop.svc.cluster.local')])).findings).toEqual([]);
  expect(problems(await reportOn([alias('db.bank.example')]))).toEqual([]);
  expect(problems(await reportOn([alias('gone.shop.svc.cluster.local')]))).toEqual(['external-name-wrong Service/db']);
});
