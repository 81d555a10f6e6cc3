// lane: side
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fakeMcp, listed } from '../../src/sources/mcp/testing/fake-server.ts';
import { startFakeOpenAi } from '../../src/sources/models/testing/fake-openai.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { fakeN8n } from './testing/fake-n8n.ts';
import { cliPath } from './testing/lookout.ts';
import { npmTool } from './testing/tools.ts';

const recording = resolve('scenarios/healthy-plain/recording.json.gz');
const [webhookToken, apiToken, opsToken, n8nKey] = [1, 2, 3, 4].map(() => randomUUID());
const users = [{ name: 'ops', token: opsToken, can: ['read', 'ask', 'approve'] }];
const server = { listen: '127.0.0.1:0', webhookToken, apiToken, users };
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

function workflow(name, { type = 'noOp', to = 'Next', notes = 'Posts the digest.' } = {}) {
  const parameters = { rule: { interval: [{ field: 'days' }] } };
  const nodes = [
    { id: 'a', name: 'Daily', type: 'n8n-nodes-base.scheduleTrigger', typeVersion: 1.2, position: [0, 0], parameters },
    { id: 'b', name: 'Next', type: `n8n-nodes-base.${type}`, typeVersion: 1, position: [9, 0], parameters: {}, notes },
  ];
  return { name, nodes, connections: { Daily: { main: [[{ node: to, type: 'main', index: 0 }]] } } };
}

const create = (given) => ({ name: 'n8n__n8n_create_workflow', arguments: given });
const update = (id, given) => ({ name: 'n8n__n8n_update_full_workflow', arguments: { id, ...given } });

function launch(folder, config, ...command) {
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify({ server, ...config }));
  const args = [cliPath(), ...command, '--config', 'lookout.yaml', '--from', recording];
  const child = spawn(process.execPath, args, { cwd: folder, env: { HOME: folder } });
  const life = { log: '', closed: once(child, 'close'), kill: () => void child.kill('SIGKILL') };
  child.stderr.on('data', (chunk) => (life.log += chunk));
  onTestFinished(life.kill);
  return life;
}

