// lane: side
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { buttonsOf, shownText, startSlack } from '../../src/channels/slack/testing/fake-slack.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { cliPath } from './testing/lookout.ts';
import { queryPostgres, startPostgres } from './testing/postgres.ts';

const scenario = resolve('scenarios/liveness-path-changed');
const webhookToken = randomUUID();
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

async function replica(slack, database) {
  const folder = temporaryFolder();
  const { url: api, token, appToken } = slack;
  const config = {
    server: { listen: '127.0.0.1:0', webhookToken },
    storage: { url: database },
    telemetry: { auditLog: 'audit.log' },
    notify: [{ type: 'slack', url: api, token, appToken, channel: 'C1', users: [{ id: 'U1' }] }],
  };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify(config));
  const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', join(scenario, 'recording.json.gz')];
  const child = spawn(process.execPath, args, { cwd: folder, env: { HOME: folder } });
  const closed = once(child, 'close');
  onTestFinished(async () => void (child.kill('SIGKILL') && (await closed)));
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const url = await until(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log));
  return { url, audit: () => readFileSync(join(folder, 'audit.log'), 'utf8').split('\n') };
}

it('answers once what two replicas both hear', async () => {
  const [slack, postgres] = await Promise.all([startSlack({ now: Date.now }), startPostgres()]);
  onTestFinished(postgres.stop);
  const replicas = await Promise.all([replica(slack, postgres.url), replica(slack, postgres.url)]);
  const headers = { authorization: `Bearer ${webhookToken}` };
  const body = readFileSync(join(scenario, 'alert.json'));
  await fetch(`${replicas[0].url}/webhook/alertmanager`, { method: 'POST', headers, body });
  await until(() => expect([slack.sockets.length, slack.messages.length]).toEqual([2, 1]));
  const [first] = slack.messages;

  for (const text of ['Status!', 'changes', 'rolling back now', 'recheck', 'what broke?']) {
    const event = { type: 'message', channel: 'C1', user: 'U1', text, ts: slack.stamp(), thread_ts: first.ts };
    for (const socket of slack.sockets) slack.event(event, socket);
  }
  slack.press('U1', first, buttonsOf(first)[0]);

  const open = "select id from chat_events where state <> 'done' union all select id from outbox";
  await until(async () => expect([slack.acks.length, await queryPostgres(postgres.url, open)]).toEqual([11, []]));
  const replies = slack.messages.slice(1);
  expect(replies.map(({ thread_ts }) => thread_ts)).toEqual(Array(5).fill(first.ts));
  expect(replies.map(shownText).filter((text) => /\[[eE]\d/.test(text))).toHaveLength(4);
  expect(await queryPostgres(postgres.url, 'select standing from memory')).toEqual([{ standing: 'confirmed' }]);
  const audited = () => replicas.flatMap(({ audit }) => audit()).filter((line) => line.includes('"source":"chat"'));
  await until(() => expect(audited()).toHaveLength(5));
  expect(await (await fetch(`${replicas[1].url}/metrics`)).text()).toContain('chat_listening{channel="slack:C1"} 1');
});
