import { afterAll, beforeAll, expect, test } from 'vitest';
import { apply, createNamespace, deleteNamespace, kubectl, until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';

let namespace;
let server;

const passwords = ['first', 'second'].map((word) => `${word}-${process.pid}-kumquat`);
const labels = { app: 'api' };
const script =
  '[ "$STORE_URL" != "$(echo "$STORE_URL" | tr -d " ")" ] && echo "FATAL invalid STORE_URL" && exit 1; sleep 3600';
const container = {
  name: 'api',
  image: 'busybox:1.36',
  command: ['sh', '-c', script],
  envFrom: [{ configMapRef: { name: 'api' } }],
};
const url = (password, database) => ({ STORE_URL: `postgres://app:${password}@store/${database}` });
const patch = (name, body) => kubectl(namespace, 'patch', name, '-p', JSON.stringify(body));

beforeAll(async () => {
  server = await startServer();
  namespace = await createNamespace('journal');
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: 1, containers: [container] } };
  await apply(
    namespace,
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'api' }, data: url(passwords[0], 'shop') },
    { apiVersion: 'v1', kind: 'Service', metadata: { name: 'api' }, spec: { selector: labels, ports: [{ port: 80 }] } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'api' },
      spec: { selector: { matchLabels: labels }, template },
    },
  );
  await kubectl(namespace, 'rollout', 'status', 'deploy/api', '--timeout=120s');
});

afterAll(async () => {
  await server?.stop();
  await deleteNamespace(namespace);
});

async function reportOn(alertname, subject) {
  const alert = { status: 'firing', labels: { alertname, namespace, ...subject }, startsAt: new Date().toISOString() };
  const response = await fetch(`${server.url}/webhook/alertmanager`, {
    method: 'POST',
    headers: { authorization: `Bearer ${server.webhookToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ version: '4', status: 'firing', alerts: [alert] }),
  });
  expect(response.ok).toBe(true);
  return (await server.delivery(({ report }) => report?.alerts.some((a) => a.labels.alertname === alertname))).report;
}

test("an edited Service's report has the old selector", async () => {
  await patch('service/api', { spec: { selector: { app: 'apl' } } });
  await until(
    'empty endpoints',
    async () => !(await kubectl(namespace, 'get', 'endpointslices', '-o', 'yaml')).includes('addresses'),
  );
  expect((await reportOn('ServiceDown', { service: 'api' })).findings[0].change).toMatchObject({
    author: 'kubectl-patch',
    fields: [{ path: 'spec.selector.app', from: 'api', to: 'apl' }],
  });
});

test("an edited ConfigMap's report has its diff, and neither password", async () => {
  await patch('configmap/api', { data: url(passwords[1], 'my shop') });
  await kubectl(namespace, 'delete', 'pods', '--all');
  await until('a crash loop', async () =>
    /restartCount: [2-9]/.test(await kubectl(namespace, 'get', 'pods', '-o', 'yaml')),
  );
  const report = await reportOn('KubeDeploymentReplicasMismatch', { deployment: 'api' });
  const { change } = report.findings.find(({ cause }) => cause === 'configmap-content-wrong');
  const [{ from, to }] = change.fields;
  expect([from, to]).toEqual([expect.stringMatching(/]@store\/shop$/), expect.stringMatching(/]@store\/my shop$/)]);
  expect(from.split('@')[0]).not.toBe(to.split('@')[0]);
  expect(JSON.stringify(report) + server.log()).not.toContain('kumquat');
});
