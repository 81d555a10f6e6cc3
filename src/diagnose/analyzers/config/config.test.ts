import { expect, test } from 'vitest';
import { journal, wrote } from '../../changes/testing/edits.ts';
import {
  ago,
  app,
  crashing,
  deployment,
  log,
  object,
  problems,
  reportOn,
  service,
  waiting,
} from '../../testing/cluster.ts';

const settings = (data, edited?, name = 'settings') =>
  object('ConfigMap', name, {
    data,
    metadata: { managedFields: edited && [wrote('kubectl-edit', 700, ['data', edited])] },
  });
const fromEnv = (name = 'settings', more = {}) => app({ envFrom: [{ configMapRef: { name } }], ...more });
const mounting = (mount = {}) =>
  app(
    { volumeMounts: [{ name: 'config', mountPath: '/etc/app', ...mount }] },
    { volumes: [{ name: 'config', configMap: { name: 'settings' } }] },
  );
const down = [{ app: crashing(1) }];
const failing = (spec, line, name = 'api') => [
  ...deployment(name, { spec, pods: down }),
  log(`${name}-r1-0`, [`FATAL ${line}`]),
];
const first = async (items, options = {}) => (await reportOn(items, options)).findings[0];
const yaml = { 'app.yaml': 'db:\n  host: pg\npool_size: many\n' };
const inConfigMap = ['configmap-content-wrong ConfigMap/settings'];

test.each([
  ['a line number', mounting(), 'cannot parse /etc/app/app.yaml:3', 'line 3 of app.yaml (pool_size: many)'],
  ['a parser alone', mounting(), 'yaml: line 2: mapping values are not allowed here', 'line 2 of app.yaml (host: pg)'],
  ['a setting', mounting(), 'pool_size must be a number', 'line 3 of app.yaml'],
  ['a subPath', mounting({ mountPath: '/c.yml', subPath: 'app.yaml' }), 'syntax error in /c.yml', 'rejects app.yaml'],
])('a file is found by %s', async (_, spec, line, title) => {
  const finding = await first([failing(spec, line), settings(yaml)]);
  expect(finding).toMatchObject({ object: { kind: 'ConfigMap' }, title: expect.stringContaining(title), change: null });
});

test.each([
  'open /etc/app/app.yaml: permission denied',
  'nil pointer dereference',
  'invalid response from host',
  'json: unexpected end of input',
])('an edited file is not blamed for "%s"', async (line) => {
  const report = await reportOn([failing(mounting(), line), settings(yaml, 'app.yaml')]);
  expect(report.findings[0]).toMatchObject({ object: { kind: 'Deployment' }, change: null });
});

test('workloads that share the key make one finding', async () => {
  const users = ['api', 'web'].flatMap((name) => failing(fromEnv(), 'invalid POOL_SIZE "x1"', name));
  const report = await reportOn([users, settings({ POOL_SIZE: 'x1' }, 'POOL_SIZE')]);
  expect(problems(report)).toEqual(inConfigMap);
  expect(report.findings[0].affected.map(({ name }) => name)).toEqual(['api', 'web']);
  expect(report.findings[0].change.fields).toEqual([{ path: 'data.POOL_SIZE', from: '(not known)', to: 'x1' }]);
  expect(report.gaps).toEqual([]);
});

test('an edit of another key is not the change, and an overridden key is not the cause', async () => {
  const edited = settings({ POOL_SIZE: 'x1', COLOUR: 'red' }, 'COLOUR');
  expect((await first([failing(fromEnv(), 'invalid POOL_SIZE'), edited])).change).toBeNull();
  const overriding = fromEnv('settings', { env: [{ name: 'POOL_SIZE', value: 'x2' }] });
  expect((await first([failing(overriding, 'invalid POOL_SIZE'), edited])).object.kind).toBe('Deployment');
});

test('with the journal, the old value is known and is the remedy', async () => {
  const fields = [{ path: 'data.POOL_SIZE', from: '20', to: 'x1' }];
  const wrap = journal({ 'ConfigMap/settings': [{ at: ago(700), action: 'changed', fields }] });
  const finding = await first([failing(fromEnv(), 'invalid POOL_SIZE'), settings({ POOL_SIZE: 'x1' }, 'POOL_SIZE')], {
    wrap,
  });
  expect(finding.change.fields).toEqual(fields);
  expect(finding.remedy.summary).toMatch(/^Restore data.POOL_SIZE to 20\./);
});

const released = (before, after) => [
  ...deployment('api', { spec: before, age: 9000, pods: [{}] }, { spec: after, pods: down }),
  log('api-r2-0', ['FATAL unsupported SYNC_MODE']),
];

