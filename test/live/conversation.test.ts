// lane: side
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { botUser, buttonsOf, shownText, startSlack } from '../../src/channels/slack/testing/fake-slack.ts';
import { queryPostgres, startPostgres } from './testing/postgres.ts';
import { scenario, serveRecording, webhookToken } from './testing/recorded-server.ts';

const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });

function replica({ url, token, appToken }, database) {
  return serveRecording({ type: 'slack', url, token, appToken, channel: 'C1', users: [{ id: 'U1' }] }, database);
}

it('answers once what two replicas both hear', async () => {
  const [slack, postgres] = await Promise.all([startSlack({ now: Date.now }), startPostgres()]);
  onTestFinished(postgres.stop);
  const replicas = await Promise.all([replica(slack, postgres.url), replica(slack, postgres.url)]);
  const headers = { authorization: `Bearer ${webhookToken}` };
  const body = readFileSync(join(scenario, 'alert.json'));
  const sent = await fetch(`${replicas[0].url}/webhook/alertmanager`, { method: 'POST', headers, body });
  expect(sent.status).toBe(202);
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

it('makes one task of a mention that Slack sends twice, and follows it in a thread', async () => {
  const slack = await startSlack({ now: Date.now });
  await replica(slack);
  await until(() => expect(slack.sockets).toHaveLength(1));
  const mention = { channel: 'C1', user: 'U1', text: `<@${botUser}> audit the cluster`, ts: slack.stamp() };
  for (const type of ['message', 'app_mention']) slack.event({ type, ...mention });
  await until(() => expect(slack.messages.map(shownText).at(-1)).toMatch(/Audit of cluster .*: \d+ new/));
  expect(slack.messages.map(({ thread_ts }) => thread_ts)).toEqual([mention.ts, mention.ts]);
  expect(shownText(slack.messages[0])).toContain('Done: audit the cluster');
});
