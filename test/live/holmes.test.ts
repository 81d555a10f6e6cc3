// lane: last
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { startFakeOpenAi } from '../../src/sources/models/testing/fake-openai.ts';
import { startHolmes } from './testing/holmes.ts';
import { freePort, lookout } from './testing/lookout.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-holmes-test-'));
const password = ['s3cr3t', 'Zq81', 'xLm4'].join('');
const log = `2026-01-05T10:00:00Z ledger refused 4711 quotes\n2026-01-05T10:00:01Z dial postgres://app:${password}@db/quotes\n`;
const pod = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'ledger', namespace: 'pricing' },
  spec: { containers: [{ name: 'app' }] },
};
const documents = {
  '/api': { kind: 'APIVersions', versions: ['v1'] },
  '/apis': { kind: 'APIGroupList', groups: [] },
  '/api/v1': {
    groupVersion: 'v1',
    resources: [{ name: 'pods', singularName: 'pod', namespaced: true, kind: 'Pod', verbs: ['get'] }],
  },
  '/api/v1/namespaces/pricing/pods/ledger': pod,
};
/** Enough of an API server for `kubectl logs`, about a pod that Lookout's own recording lacks. */
const cluster = createServer((request, response) => {
  const [path] = request.url.split('?');
  if (path.endsWith('/ledger/log')) return response.end(request.url.includes('previous') ? '' : log);
  response.writeHead(documents[path] ? 200 : 404, { 'content-type': 'application/json' });
  response.end(JSON.stringify(documents[path] ?? {}));
});
const readLog = { calls: [{ name: 'fetch_pod_logs', arguments: { pod_name: 'ledger', namespace: 'pricing' } }] };
const claims = [
  { text: 'The log says "ledger refused 4711 quotes".', evidence: ['fetch_pod_logs'] },
  { text: 'The log says "disk is full" 93 times.', evidence: ['fetch_pod_logs'] },
];
// On a busy machine, the side lane installs and starts HolmesGPT slowly.
vi.setConfig({ hookTimeout: 900_000 });
let script;
let model;
let holmes;

beforeAll(async () => {
  const port = await freePort();
  cluster.listen(port, '127.0.0.1');
  model = await startFakeOpenAi((body) => script(body));
  holmes = await startHolmes({ modelUrl: model.url, clusterUrl: `http://127.0.0.1:${port}` });
  writeFileSync(
    join(folder, 'lookout.yaml'),
    stringify({ model: { provider: 'holmes', url: holmes.url, name: 'local', use: 'always' } }),
  );
  vi.stubEnv('XDG_STATE_HOME', folder);
});

afterAll(async () => {
  await holmes?.stop();
  model?.close();
  cluster.close().closeAllConnections();
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

async function investigate(replyTo) {
  script = replyTo;
  model.requests.length = 0;
  const from = ['--from', 'scenarios/crash-python-trace/recording.json.gz', '--config', join(folder, 'lookout.yaml')];
  const { stdout } = await lookout('investigate', 'deploy/quotes', '-n', 'pricing', ...from, '--format', 'json').catch(
    (ended) => {
      if (!ended.stdout) throw ended;
      return ended;
    },
  );
  return JSON.parse(stdout);
}

test('checks claims against what HolmesGPT read by itself, and hides the secret in it', async () => {
  const report = await investigate(({ messages }) =>
    messages.at(-1).role === 'tool' ? { text: { claims } } : readLog,
  );
  const seen = report.evidence.find(({ source }) => source === 'holmes');
  expect(seen.excerpt).toContain('ledger refused 4711 quotes');
  expect(report.model).toMatchObject({
    state: 'answered',
    dropped: 1,
    claims: [{ text: claims[0].text, evidence: [seen.id], verified: true }],
  });
  expect(report.cost.inputTokens).toBeGreaterThan(1000);
  expect(JSON.stringify(report)).not.toContain(password);
  expect(JSON.stringify(model.requests[0])).toContain('could not convert string to float');
  // What docs/holmes.md warns of.
  expect(JSON.stringify(model.requests[1])).toContain(password);
});

test('the hardened values leave only Kubernetes reads, and stop a model that never ends', async () => {
  const report = await investigate(({ tools }) => (tools ? readLog : { text: { claims } }));
  expect(model.requests.map(({ tools }) => tools !== undefined)).toEqual([...Array(7).fill(true), false]);
  const offered = model.requests[0].tools.map((tool) => tool.function.name).sort();
  expect(offered).toEqual(['fetch_pod_logs', 'kubernetes_count', 'kubernetes_jq_query', 'kubernetes_tabular_query']);
  expect(report.model.state).toBe('answered');
});

test('repairs prose once, and then keeps the findings of the code', async () => {
  const report = await investigate(() => 'Let me look at the pods.');
  expect(model.requests.map((body) => body.response_format?.type)).toEqual([undefined, 'json_schema']);
  expect(report).toMatchObject({ status: 'degraded', model: { state: 'failed', claims: [] } });
  expect(report.findings[0].object.name).toBe('quotes');
});
