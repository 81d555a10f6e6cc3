import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ago, app, crashing, deployment, event, log, NOW, object } from '../src/diagnose/testing/cluster.ts';
import { present } from '../src/domain/reads.ts';
import { builtInEngine } from '../src/engines/built-in.ts';
import { answering, calling, scriptedModel } from '../src/engines/testing/scripted.ts';
import { Gate } from '../src/evidence/gate.ts';
import { consult } from '../src/incidents/consult.ts';
import { investigateThrough } from '../src/incidents/investigate.ts';
import { sourceOf } from '../src/sources/files/objects.ts';
import { createRepository } from '../src/sources/git/testing/repository.ts';
import { openServices } from '../src/sources/signals.ts';

const planted = new Map();

/** Each place has its own secret, so that finding one never helps to hide another. */
function secret(place) {
  planted.set(place, `K7${createHash('sha256').update(place).digest('base64url').replace(/[-_]/g, 'x').slice(0, 18)}`);
  return planted.get(place);
}

const keyLine = (place) => secret(place).repeat(4).slice(0, 64);
const pem = (place) => ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`).join(`\n${keyLine(place)}\n`);

function cluster() {
  const spec = (revision) =>
    app({
      env: [{ name: 'DB_PASSWORD', value: secret(`env ${revision}`) }],
      args: ['--token', secret(`args ${revision}`)],
    });
  const objects = [
    object('Namespace', 'shop'),
    ...deployment('api', { spec: spec(1), age: 9000 }, { spec: spec(2), pods: [{ app: crashing(1) }] }),
    object('ConfigMap', 'settings', {
      metadata: { annotations: { 'example.com/api-key': secret('annotation') } },
      data: { 'app.ini': `pool=7\npassword=${secret('ConfigMap file')}\n`, token: secret('ConfigMap key') },
    }),
    event('Pod/api-r2-0', 'Failed', `cannot reach postgres://app:${secret('event')}@db/shop`),
  ];
  const lines = [`trying ${secret('log')}`, `ERROR login password=${secret('log')}`, ...pem('log key').split('\n')];
  return sourceOf(objects, {
    name: 'test',
    logs: [log('api-r2-0', lines), log('api-r2-0', lines, true)],
    complete: true,
    now: NOW,
  });
}

function repository(folder) {
  const filler = Array.from({ length: 9 }, (_, at) => `  n${at}: dg==\n`).join('');
  const files = (revision) => ({
    '.env': `ANYTHING=${secret(`.env ${revision}`)}\n`,
    'db.yaml': `apiVersion: v1\ndata:\n${filler}  plain: ${secret(`Secret ${revision}`)}\n${filler}kind: Secret\n`,
    'values.yaml': `replicas: ${revision}\nenv:\n  - name: API_TOKEN\n    value: ${secret(`Git env ${revision}`)}\n`,
    'kustomization.yaml': `secretGenerator:\n- name: db\n  literals:\n  - plain=${secret(`literal ${revision}`)}\nnamespace: shop\n`,
    'notes.txt': pem(`Git key ${revision}`),
  });
  const { commit } = createRepository(folder);
  commit('Start', files(1));
  commit(`Rotate to password=${secret('commit subject')}`, files(2));
}

