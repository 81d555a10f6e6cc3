import { expect, test } from 'vitest';
import {
  ago,
  app,
  crashing,
  deployment,
  event,
  exited,
  log,
  pod,
  problems,
  reportOn,
  running,
} from '../../testing/cluster.ts';

const liveness = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 5, failureThreshold: 3 };
const killed = event('Pod/api', 'Killing', 'Container app failed liveness probe, will be restarted');
const refused = event(
  'Pod/api',
  'Unhealthy',
  'Liveness probe failed: dial tcp 10.0.0.5:8080: connect: connection refused',
);

test('twenty crashing pods are one finding on their Deployment', async () => {
  const pods = Array.from({ length: 20 }, () => ({ app: crashing(1) }));
  const report = await reportOn([
    deployment('api', { spec: app(), pods }),
    log('api-r1-0', ['starting', 'FATAL schema 7 is too new']),
  ]);
  expect(problems(report)).toEqual(['app-crash Deployment/api']);
  expect(report.findings[0].title).toContain('schema 7 is too new');
  expect(report.findings[0].severity).toBe('critical');
});

test('of three containers, the one that was OOM-killed is named and its previous log quoted', async () => {
  const containers = ['proxy', 'metrics', 'worker'].map((name) => ({
    name,
    resources: { limits: { memory: '64Mi' } },
  }));
  const worker = running({
    restartCount: 3,
    lastState: exited(137, 'OOMKilled', 30),
    state: { running: { startedAt: ago(5) } },
  });
  const report = await reportOn([
    pod('api', { containers }, { worker }),
    log('api/worker', ['cache holds 61 MiB'], true),
  ]);
  expect(report.findings[0].title).toBe(
    'shop/api is restarting: container worker runs out of memory at its 64Mi limit',
  );
  expect(report.evidence).toContainEqual(
    expect.objectContaining({ query: 'kubectl -n shop logs api -c worker --previous', excerpt: 'cache holds 61 MiB' }),
  );
});

test('exit 137 is no claim of OOM, and no finding in a pod that is being deleted', async () => {
  const ending = pod(
    'old',
    app(),
    { app: { ready: false, state: exited(137) } },
    { metadata: { deletionTimestamp: ago(2) } },
  );
  expect(problems(await reportOn([ending]))).toEqual([]);
  expect(problems(await reportOn([pod('api', app(), { app: crashing(137) })]))).toEqual(['app-crash Pod/api']);
});

test('restarts that stopped long ago are healthy', async () => {
  const report = await reportOn([
    pod('api', app(), { app: running({ restartCount: 4, lastState: exited(1, 'Error', 2, 610) }) }),
  ]);
  expect(report.status).toBe('healthy');
});

test('a container that dies by itself is not put down to an earlier probe kill', async () => {
  const stale = { ...killed, lastTimestamp: ago(400) };
  const report = await reportOn([
    pod('api', app({ livenessProbe: liveness }), { app: crashing(2) }),
    stale,
    log('api', ['panic: nil map']),
  ]);
  expect(problems(report)).toEqual(['app-crash Pod/api']);
});

test.for([
  [['loading model, shard 3 of 9'], 'slow-start-killed', 'still starting'],
  [['listening on :9090'], 'liveness-probe-failing', 'listens on 9090'],
  [['listening on 127.0.0.1:8080'], 'liveness-probe-failing', '127.0.0.1 only'],
])('a refused liveness probe with the log %j is %s', async ([lines, cause, said]) => {
  const api = pod('api', app({ livenessProbe: liveness }), { app: crashing(137, 'Error', 16) });
  const [finding] = (await reportOn([api, killed, refused, log('api', lines)])).findings;
  expect(finding.cause).toBe(cause);
  expect(finding.explanation).toContain(said);
});

test('a missing variable is named with the one that was meant', async () => {
  const api = pod('api', app({ env: [{ name: 'DATABSE_URL', value: 'db:5432' }] }), { app: crashing(1) });
  const [finding] = (await reportOn([api, log('api', ['FATAL: DATABASE_URL is not set'])])).findings;
  expect(finding).toMatchObject({
    cause: 'config-value-wrong',
    remedy: { summary: 'Rename DATABSE_URL to DATABASE_URL.' },
  });
});

test('a log that is gone is a gap', async () => {
  const report = await reportOn([pod('api', app(), { app: crashing(1) })]);
  expect(report.gaps.map(({ reason }) => reason)).toContain('The log of container app in pod shop/api is gone.');
});
