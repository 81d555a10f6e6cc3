// lane: side
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startReceiver } from '../../src/sources/testing/receiver.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';

const until = (check) => vi.waitFor(check, { timeout: 25_000, interval: 20 });
const planted = [];
const plant = () => planted[planted.push(randomUUID()) - 1];
const [webhookToken, collectorToken] = [plant(), plant()];
const jsonLines = (text) => text.trim().split('\n').map(JSON.parse);

/** Answers everything with one body, under a URL and a token that are both secret. */
async function service(body) {
  const receiver = await startReceiver((response) => response.end(JSON.stringify(body)));
  return { ...receiver, config: { url: `${receiver.url}/${plant()}?key=${plant()}`, token: plant() } };
}

async function emptyCluster(folder, name) {
  const api = await startReceiver((response, n) => {
    const { url } = api.requests[n - 1];
    if (url.includes('watch=true')) return response.flushHeaders();
    if (!url.includes('limit=')) return response.writeHead(404).end('{}');
    response.end(JSON.stringify({ metadata: { resourceVersion: '1' }, items: [] }));
  });
  const kubeconfig = {
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: api.url } }],
    users: [{ name, user: { token: plant() } }],
  };
  writeFileSync(join(folder, name), JSON.stringify(kubeconfig));
  return { ...api, config: { name, kubeconfig: name } };
}

async function start(folder, config) {
  const server = { listen: '127.0.0.1:0', webhookToken };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify({ server, ...config }));
  const child = spawn(process.execPath, [resolve('dist/cli.js'), 'serve'], { cwd: folder, env: { HOME: folder } });
  onTestFinished(() => child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  await until(() => expect(log).toContain('Listening on'));
  const { url } = JSON.parse(log.split('\n')[0]);
  return {
    child,
    log: () => log,
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
    stop: () => Promise.all([once(child, 'close'), child.kill()]).then(([[code]]) => code),
    post: (...labelSets) =>
      fetch(`${url}/webhook/alertmanager`, {
        method: 'POST',
        headers: { authorization: `Bearer ${webhookToken}` },
        body: JSON.stringify({ alerts: labelSets.map((labels) => ({ labels })) }),
      }),
  };
}

const alertIn = (cluster) => ({ alertname: 'Down', cluster, namespace: 'shop', deployment: 'api' });

it('audits and traces its outside calls, keeps two clusters apart, and shows no secret', async () => {
  const folder = temporaryFolder();
  const [east, west] = [await emptyCluster(folder, 'east'), await emptyCluster(folder, 'west')];
  const prometheus = await service({ status: 'success', data: { resultType: 'vector', result: [], groups: [] } });
  const [other, hook, collector] = [await service([]), await service({}), await service({})];
  const around = { loki: other.config, grafana: other.config, alertmanager: other.config };
  const server = await start(folder, {
    clusters: [
      { ...east.config, ...around, prometheus: prometheus.config, healthChecks: [{ name: 'db', ...other.config }] },
      west.config,
    ],
    notify: [{ type: 'webhook', ...hook.config }],
    telemetry: { auditLog: 'audit.jsonl', otlp: { url: collector.url, token: collectorToken } },
  });
  const audit = join(folder, 'audit.jsonl');
  await until(() => expect(readFileSync(audit, 'utf8')).toContain('grafana'));
  renameSync(audit, `${audit}.1`);
  server.child.kill('SIGHUP');
  expect((await server.post(alertIn('east'), alertIn('west'))).status).toBe(202);
  await until(() => expect(hook.requests).toHaveLength(2));
  const metrics = await server.metrics();
  expect(await server.stop()).toBe(0);

  const audited = readFileSync(`${audit}.1`, 'utf8') + readFileSync(audit, 'utf8');
  const calls = jsonLines(audited);
  const pathsOf = (cluster) =>
    calls.filter((call) => call.cluster === cluster && call.source === 'kubernetes').map(({ path }) => path);
  expect(pathsOf('east').sort()).toEqual(east.requests.map(({ url }) => url).sort());
  expect(pathsOf('west').sort()).toEqual(west.requests.map(({ url }) => url).sort());
  for (const cluster of ['east', 'west']) {
    expect(pathsOf(cluster).join('\n')).toMatch(/namespaces\/shop\/deployments.*watch=true/s);
  }
  expect(calls.map(({ source }) => source)).toEqual(
    expect.arrayContaining(['kubernetes', 'prometheus', 'loki', 'grafana', 'health-checks', 'notifications']),
  );
  expect(jsonLines(readFileSync(audit, 'utf8'))).toContainEqual(
    expect.objectContaining({ channel: 'webhook-1', method: 'POST', path: '', status: 200 }),
  );
  expect(metrics).toContain('lookout_source_up{cluster="east",source="prometheus"} 1');
  expect(metrics).not.toContain('cluster="west",source="prometheus"');

  expect(collector.requests[0]).toMatchObject({
    url: '/v1/traces',
    headers: { authorization: `Bearer ${collectorToken}` },
  });
  const spans = collector.requests.flatMap(({ json }) => json.resourceSpans[0].scopeSpans[0].spans);
  const attribute = (span, name) => span.attributes.find(({ key }) => key === name).value.stringValue;
  for (const { report } of hook.requests.map(({ json }) => json)) {
    const [investigation, delivery] = ['investigation', 'delivery'].map((name) =>
      spans.find((span) => span.name === name && attribute(span, 'lookout.report.id') === report.id),
    );
    const children = spans.filter(({ parentSpanId }) => parentSpanId === investigation.spanId);
    expect(children).toHaveLength(report.cost.apiCalls);
    expect(children.map(({ name }) => name)).toContain('GET kubernetes');
    expect(attribute(delivery, 'lookout.outcome')).toBe('sent');
  }

  const shown = [server.log(), audited, metrics, ...collector.requests.map(({ body }) => body)].join('\n');
  expect([...planted, hook.url].filter((secret) => shown.includes(secret))).toEqual([]);
});

it('goes on working when its log is closed and its collector refuses', async () => {
  const folder = temporaryFolder();
  const [cluster, hook] = [await emptyCluster(folder, 'east'), await service({})];
  const collector = await startReceiver((response) => response.writeHead(400).end());
  const server = await start(folder, {
    clusters: [cluster.config],
    notify: [{ type: 'webhook', ...hook.config }],
    telemetry: { otlp: { url: collector.url } },
  });
  server.child.stderr.destroy();
  await server.post(alertIn('east'));
  await until(() => expect(hook.requests).toHaveLength(1));
  await until(async () => expect(await server.metrics()).toMatch(/lookout_telemetry_lost_total{output="log"} [1-9]/));
  await until(async () =>
    expect(await server.metrics()).toMatch(/lookout_telemetry_lost_total{output="traces"} [1-9]/),
  );
  expect(await server.stop()).toBe(0);
});
