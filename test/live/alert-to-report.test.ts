import { afterAll, beforeAll, expect, test } from 'vitest';
import { fingerprintOf } from '../../src/domain/alerts.ts';
import { createNamespace, deleteNamespace, lab } from './testing/lab.ts';
import { lookout, startServer } from './testing/lookout.ts';
import { breakWebLiveness, deployWeb } from './testing/workloads.ts';

let namespace;
let server;
let before;
let delivered;

beforeAll(async () => {
  server = await startServer();
  await lab('webhook', `${server.url}/webhook/alertmanager`, server.webhookToken);
  namespace = await createNamespace('rollout');
  await deployWeb(namespace);
  before = JSON.parse((await lookout('investigate', 'deploy/web', '-n', namespace, '-o', 'json')).stdout);
  await breakWebLiveness(namespace);
  delivered = await server.delivery(({ report }) => report?.alerts.some((a) => a.labels.namespace === namespace));
});

afterAll(async () => {
  if (!server) return;
  await server.stop();
  await lab('webhook', 'off');
  await deleteNamespace(namespace);
});

async function api(path) {
  const response = await fetch(`${server.url}/api/v1${path}`, {
    headers: { authorization: `Bearer ${server.apiToken}` },
  });
  expect(response.status).toBe(200);
  return response.json();
}

const web = () => ({ namespace, group: 'apps', kind: 'Deployment', name: 'web' });

test('the Deployment is healthy before the rollout', () => {
  expect(before).toMatchObject({ status: 'healthy', findings: [] });
});

test("the first report on Prometheus's alert names the Deployment and its failing probe", () => {
  const { report } = delivered;
  expect(report.status).toBe('concluded');
  expect(report.findings).toMatchObject([{ cause: 'liveness-probe-failing', object: web() }]);
  const cited = report.evidence.filter(({ id }) => report.findings[0].evidence.includes(id));
  expect(cited.map(({ excerpt }) => excerpt).join('\n')).toMatch(/Liveness probe failed.*404/);
});

test('it names the field that changed, with its old and new value', () => {
  expect(delivered.report.findings[0].change).toMatchObject({
    object: web(),
    via: 'rollout',
    revision: '2',
    author: expect.stringContaining('kubectl'),
    fields: [{ path: expect.stringMatching(/livenessProbe\.httpGet\.path$/), from: '/index.html', to: '/healthz' }],
  });
});

test('Lookout computes the fingerprint that Alertmanager sent', () => {
  const [alert] = delivered.report.alerts;
  expect(fingerprintOf(alert.labels)).toBe(alert.fingerprint);
});

test('the incidents API has the incident and its report', async () => {
  const { id } = delivered.incident;
  expect((await api('/incidents')).items.map((incident) => incident.id)).toContain(id);
  expect(await api(`/incidents/${id}`)).toMatchObject({
    id,
    state: 'open',
    report: { findings: [{ cause: 'liveness-probe-failing', object: web() }] },
  });
});

test("the server's log holds neither token", () => {
  expect(server.log()).not.toContain(server.webhookToken);
  expect(server.log()).not.toContain(server.apiToken);
});
