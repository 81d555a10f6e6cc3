import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { absent, present } from '../domain/reads.ts';
import { builtInEngine } from '../engines/built-in.ts';
import { answering, calling, scriptedModel } from '../engines/testing/scripted.ts';
import { prod } from '../incidents/testing/model.ts';
import { temporaryFolder, temporaryStore } from '../store/testing/temporary.ts';
import { createTelemetry } from './telemetry.ts';
import { openOutputs } from './telemetry-outputs.ts';
import { bearer, testServer, until } from './testing/server.ts';

const none = async () => present([]);
const empty = { ...prod, list: none, kinds: none, get: async () => absent };
const users = [
  { name: 'ops', token: () => 'ops', can: ['read', 'approve'] },
  { name: 'twin', token: () => 'api', can: ['approve'] },
];

async function serving(options = {}) {
  const server = await testServer({ access: { apiToken: () => 'api', users }, clusters: [empty], ...options });
  async function send(route, body, token = 'api') {
    const request = { method: 'POST', headers: bearer(token), body: body.trim ? body : JSON.stringify(body) };
    const response = await fetch(`${server.url}/api/v1/${route}`, request);
    return { status: response.status, ...(await response.json()) };
  }
  const reaches = (id, state) =>
    until(async () => {
      const run = await server.get(`/api/v1/runs/${id}`);
      expect(run.state).toBe(state);
      return run;
    });
  return { ...server, send, reaches };
}

it("answers with code's report when there is no model, and stores no secret from the question", async () => {
  const { send, reaches, get } = await serving();
  const secret = `ghp_${'aB3d'.repeat(9)}`;
  const { id, ...accepted } = await send('ask', `\ufeff{"question": "Is ${secret} why it fails?"}`);
  expect(accepted).toMatchObject({ status: 202, state: 'queued', cluster: 'prod', report: null });
  const run = await reaches(id, 'done');
  expect(run).toMatchObject({ outcome: 'answered', report: { final: true }, trajectory: null });
  expect(JSON.stringify([accepted, run])).not.toContain(secret);
  expect(await get('/api/v1/runs?state=done')).toMatchObject({ items: [{ id }], next: null });
  expect((await get('/api/v1/runs?state=waiting')).items).toEqual([]);
});

it('refuses what it cannot take, in one line', async () => {
  const { send, get } = await serving();
  const question = 'Why?';
  const refusals = [
    [401, 'bearer token', send('ask', { question }, 'hook')],
    [403, '"ask"', send('ask', { question }, 'ops')],
    [400, 'JSON', send('ask', 'why')],
    [400, '1 to 2000', send('ask', { question: ' ' })],
    [400, '1 to 2000', send('ask', { question: 'x'.repeat(2001) })],
    [400, 'no other keys', send('ask', { question, namspace: 'shop' })],
    [400, 'namespace must', send('ask', { question, namespace: 'a/b' })],
    [400, 'clusters: prod', send('ask', { question, cluster: 'dev' })],
    [404, 'no such incident', send('ask', { question, incident: 'a'.repeat(24) })],
    [400, 'true or false', send('runs/x/approval', { call: 'c', approve: 'false' }, 'ops')],
    [404, 'no such run', send('runs/x/approval', { call: 'c', approve: true }, 'ops')],
    [400, 'state must', get('/api/v1/runs?state=open')],
  ];
  for (const [status, words, answer] of refusals) {
    expect(await answer).toEqual({ status, error: expect.stringContaining(words) });
  }
});

it("makes a call only after a named user's approval, and audits and counts it", async () => {
  let made = 0;
  const run = async () => present([{ source: 'mcp', query: 'probe', excerpt: `Call ${++made}` }]);
  const probe = {
    spec: { name: 'probe', description: 'Probes.', parameters: { type: 'object' } },
    admit: () => ({ admitted: true, needsApproval: true, run }),
  };
  const limits = { steps: 8, toolCalls: 8, tokens: 99_000, concurrency: 1, tokensPerMinute: 99_000 };
  const model = scriptedModel([calling('probe'), answering({ claims: [{ text: 'It works.', evidence: ['e1'] }] })]);
  const engine = builtInEngine({
    model,
    name: 'tiny',
    budget: { ...limits, contextTokens: 32_768, outputTokens: 512 },
  });
  const consultant = {
    engine,
    use: 'auto',
    deadlineMs: 9000,
    outsideTools: async () => ({ tools: [probe], gaps: [] }),
  };
  const auditLog = join(temporaryFolder(), 'audit');
  const outputs = await openOutputs({ auditLog });
  outputs.log.level = 'silent';
  const { store } = await temporaryStore();
  const telemetry = createTelemetry(outputs, store, []);
  const { send, reaches, metrics } = await serving({ store, telemetry, model: { consultant, concurrency: 1 } });

  const { id } = await send('ask', { question: 'Does it work?' });
  const { waitingFor, report } = await reaches(id, 'waiting');
  expect(report).toMatchObject({ final: false, model: { waitingFor: { call: waitingFor.call } } });
  expect(await metrics()).toEqual(expect.arrayContaining(['lookout_runs_waiting 1', 'lookout_runs_running 0']));
  const approve = async (token) =>
    (await send(`runs/${id}/approval`, { call: waitingFor.call, approve: true }, token)).status;
  expect([await approve('api'), made, await approve('ops'), await approve('ops')]).toEqual([403, 0, 200, 409]);
  expect(await reaches(id, 'done')).toMatchObject({ outcome: 'answered', report: { final: true } });
  expect(made).toBe(1);
  expect(await metrics()).toEqual(
    expect.arrayContaining([
      'lookout_runs_total{outcome="answered"} 1',
      'lookout_model_calls_total{finish="tool-calls"} 1',
      'lookout_model_calls_total{finish="stop"} 1',
    ]),
  );
  await outputs.close();
  expect(JSON.parse(readFileSync(auditLog, 'utf8'))).toMatchObject({
    run: id,
    tool: 'probe',
    by: 'ops',
    approved: true,
  });
});
