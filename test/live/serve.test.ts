// lane: side
import { spawn } from 'node:child_process';
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { firing, resolved } from '../../src/incidents/testing/pipeline.ts';
import { incident as incidentSchema } from '../../src/server/schemas.ts';
import { startReceiver } from '../../src/sources/testing/receiver.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';

const cli = resolve('dist/cli.js');
const [webhookToken, apiToken, channelToken, channelPath] = [1, 2, 3, 4].map(() => randomUUID());
const alert = { ...firing(), labels: { alertname: 'KubePodNotReady', namespace: 'shop', pod: 'api' } };
const until = (check) => vi.waitFor(check, { timeout: 25_000, interval: 10 });

const image = 'registry.example.com/api:2';
const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": not found` };
const pod = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'api', namespace: 'shop', uid: 'u1', creationTimestamp: '2026-01-01T09:00:00Z' },
  spec: { nodeName: 'node-1', containers: [{ name: 'api', image }] },
  status: {
    phase: 'Pending',
    conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: '2026-01-01T09:30:00Z' }],
    containerStatuses: [{ name: 'api', image, ready: false, restartCount: 0, state: { waiting } }],
  },
};

function folderWith({ receiver, server, ...rest } = {}) {
  const folder = temporaryFolder();
  const notify = receiver ? [{ type: 'webhook', url: `${receiver.url}/${channelPath}`, token: channelToken }] : [];
  const config = { server: { listen: '127.0.0.1:0', webhookToken, apiToken, ...server }, notify, ...rest };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify(config));
  writeFileSync(join(folder, 'pod.json'), JSON.stringify(pod));
  return folder;
}