async function services() {
  const metric = { __name__: 'db_up', dsn: `mysql://app:${secret('metric')}@db/shop`, api_key: secret('metric label') };
  const stream = (pod, lines, start) => ({
    stream: { pod },
    values: lines.map((line, at) => [`${NOW - 900 + start + 2 * at}000000`, line]),
  });
  const result = [
    stream('a', pem('Loki key').split('\n'), 0),
    stream('b', ['from loki', `token=${secret('Loki')}`], 1),
  ];
  const server = createServer(({ url }, response) => {
    if (url === '/health') return response.writeHead(503).end(`db down, password=${secret('health check')}`);
    const vector = {
      resultType: 'vector',
      result: url.includes('db_up') ? [{ metric, value: [NOW / 1000, '0'] }] : [],
    };
    response.end(
      JSON.stringify({ status: 'success', data: url.startsWith('/loki') ? { resultType: 'streams', result } : vector }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const service = { url: `http://127.0.0.1:${server.address().port}`, timeout: 10_000 };
  return {
    prometheus: service,
    loki: service,
    healthChecks: [{ ...service, name: 'shop', url: `${service.url}/health` }],
  };
}

const outside = {
  spec: { name: 'wiki', description: 'Reads the wiki.', parameters: { type: 'object' } },
  admit: () => ({
    admitted: true,
    needsApproval: false,
    run: async () =>
      present([
        {
          source: 'wiki',
          query: 'wiki',
          excerpt: JSON.stringify({ page: 'runbook', password: secret('outside tool') }),
        },
      ]),
  }),
};

/** Each call, and something harmless beside the secrets that must reach the model. */
const calls = [
  ['diagnose', { kind: 'deploy', name: 'api' }, 'Deployment shop/api'],
  ['get', { kind: 'deploy', name: 'api' }, 'name: DB_PASSWORD'],
  ['get', { kind: 'cm', name: 'settings' }, 'pool=7'],
  ['get', { kind: 'events' }, '@db/shop'],
  ['events', {}, '@db/shop'],
  ['logs', { name: 'api' }, 'ERROR login'],
  ['logs', { name: 'api', search: 'trying', previous: true }, 'trying [redacted-'],
  ['changes', {}, 'env[DB_PASSWORD]'],
  ['promql', { query: 'db_up' }, 'mysql://app:'],
  ['logql', { query: '{namespace="shop"}' }, 'from loki'],
  ['health_checks', {}, 'db down'],
  ['git', { action: 'search', text: 'K7' }, 'No line'],
  ['git', { action: 'log' }, 'Rotate to'],
  ['git', { action: 'diff' }, '+replicas: 2'],
  ['git', { action: 'file', path: '.env' }, '.env is not shown'],
  ['git', { action: 'file', path: 'kustomization.yaml' }, 'plain=[withheld]\nnamespace: shop'],
  ['wiki', {}, 'runbook'],
  ['page', { id: 'e1' }, 'e1'],
];

test('no planted secret is in any request to a model that calls every tool', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lookout-secrets-'));
  vi.stubEnv('XDG_CACHE_HOME', join(folder, 'cache'));
  repository(join(folder, 'origin'));
  const repositories = [{ name: 'platform', url: join(folder, 'origin'), timeout: 20_000 }];
  const opened = openServices({ ...(await services()), repositories });
  onTestFinished(() => {
    opened.close();
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true, force: true });
  });
  const gate = new Gate({ cluster: { ...cluster(), ...opened } });
  const alert = {
    fingerprint: 'a',
    status: 'firing',
    startsAt: ago(60),
    labels: { alertname: 'ApiDown', namespace: 'shop', deployment: 'api', token: secret('alert label') },
    annotations: { description: `GET https://api/x?access_token=${secret('alert annotation')} fails` },
  };
  const request = { targets: [], alerts: [alert] };
  const model = scriptedModel([
    ...calls.map(([name, input]) => calling(name, input)),
    answering({ claims: [{ text: 'The container exits.', evidence: ['e1'] }] }),
  ]);
  const budget = {
    contextTokens: 200_000,
    outputTokens: 1024,
    steps: 30,
    toolCalls: 30,
    tokens: 1e7,
    concurrency: 1,
    tokensPerMinute: 1e7,
  };
  const engine = builtInEngine({ model, name: 'scripted', budget });
  const { report, trajectory } = await consult(
    { engine, use: 'always', deadlineMs: 20_000, outsideTools: async () => ({ tools: [outside], gaps: [] }) },
    gate,
    {
      report: await investigateThrough(gate, request),
      request,
      question: `Why does password=${secret('question')} fail?`,
    },
  );

  expect(new Set(model.requests[0].tools.map(({ name }) => name))).toEqual(new Set(calls.map(([name]) => name)));
  const results = model.requests.at(-1).messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ text }) => text)).toEqual(calls.map(([, , harmless]) => expect.stringContaining(harmless)));
  const sent = JSON.stringify([model.requests, trajectory, report]);
  expect([...planted].filter(([, value]) => sent.includes(value.slice(0, 10))).map(([place]) => place)).toEqual([]);
  expect(planted.size).toBe(30);
});