test('a release that rejects an untouched ConfigMap is the release’s fault', async () => {
  const items = [released(fromEnv(), fromEnv('settings', { image: 'shop/app:2' })), settings({ SYNC_MODE: 'fast' })];
  expect(await first(items)).toMatchObject({ object: { kind: 'Deployment' }, change: { via: 'rollout' } });
});

test('a rollout to a ConfigMap with a generated name shows how the two differ', async () => {
  const maps = [
    settings({ SYNC_MODE: 'safe' }, undefined, 'app-1a'),
    settings({ SYNC_MODE: 'fast' }, undefined, 'app-2b'),
  ];
  const { object, change } = await first([released(fromEnv('app-1a'), fromEnv('app-2b')), maps]);
  expect([object.name, change.fields[0]]).toEqual(['app-2b', { path: 'data.SYNC_MODE', from: 'safe', to: 'fast' }]);
});

const database = (pods) => [
  ...deployment('db', { spec: app(), pods }),
  service('db', { app: 'db' }, { ports: [{ port: 5432 }] }),
];

test.each([
  [{ DB_URL: 'postgres://bd:5432/shop' }, 'lookup bd: no such host', 'DB_URL=postgres://bd:5432/shop'],
  [{ DB_HOST: 'db', DB_PORT: '5433' }, 'dial tcp db:5433: i/o timeout', 'DB_PORT=5433'],
])('a wrong address in %j is the ConfigMap’s', async (data, line, held) => {
  const finding = await first([failing(fromEnv(), line), settings(data), database([{}])], { target: 'deploy/api' });
  expect(finding.title).toBe(`ConfigMap shop/settings breaks api: ${held} is a wrong address`);
});

test('a dependency that is down is not the fault of the key that names it', async () => {
  const caller = failing(fromEnv(), 'DB_URL db:5432: connection refused');
  const items = [caller, settings({ DB_URL: 'db:5432' }, 'DB_URL'), database(down)];
  expect(problems(await reportOn(items, { target: 'deploy/api' }))).toEqual(['app-crash Deployment/db']);
});

test('a missing key is the ConfigMap’s only if something shows that it was there', async () => {
  const spec = app({ env: [{ name: 'HOST', valueFrom: { configMapKeyRef: { name: 'settings', key: 'host' } } }] });
  const stuck = waiting('CreateContainerConfigError', "couldn't find key host in ConfigMap shop/settings");
  const api = deployment('api', { spec, pods: [{ app: stuck }] });
  expect(problems(await reportOn([api, settings({ other: '' })]))).toEqual(['configmap-key-missing Deployment/api']);
  expect(problems(await reportOn([api, settings({ other: '' }, 'other')]))).toEqual([
    'configmap-key-missing ConfigMap/settings',
  ]);
});

test.each([
  [fromEnv(), 'DB_URL is not set', { DB_URI: 'x' }],
  [mounting(), 'open /etc/app/app.yaml: no such file or directory', { 'app.yml': 'x' }],
])('a renamed key shows through the error %#', async (spec, line, data) => {
  const [key] = Object.keys(data);
  const finding = await first([failing(spec, line), settings(data, key)]);
  expect([finding.cause, finding.remedy.summary]).toEqual([
    'configmap-key-missing',
    expect.stringContaining(`Rename ${key}`),
  ]);
});

test('errors that follow a reload are put down to the file that was just edited', async () => {
  const lines = [
    ...Array(40).fill('INFO GET /cart 200'),
    'INFO configuration reloaded',
    ...Array(40).fill('ERROR price lookup failed: no rule applies'),
  ];
  const editedAgo = (seconds) =>
    object('ConfigMap', 'settings', {
      data: yaml,
      metadata: { managedFields: [wrote('kubectl-edit', seconds, ['data', 'app.yaml'])] },
    });
  const api = [...deployment('api', { spec: mounting(), pods: [{}] }), log('api-r1-0', lines)];
  expect(problems(await reportOn([api, editedAgo(90)]))).toEqual(inConfigMap);
  expect((await first([api, editedAgo(9000)])).object.kind).toBe('Deployment');
});

test('a Service that answers 502 does not put the blame on the key that names it', async () => {
  const caller = failing(fromEnv(), 'unexpected status 502 from "http://db:5432"');
  const items = [caller, settings({ DB_URL: 'http://db:5432' }, 'DB_URL'), database([{}])];
  expect(problems(await reportOn(items, { target: 'deploy/api' }))).not.toContain(inConfigMap[0]);
});
