import { expect, it } from 'vitest';
import { tellRecovery } from '../incidents/notify.ts';
import { MINUTE, openDesk } from '../incidents/testing/desk.ts';
import { firing } from '../incidents/testing/pipeline.ts';
import { createChannel } from './registry.ts';
import { fakeMatrixReceiver } from './testing/receivers.ts';
import { finding, read, report, settings } from './testing/reports.ts';

/** A room that keeps the contract of `ChatRoom`. */
function fakeRoom() {
  const messages = [];
  const gone = { outcome: 'rejected', reason: 'Gone.' };
  return {
    messages,
    lines: () => messages.map(({ thread, card }) => `${thread ? `  ${thread}> ` : ''}${card.headline}`),
    async post({ card, key, thread }) {
      if (messages[thread]?.deleted) return gone;
      if (!messages.some((each) => each.key === key)) messages.push({ card, key, thread });
      return { outcome: 'sent', id: String(messages.findIndex((each) => each.key === key)) };
    },
    async edit({ card, message }) {
      if (messages[message].deleted) return gone;
      messages[message].card = card;
      return { outcome: 'sent', id: 'edit' };
    },
  };
}

/** Real incidents, told to a room, a receiver without threads and a webhook. `crash` fails the nth next write. */
async function openChat(matches = {}) {
  const desk = await openDesk();
  const [room, flat, hooked] = [fakeRoom(), fakeMatrixReceiver(), []];
  const chat = { desk, room, flat, hooked, crash: 0, cause: {} };
  const store = {
    transact: (work) => (--chat.crash === 0 ? Promise.reject(new Error('Killed')) : desk.store.transact(work)),
  };
  const hook = { request: async ({ json }) => hooked.push(json.event) && { answered: true, status: 200 } };
  const outlets = { room: { room }, flat: { type: 'alertmanager', http: flat }, hook: { type: 'webhook', http: hook } };
  desk.options.channels = Object.keys(outlets);
  desk.options.routes = new Map(
    Object.keys(outlets).map((name) => [name, { match: matches[name], chat: name !== 'hook' }]),
  );
  desk.found = ({ alerts }) => report({ alerts, findings: [finding(chat.cause)] });

  chat.deliver = async () => {
    for (const [name, outlet] of Object.entries(outlets)) {
      const send = createChannel(outlet, store, { ...settings, prefix: undefined });
      const claim = ({ outbox }) => outbox.claim(name, { limit: 1, now: Date.now(), until: Date.now() + 1 });
      for (let [due] = await desk.store.transact(claim); due; [due] = await desk.store.transact(claim)) {
        const message = { ...due, createdAt: 0 };
        await send(message).catch(() => undefined);
        // As after a crash before the outbox heard of it.
        if (name !== 'hook') expect(await send({ ...message, attempt: 2 })).toEqual({ outcome: 'sent' });
        await desk.store.transact(({ outbox }) => outbox.complete(due));
      }
    }
  };
  chat.send = async (...alerts) => {
    const [id] = await desk.send(...alerts);
    await chat.deliver();
    return id;
  };
  return chat;
}

const alert = firing({ severity: 'warning', team: 'shop' });
const another = (alertname, labels = {}) => firing({ alertname, severity: 'warning', ...labels });
const headlines = ({ shown }) => shown.map(({ text }) => text.split('\n')[0]);

it('tells the first report and then only news, and marks the first message at the end', async () => {
  const chat = await openChat();
  const { desk, room } = chat;
  const id = await chat.send(alert);
  chat.cause = { title: 'api restarts', change: null };
  await chat.send(another('B'));
  expect(room.lines()).toEqual(['api restarts · prod/shop']);
  expect(await desk.store.transact(({ threads }) => threads.message('room', '0'))).toEqual({
    incidentId: id,
    revision: 2,
  });

  chat.cause = { fingerprint: 'oom', title: 'api is out of memory' };
  await chat.send(another('C'));
  await desk.pass(20 * MINUTE);
  await chat.send(...[alert, another('B'), another('C')].map(desk.end));
  await desk.store.transact(async (tx) => {
    await tx.lessons.record(id, [], 'Recovered 1 min after rollout 8');
    await tellRecovery(tx, await tx.incidents.head(id), Date.now());
  });
  await chat.deliver();
  expect(room.lines()).toEqual([
    'Resolved after 20 min: api is out of memory · prod/shop',
    '  0> Cause changed: api is out of memory · prod/shop',
    '  0> Resolved after 20 min: Deployment shop/api · prod',
  ]);
  expect(read(room.messages[0].card)).not.toContain('Fix:');
  for (const at of [0, 2]) expect(read(room.messages[at].card)).toContain('Recovery: Recovered 1 min after rollout 8.');
  expect(chat.flat.shown.map(({ status }) => status)).toEqual(['firing', 'firing', 'resolved']);
  expect(chat.hooked).toEqual(['report', 'report', 'report', 'resolved']);

  await desk.pass(MINUTE);
  await chat.send(desk.begin(alert));
  expect([room.lines()[0], room.lines()[3]]).toEqual([
    'api is out of memory · prod/shop',
    '  0> Reopened: api is out of memory · prod/shop',
  ]);
});

