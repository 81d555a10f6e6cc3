// lane: side
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { mcpSection } from '../../src/cli/config/sections/mcp.ts';
import { checkMcp, listedWriters } from '../../src/sources/mcp/check.ts';
import { openMcp } from '../../src/sources/mcp/open.ts';
import { pythonTool } from './testing/tools.ts';

const { signal } = new AbortController();
const token = ['grafana', 'viewer', 'token'].join('-');
const source = { id: 1, uid: 'prom', name: 'Prometheus', type: 'prometheus' };
const query = { datasourceUid: 'prom', expr: 'up{job="api"}', endTime: 'now', queryType: 'instant' };
const asked = [];

const grafana = createServer(async (request, response) => {
  const body = await text(request);
  asked.push(decodeURIComponent(`${request.url} ${body}`));
  const path = request.url.split('?')[0];
  const vector = { resultType: 'vector', result: [{ metric: { job: 'api' }, value: [1_700_000_000, '4217'] }] };
  const known = { '/api/datasources': [source], '/api/datasources/uid/prom': source };
  const answer = /\/prom\/.*api\/v1\/query$/.test(path) ? { status: 'success', data: vector } : known[path];
  const status = request.headers.authorization !== `Bearer ${token}` ? 401 : answer ? 200 : 404;
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify(status === 200 ? answer : { message: 'no' }));
});

let program = '';
let env = {};

beforeAll(async () => {
  program = join(await pythonTool(['mcp-grafana==2.1.1']), 'mcp-grafana');
  await once(grafana.listen(0, '127.0.0.1'), 'listening');
  env = {
    GRAFANA_URL: `http://127.0.0.1:${grafana.address().port}`,
    GRAFANA_SERVICE_ACCOUNT_TOKEN: token,
    GRAFANA_USAGE_STATS: 'disabled',
  };
}, 180_000);
afterAll(() => void grafana.close().closeAllConnections());

const configOf = (server) => mcpSection('.').parse([{ name: 'grafana', profile: 'grafana', ...server }]);

async function expectProfile(server) {
  const mcp = openMcp(configOf(server));
  onTestFinished(mcp.close);
  const { tools, gaps } = await mcp.tools(signal);
  expect(gaps).toEqual([]);
  expect(tools.map(({ spec }) => spec.name)).toEqual([
    'grafana__list_datasources',
    'grafana__query_prometheus',
    'grafana__list_prometheus_metric_names',
    'grafana__list_prometheus_label_values',
    'grafana__query_loki_logs',
    'grafana__list_loki_label_names',
    'grafana__list_loki_label_values',
  ]);
  const taken = tools.flatMap(({ spec }) => Object.keys(spec.parameters.properties));
  expect(taken.filter((name) => /url|host|address|endpoint|path|project/i.test(name))).toEqual([]);
  const [list, prometheus] = tools;
  expect((await list.admit({}).run(signal)).value[0].excerpt).toContain('"uid":"prom"');
  expect(await prometheus.admit(query).run(signal)).toMatchObject({
    value: [{ source: 'mcp:grafana', excerpt: expect.stringContaining('4217') }],
  });
  expect(asked.splice(0).join()).toContain('up{job="api"}');
  expect(prometheus.admit({ ...query, datasourceUid: 'a/b' }).admitted).toBe(false);
  expect(prometheus.admit({ ...query, stepSeconds: 'often' }).reason).toContain('stepSeconds must be');
  expect((await prometheus.admit({ ...query, datasourceUid: 'gone' }).run(signal)).reason).toContain('gone');
  return prometheus;
}

test("Grafana's MCP server over stdio", () => expectProfile({ command: [program], env }));

test("Grafana's MCP server over HTTP, through a restart", async () => {
  const spare = createServer().listen(0, '127.0.0.1');
  await once(spare, 'listening');
  const address = `127.0.0.1:${spare.address().port}`;
  await once(spare.close(), 'close');
  async function start() {
    const args = ['-t', 'streamable-http', '--address', address];
    const child = spawn(program, args, { env: { ...env, MCP_GRAFANA_SERVER_TOKEN: 'caller' }, stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    await vi.waitFor(() => fetch(`http://${address}/healthz`), { timeout: 20_000 });
    return child;
  }
  const first = await start();
  const url = `http://${address}/mcp`;
  const prometheus = await expectProfile({ url, token: 'caller' });
  expect((await checkMcp(configOf({ url })[0]))[0].detail).toBe('The server answered 401; check its token.');

  first.kill('SIGKILL');
  await once(first, 'exit');
  expect((await prometheus.admit(query).run(signal)).reason).toBe('The MCP server grafana refused the connection.');
  await start();
  expect((await prometheus.admit(query).run(signal)).state).toBe('present');
});

test('doctor names the allowed tools that it lacks, and those that the investigator may not have', async () => {
  const tools = { update_dashboard: {}, create_folder: { approval: true }, search_dashbords: {} };
  const [config] = configOf({ command: [program], env, tools });
  expect((await listedWriters(config, signal)).map(({ detail }) => detail).sort()).toEqual([
    expect.stringMatching(/create_folder .* is marked by the server as one that writes/),
    expect.stringMatching(/update_dashboard .* is marked by the server as one that writes/),
  ]);
  const checks = await checkMcp(config);
  expect(checks.map(({ detail }) => detail)).toEqual([
    expect.stringMatching(/^The model is offered 9 of its \d\d tools/),
    'search_dashbords is not among its tools.',
  ]);
});
