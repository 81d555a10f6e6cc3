import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, it, onTestFinished } from 'vitest';
import { incidentsOfServer } from '../cli/mcp-incidents.ts';
import { investigate } from '../incidents/investigate.ts';
import { firing } from '../incidents/testing/pipeline.ts';
import { openFiles } from '../sources/files/open.ts';
import { details, longestResult, overview } from './mcp-results.ts';
import { bearer, testServer, until } from './testing/server.ts';

const recording = resolve('scenarios/liveness-path-changed/recording.json.gz');

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content } = await client.callTool({ name, arguments: input });
    return `${isError ? 'ERROR ' : ''}${content[0].text}`;
  }
  return { client, call, errors };
}

it('serves the official client over stdio, and leaves no file behind', async () => {
  const home = mkdtempSync(join(tmpdir(), 'lookout-mcp-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const args = [resolve('dist/cli.js'), 'mcp', '--from', recording];
  const { client, call, errors } = await connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: home, env: { HOME: home } }),
  );
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => annotations.readOnlyHint && name)).toEqual([
    'investigate',
    'sweep',
    'changes',
    'incidents',
  ]);
  const api = { object: 'deploy/api', namespace: 'shop' };
  expect(await call('investigate', api)).toMatch(/liveness[\s\S]*`\/healthz` -> `\/health`[\s\S]*## Evidence/i);
  expect(await call('sweep')).toMatch(/^- critical, Deployment\/api in shop: .*\(liveness-probe-failing\)$/m);
  expect(await call('changes', api)).toMatch(/livenessProbe\.httpGet\.path.*\/healthz.*\/health/);
  expect(await call('investigate', { object: 'api' })).toBe('ERROR Write object as KIND/NAME, such as deploy/api.');
  expect(await call('investigate', { ...api, object: 'deploy/apj' })).toMatch(/^ERROR .*apj/);
  expect(await call('sweep', { namspace: 'shop' })).toMatch(/^ERROR [\s\S]*namspace/);
  expect(await call('incidents')).toMatch(/^ERROR Incidents are kept by lookout serve.*\/mcp/);
  expect({ errors, files: readdirSync(home) }).toEqual({ errors: [], files: [] });
});

it('serves the official client over HTTP, to readers only and without a session', async () => {
  const { cluster } = await openFiles([recording]);
  const users = [
    { token: () => 'reader', can: ['read'] },
    { token: () => 'other', can: ['approve'] },
  ];
  const { url, post, incidents } = await testServer({
    clusters: [cluster],
    investigate,
    access: { apiToken: () => 'api', users },
  });
  const status = async (token, init = {}) =>
    (await fetch(`${url}/mcp`, { method: 'POST', ...init, headers: { ...bearer(token), ...init.headers } })).status;
  const large = { body: JSON.stringify('x'.repeat(70_000)), headers: { 'content-type': 'application/json' } };
  expect(
    await Promise.all([status('hook'), status('other'), status('api', { method: 'GET' }), status('api', large)]),
  ).toEqual([401, 403, 405, 400]);

  const requestInit = { headers: bearer('reader') };
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit });
  const { call } = await connect(transport);
  expect(transport.sessionId).toBeUndefined();
  expect(await call('sweep', { namespace: 'shop' })).toContain('liveness-probe-failing');
  expect(await call('sweep', { cluster: 'nope' })).toBe('ERROR Leave cluster out: Lookout reads only one.');
  expect(await call('incidents')).toBe('There are no such incidents.');

  await post(JSON.stringify({ alerts: [firing()] }));
  await until(async () => expect((await incidents())[0].report).toBeTruthy());
  const [{ id }] = await incidents();
  expect(await call('incidents', { state: 'open' })).toContain(`- ${id}, open`);
  expect(await call('incidents', { id })).toContain('`/healthz` -> `/health`');
  expect(await call('incidents', { id: '0'.repeat(24) })).toMatch(/^ERROR There is no such incident/);

  const listen = { host: '0.0.0.0', port: Number(new URL(url).port) };
  const beside = (token) =>
    incidentsOfServer({ server: { listen, apiToken: () => token }, deadlines: { source: 5000 } });
  expect((await beside('api').list({ limit: 5, state: 'open' })).items).toMatchObject([{ id }]);
  expect(await beside('api').get(id)).toMatchObject({ id });
  await expect(beside('wrong').get(id)).rejects.toThrow('answered 401');
});

it('keeps a huge report within the limit, with its gaps', async () => {
  const { cluster, request } = await openFiles([recording]);
  const { report } = await investigate(request, { cluster });
  const huge = {
    ...report,
    findings: Array(900).fill(report.findings[0]),
    gaps: [{ source: 'kubernetes', reason: 'Events are forbidden.' }],
  };
  for (const text of [details(huge), overview(huge)]) {
    expect(text.length).toBeLessThanOrEqual(longestResult);
    expect(text).toContain('Events are forbidden.');
    expect(text).toMatch(/Left out: 89\d findings|and \d+ more/);
  }
});