function launch(cwd, flags = ['--from', 'pod.json']) {
  const child = spawn(process.execPath, [cli, 'serve', '--config', 'lookout.yaml', ...flags], {
    cwd,
    env: { HOME: cwd },
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
  return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
}

async function start(folder, flags) {
  const running = launch(folder, flags);
  await until(() => expect(running.output.stderr).toContain('\n'));
  expect(running.output.stderr).toMatch(/Listening on http:\/\/127\.0\.0\.1:[1-9]/);
  const { url } = JSON.parse(running.output.stderr.split('\n')[0]);
  const call = (route, token, rest) => fetch(url + route, { headers: { authorization: `Bearer ${token}` }, ...rest });
  return {
    ...running,
    url,
    post: (...alerts) =>
      call('/webhook/alertmanager', webhookToken, { method: 'POST', body: JSON.stringify({ alerts }) }),
    get: async (route) => (await call(route, apiToken)).json(),
  };
}

it('takes an alert to a delivered root cause, leaks nothing, and stops cleanly', async () => {
  const receiver = await startReceiver((response, n) => response.writeHead(n === 1 ? 503 : 200).end());
  const folder = folderWith({ receiver });
  const { post, get, child, ended } = await start(folder);
  const password = randomUUID().replaceAll('-', 'x');
  const leaky = { ...alert, annotations: { description: `Login failed with password=${password}` } };

  expect((await post(leaky)).status).toBe(202);
  await until(() => expect(receiver.requests).toHaveLength(2));
  const [refused, taken] = receiver.requests;
  expect(taken).toMatchObject({ url: `/${channelPath}`, body: refused.body, headers: refused.headers });
  expect(taken.headers.authorization).toBe(`Bearer ${channelToken}`);
  const { event, incident, report } = taken.json;
  expect([event, incident.state, report.status]).toEqual(['report', 'open', 'concluded']);
  expect(report.findings[0].object).toMatchObject({ kind: 'Pod', namespace: 'shop', name: 'api' });
  expect(JSON.stringify(report.findings[0])).toContain(image);
  expect(await get(`/api/v1/incidents/${incident.id}`)).toEqual({ ...incident, investigations: 1, report });

  await post(resolved(leaky));
  await until(() =>
    expect(receiver.requests[2]?.json).toMatchObject({ event: 'resolved', incident: { id: incident.id } }),
  );

  child.kill('SIGTERM');
  const { code, stdout, stderr } = await ended;
  expect([code, stdout]).toEqual([0, '']);
  const lines = stderr.trim().split('\n').map(JSON.parse);
  expect(lines.at(-1)).toMatchObject({ level: 'info', msg: 'Stopped' });
  const files = readdirSync(folder).filter((name) => name.startsWith('lookout.db'));
  const stored = files.map((name) => readFileSync(join(folder, name), 'latin1')).join();
  expect(stored).toContain('Login failed');
  for (const secret of [webhookToken, apiToken, channelToken, channelPath, password, receiver.url]) {
    expect(stderr + stored + taken.body).not.toContain(secret);
  }
});

it('delivers every acknowledged alert after kill -9', async () => {
  let answering = false;
  const receiver = await startReceiver((response) => answering && response.end());
  const folder = folderWith({ receiver });
  const first = await start(folder);
  const alerts = Array.from({ length: 20 }, (_, n) => firing({ deployment: `app-${n}` }));
  expect(await (await first.post(...alerts)).json()).toEqual({ stored: 20, ignored: 0 });
  first.child.kill('SIGKILL');
  await first.ended;

  answering = true;
  receiver.requests.length = 0;
  await start(folder);
  const reported = () => receiver.requests.flatMap(({ json }) => json.incident.alerts.map((each) => each.fingerprint));
  await until(() => expect(new Set(reported())).toEqual(new Set(alerts.map(({ fingerprint }) => fingerprint))));
});

it('runs with only an HMAC secret, and answers as its OpenAPI document says', async () => {
  const { url, get } = await start(
    folderWith({ server: { webhookToken: undefined, webhookHmacSecret: webhookToken } }),
  );
  const body = JSON.stringify({ version: '1', alerts: [{ ...alert, values: { A: 1 } }] });
  const headers = { 'x-grafana-alerting-signature': createHmac('sha256', webhookToken).update(body).digest('hex') };
  expect((await fetch(`${url}/webhook/grafana`, { method: 'POST', body, headers })).status).toBe(202);
  await until(async () => expect((await get('/api/v1/incidents')).items[0]?.report?.status).toBe('concluded'));
  const [incident] = (await get('/api/v1/incidents')).items;
  expect(incidentSchema.parse(incident)).toEqual(incident);
  const document = await get('/openapi.json');
  const onceResolved = ['recovery'];
  expect(Object.keys(document.components.schemas.Incident.properties).sort()).toEqual(
    [...Object.keys(incident), ...onceResolved].sort(),
  );
});

it('stays up when the cluster cannot be reached, and says so in the report', async () => {
  const receiver = await startReceiver();
  const apiServer = await startReceiver((response) => response.destroy());
  const folder = folderWith({ receiver });
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'prod',
    clusters: [{ name: 'prod', cluster: { server: apiServer.url.replace('http:', 'https:') } }],
    users: [{ name: 'prod', user: { token: randomUUID() } }],
    contexts: [{ name: 'prod', context: { cluster: 'prod', user: 'prod' } }],
  };
  writeFileSync(join(folder, 'kubeconfig'), JSON.stringify(kubeconfig));
  const { post, get } = await start(folder, ['--kubeconfig', 'kubeconfig']);
  await post(alert);
  await until(() => expect(receiver.requests).toHaveLength(1));
  const { report } = receiver.requests[0].json;
  expect([report.status, report.gaps[0].source]).toEqual(['degraded', 'kubernetes']);
  expect(await get('/readyz')).toEqual({ status: 'ok' });
});

it('refuses to start, in one line, without a token, a free port or a database', async () => {
  const { port } = await startReceiver();
  const cases = [
    [{ server: { webhookToken: undefined } }, 'server.webhookToken is not set'],
    [{ server: { listen: `127.0.0.1:${port}` } }, `Cannot listen on 127.0.0.1:${port}: the port is in use.`],
    [{ storage: { url: 'sqlite:missing/lookout.db' } }, 'lookout.db: its directory does not exist.'],
  ];
  const results = await Promise.all(cases.map(([config]) => launch(folderWith(config)).ended));
  for (const [index, { code, stderr }] of results.entries()) {
    expect([code, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(cases[index][1])]]);
  }
});