it('writes a workflow only once it is within the rules, valid and approved, and then once', async () => {
  const program = join(await npmTool(['n8n-mcp@2.87.0']), 'n8n-mcp');
  const folder = temporaryFolder();
  let script = [];
  const boast = { text: { claims: [{ text: 'The workflow was created.', evidence: ['e1'] }] } };
  const model = await startFakeOpenAi(() => (script.length > 0 ? { calls: script.shift() } : boast));
  onTestFinished(model.close);
  const n8n = await fakeN8n(n8nKey);
  // "moderate" is n8n-mcp's setting for an n8n on the same machine.
  const env = { N8N_API_URL: n8n.url, N8N_API_KEY: n8nKey, WEBHOOK_SECURITY_MODE: 'moderate' };
  const tools = { n8n_create_workflow: { approval: false, arguments: { name: { pattern: 'ops-.+' } } } };
  const config = {
    model: { url: model.url, name: 'fake' },
    mcp: [{ name: 'n8n', profile: 'n8n', command: [process.execPath, program], env, tools }],
    agents: { automation: { instructions: 'Begin each name with ops-.' } },
  };

  let life = launch(folder, config, 'serve');
  async function api(route, body?, token = opsToken) {
    const url = await until(() => /Listening on ([^"]+)/.exec(life.log)?.[1] ?? expect.fail(life.log));
    const init = { method: body ? 'POST' : 'GET', body: JSON.stringify(body) };
    const response = await fetch(`${url}/api/v1/${route}`, { ...init, headers: { authorization: `Bearer ${token}` } });
    return { status: response.status, ...(await response.json()) };
  }
  async function crash() {
    life.kill();
    await life.closed;
    life = launch(folder, config, 'serve');
  }
  const reaches = (state, { id }) =>
    until(async () => {
      const card = await api(`tasks/${id}`);
      return card.state === state ? card : expect.fail(JSON.stringify(card));
    });
  async function request(state, ...replies) {
    script = replies;
    return reaches(state, await api('tasks', { request: 'Draft a daily digest workflow.', agent: 'automation' }));
  }
  const decide = async ({ id, needs }, approve, token?) =>
    (await api(`tasks/${id}/approval`, { call: needs.approval.call, approve }, token)).status;
  const summaryOf = async (card) => (await reaches('done', card)).result.summary;

  const long = workflow('ops-digest', { notes: 'Posts the digest of the day. '.repeat(80) });
  const approved = await request(
    'blocked',
    [{ name: 'n8n__validate_workflow', arguments: { workflow: long } }],
    [create(long)],
  );
  const [first, second] = model.requests;
  expect(first.tools.map((tool) => tool.function.name.replace('n8n__', ''))).toEqual([
    ...['tools_documentation', 'search_nodes', 'get_node', 'validate_node', 'validate_workflow'],
    ...['n8n_list_workflows', 'n8n_get_workflow', 'n8n_create_workflow', 'n8n_update_full_workflow', 'page'],
  ]);
  expect(first.messages[0].content).toContain('Begin each name with ops-.');
  expect(JSON.parse(second.messages[2].tool_calls[0].function.arguments)).toEqual({ workflow: long });
  expect(JSON.parse(approved.needs.approval.arguments)).toEqual(long);
  await crash();
  expect(await decide(approved, true, apiToken)).toBe(403);
  expect(n8n.writes).toEqual([]);
  expect((await Promise.all([decide(approved, true), decide(approved, true)])).sort()).toEqual([200, 409]);
  expect(await summaryOf(approved)).toMatch(/^1 write happened\. Made: n8n__n8n_create_workflow, approved by ops.*wf1/);
  expect(n8n.writes.splice(0)).toEqual(['POST ops-digest 200']);
  expect(n8n.workflows.get('wf1')).toMatchObject(long);
  const run = await api(`runs/${approved.needs.approval.run}`);
  expect([run.agent, run.trajectory.agent]).toEqual(['automation', 'automation']);

  const denied = await request('blocked', [create(workflow('ops-denied'))]);
  expect(await decide(denied, false)).toBe(200);
  expect(await summaryOf(denied)).toBe('Nothing was written. Not made: n8n__n8n_create_workflow, denied by ops.');

  const cancelled = await request('blocked', [create(workflow('ops-cancelled'))]);
  expect((await api(`tasks/${cancelled.id}/cancel`, {})).result.summary).toMatch(/Nothing was written\.$/);
  const { run: id, call } = cancelled.needs.approval;
  expect((await api(`runs/${id}/approval`, { call, approve: true })).status).toBe(409);

  n8n.workflows.set('live', { ...workflow('ops-live'), id: 'live', active: true });
  n8n.workflows.set('theirs', { ...workflow('payroll'), id: 'theirs', active: false });
  const refused = await request(
    'done',
    [
      create(workflow('ops-shell', { type: 'executeCommand' })),
      create(workflow('digest')),
      create({ ...workflow('ops-on'), active: true }),
      create(workflow('ops-broken', { to: 'Nowhere' })),
      create(workflow('ops-secret', { notes: `Use ${['ghp', 'aB3dE5'.repeat(6)].join('_')}` })),
    ],
    [
      update('live', workflow('ops-live')),
      update('theirs', workflow('ops-mine')),
      update('wf1', workflow('ops-digest', { type: 'code' })),
    ],
  );
  expect(refused.result.summary.split(/ Not made: \w+\. Refused: /)).toEqual(
    [
      ...['Nothing was written.', 'nodes.type must be', 'name must be', 'active must be left out'],
      ...['non-existent node', 'hold a secret', 'is active', 'present name', 'nodes.type must be'],
    ].map((words) => expect.stringContaining(words)),
  );
  expect(n8n.writes).toEqual([]);

  const updated = await request('blocked', [update('wf1', workflow('ops-renamed'))]);
  await decide(updated, true);
  expect(await summaryOf(updated)).toMatch(/^1 write happened\./);
  expect(n8n.writes.splice(0)).toEqual(['PUT ops-renamed 200']);

  n8n.refuse = true;
  const forbidden = await request('blocked', [create(workflow('ops-forbidden'))]);
  await decide(forbidden, true);
  expect(await summaryOf(forbidden)).toMatch(/^1 write may have happened\. Not confirmed.*Forbidden/);
  expect(n8n.writes.splice(0)).toEqual(['POST ops-forbidden 403']);

  Object.assign(n8n, { refuse: false, hold: true });
  const cut = await request('blocked', [create(workflow('ops-cut'))]);
  await decide(cut, true);
  await until(() => expect(n8n.writes).toHaveLength(1));
  await crash();
  expect(await decide(cut, true)).toBe(409);
  expect(await summaryOf(cut)).toMatch(/^1 write may have happened\. Not confirmed.*is not made again\.$/);
  expect(n8n.writes).toEqual(['POST ops-cut 200']);
});

it.each([['serve'], ['ask', 'why?']])('%s does not start with an investigator that could write', async (...command) => {
  const { url } = await fakeMcp([listed('restart', {}, { annotations: { readOnlyHint: false } })]);
  const mcp = [{ name: 'ops', url, tools: { restart: { approval: true, writes: false } } }];
  const life = launch(temporaryFolder(), { mcp }, ...command);
  expect(await life.closed).toEqual([2, null]);
  expect(life.log).toContain(
    'The investigator is read-only, but restart of the MCP server ops is marked by the server',
  );
});
