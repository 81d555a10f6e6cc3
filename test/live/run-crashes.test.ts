// lane: side
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fakeMcp, listed } from '../../src/sources/mcp/testing/fake-server.ts';
import { startFakeOpenAi } from '../../src/sources/models/testing/fake-openai.ts';
import { startReceiver } from '../../src/sources/testing/receiver.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { cliPath } from './testing/lookout.ts';

const scenario = resolve('scenarios/liveness-path-changed');
const [webhookToken, apiToken, opsToken] = [1, 2, 3].map(() => randomUUID());
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

async function estate(script) {
  const folder = temporaryFolder();
  const [receiver, fake] = await Promise.all([startReceiver(), startFakeOpenAi(script)]);
  onTestFinished(fake.close);
  const model = { url: fake.url, name: 'fake', use: 'always' };

  async function start(sections) {
    const users = [{ name: 'ops', token: opsToken, can: ['read', 'approve'] }];
    const server = { listen: '127.0.0.1:0', webhookToken, apiToken, users };
    const notify = [{ type: 'webhook', url: receiver.url }];
    writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify({ server, notify, ...sections }));
    const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', join(scenario, 'recording.json.gz')];
    const child = spawn(process.execPath, args, { cwd: folder, env: { HOME: folder } });
    const closed = once(child, 'close');
    const kill = async () => void (child.kill('SIGKILL') && (await closed));
    onTestFinished(kill);
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const url = await until(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log));
    const post = (route, token, body) =>
      fetch(url + route, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body });
    const get = async (route) =>
      (await fetch(url + route, { headers: { authorization: `Bearer ${apiToken}` } })).json();
    return {
      kill,
      post,
      alert: () => post('/webhook/alertmanager', webhookToken, readFileSync(join(scenario, 'alert.json'))),
      runs: async () => (await get('/api/v1/runs')).items.reverse(),
    };
  }

  // A kill between a delivery and its record repeats the message.
  const told = () => [
    ...new Set(receiver.requests.map(({ json: { report } }) => `${report.revision} ${report.final}`)),
  ];
  return {
    fake,
    model,
    start,
    hears: (...lines) => until(() => expect(told()).toEqual(lines)),
    lastReport: () => receiver.requests.at(-1).json.report,
  };
}

it('finishes a run that is killed at work, while it waits, and in its approved call, and calls once', async () => {
  const claims = [{ text: 'The liveness probe fails.', evidence: ['e1'] }];
  const script = [{ hang: true }, { calls: [{ name: 'ops__payroll' }] }, { text: { claims } }];
  const { fake, model, start, hears, lastReport } = await estate(script);
  const tools = await fakeMcp([listed('payroll')], () => undefined);
  const config = { model, mcp: [{ name: 'ops', url: tools.url, tools: { payroll: { approval: true } } }] };

  const working = await start(config);
  await working.alert();
  await hears('1 false');
  await until(() => expect(fake.requests).toHaveLength(1));
  expect(await working.runs()).toMatchObject([{ state: 'running' }]);
  await working.kill();

  const waiting = await start(config);
  await hears('1 false', '2 false');
  await waiting.kill();

  const calling = await start(config);
  const [{ id, state, waitingFor }] = await calling.runs();
  expect([state, waitingFor.tool]).toEqual(['waiting', 'ops__payroll']);
  const decision = JSON.stringify({ call: waitingFor.call, approve: true });
  const approve = async (life, token) => (await life.post(`/api/v1/runs/${id}/approval`, token, decision)).status;
  expect(await approve(calling, apiToken)).toBe(403);
  expect(tools.sent('tools/call')).toEqual([]);
  expect(await approve(calling, opsToken)).toBe(200);
  await until(() => expect(tools.sent('tools/call')).toHaveLength(1));
  await calling.kill();

  const last = await start(config);
  expect(await approve(last, opsToken)).toBe(409);
  await hears('1 false', '2 false', '3 true');
  expect(await last.runs()).toMatchObject([{ id, state: 'done', outcome: 'answered', reason: null }]);
  expect([tools.sent('tools/call').length, fake.requests.length]).toEqual([1, 3]);
  expect(lastReport()).toMatchObject({ status: 'concluded', model: { state: 'answered' } });
});

it('ends running and queued runs after a restart with no model', async () => {
  const { fake, model, start, hears, lastReport } = await estate([{ hang: true }]);
  const before = await start({ model });
  await before.alert();
  await until(() => expect(fake.requests).toHaveLength(1));
  await before.post('/api/v1/ask', apiToken, JSON.stringify({ question: 'why is api failing in shop?' }));
  expect(await before.runs()).toMatchObject([{ state: 'running' }, { state: 'queued' }]);
  await hears('1 false');
  await before.kill();

  const after = await start({});
  await hears('1 false', '2 true');
  expect(lastReport().gaps.at(-1).reason).toBe('The model was not asked: it is no longer configured.');
  await until(async () => expect(await after.runs()).toMatchObject([{ outcome: 'skipped' }, { state: 'done' }]));
  expect(fake.requests).toHaveLength(1);
});