it.each([2, 3, 4])('repeats nothing in a thread if write %i of a delivery is lost', async (crash) => {
  const chat = await openChat({ flat: { clusters: ['edge'] } });
  chat.crash = Math.min(crash, 3);
  await chat.send(alert);
  chat.crash = crash;
  await chat.send(chat.desk.end(alert));
  expect(chat.room.lines()).toEqual([
    'Resolved: api is restarting · prod/shop',
    '  0> Resolved: Deployment shop/api · prod',
  ]);
});

it('starts a thread with the whole story if the first message was deleted', async () => {
  const chat = await openChat();
  await chat.send(alert);
  chat.room.messages[0].deleted = true;
  await chat.send(chat.desk.end(alert));
  expect(chat.room.lines()).toEqual(['api is restarting · prod/shop', 'Resolved: api is restarting · prod/shop']);
});

it('routes by match, takes in a channel once the incident is graver, and sends no lone end', async () => {
  const chat = await openChat({
    room: { minSeverity: 'critical' },
    flat: { labels: { team: 'shop' } },
    hook: { labels: { team: 'pay' } },
  });
  await chat.send(alert);
  expect([chat.room.lines(), headlines(chat.flat)]).toEqual([[], ['api is restarting · prod/shop']]);
  const grave = another('B', { severity: 'critical' });
  await chat.send(grave);
  expect(chat.room.lines()).toEqual(['api is restarting · prod/shop']);
  await chat.send(chat.desk.end(alert), chat.desk.end(grave));
  expect([chat.room.lines().length, headlines(chat.flat).at(-1)]).toEqual([2, 'Resolved: Deployment shop/api · prod']);
  expect(chat.hooked).toEqual([]);
});

it("tells people of a merge, and the merged alert's team of the incident that goes on", async () => {
  const chat = await openChat({ flat: { labels: { team: 'pay' } } });
  await chat.send(alert);
  chat.cause = { fingerprint: 'other', title: 'pay is down' };
  await chat.send(another('A', { deployment: 'pay', team: 'pay' }));
  chat.cause = {};
  await chat.send(another('B', { deployment: 'pay' }));
  expect(chat.room.lines().slice(1)).toEqual([
    'Merged: api is restarting · prod/shop',
    '  1> Merged: Deployment shop/pay · prod',
  ]);
  expect(chat.room.messages[1].card.actions).toEqual([]);
  expect(headlines(chat.flat).sort()).toEqual([
    'Merged: Deployment shop/pay · prod',
    'api is restarting · prod/shop',
    'pay is down · prod/shop',
  ]);
  expect(chat.hooked).toEqual(['report', 'report']);
});

it('asks once for an approval, replies in the thread, and keeps the diagnosis through a failed look', async () => {
  const chat = await openChat();
  const { report: first, ...incident } = await chat.desk.store.incidents.get(await chat.send(alert));
  const model = {
    run: 'r1',
    name: 'm',
    state: 'waiting',
    claims: [],
    waitingFor: { call: 'c', tool: 't', arguments: '{}' },
  };
  const waiting = { event: 'report', report: { ...first, model } };
  const card = { tone: 'info', headline: 'Still firing.', parts: [], links: [], actions: [] };
  const blind = { event: 'report', report: { ...first, status: 'degraded', findings: [] } };
  for (const each of [waiting, waiting, { event: 'reply', report: null, card }, blind]) {
    await chat.desk.store.transact(({ outbox }) => outbox.add(['room'], { incident, ...each }, 0));
  }
  await chat.deliver();
  expect(chat.room.lines()).toEqual([
    'api is restarting · prod/shop',
    '  0> Approval needed: Deployment shop/api',
    '  0> Still firing.',
  ]);
});
