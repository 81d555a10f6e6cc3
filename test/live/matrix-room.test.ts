// lane: side
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkMatrix } from '../../src/channels/matrix/check.ts';
import { matrixRoom } from '../../src/channels/matrix/room.ts';
import { approval, card, hostile, verdicts } from '../../src/channels/matrix/testing/cards.ts';
import { openHttpService } from '../../src/sources/http.ts';
import { until } from './testing/lab.ts';
import { serveRecording } from './testing/recorded-server.ts';
import { startSynapse } from './testing/synapse.ts';

const { signal } = new AbortController();
let synapse;
let bot;
let ops;

beforeAll(async () => {
  synapse = await startSynapse();
  [bot, ops] = await Promise.all([synapse.register('lookout'), synapse.register('ops')]);
});

afterAll(() => synapse?.stop());

const service = (token = bot.token) => openHttpService({ url: synapse.url, token: () => token, timeout: 20_000 });
const doctor = (room, token) => checkMatrix('matrix', room, () => service(token));
const inThread = (event_id, body) => ({ msgtype: 'm.text', body, 'm.relates_to': { rel_type: 'm.thread', event_id } });

function open(room, token) {
  const chat = matrixRoom({ http: service(token), room });
  onTestFinished(chat.close);
  return chat;
}

async function invited(settings = {}) {
  const room = await ops.createRoom({ invite: [bot.id], ...settings });
  return { room, chat: open(room) };
}

function listening(chat, cursor) {
  const controller = new AbortController();
  const state = { events: [], cursor, deaf: undefined };
  const heard = async (events, mark) => Object.assign(state, { events: [...state.events, ...events], cursor: mark });
  const done = chat.listen({ cursor, heard, deaf: (deaf) => Object.assign(state, { deaf }) }, controller.signal);
  function stop() {
    controller.abort();
    return done;
  }
  onTestFinished(stop);
  return Object.assign(state, { stop });
}

test('joins when invited, and repeats no post, reply or edit, even after a new login', async () => {
  const { room, chat } = await invited();
  expect(await doctor(room)).toMatchObject({ status: 'warning', detail: expect.stringContaining('is invited') });
  async function sendAll(to, triedSince) {
    const root = await to.post({ card: card(), key: 'a', triedSince }, signal);
    const reply = await to.post({ card: card(), key: 'b', thread: root.id, triedSince }, signal);
    return [root, reply, await to.edit({ card: card(), key: 'a', message: root.id, triedSince }, signal)];
  }
  const first = await sendAll(chat);
  expect(await sendAll(chat)).toEqual(first);
  expect(await sendAll(open(room, (await bot.logInAgain()).token), Date.now())).toEqual(first);
  expect((await doctor(room)).status).toBe('ok');
  const relations = (await ops.messages(room)).map(({ content }) => content['m.relates_to']?.rel_type);
  expect(relations).toEqual([undefined, 'm.thread', 'm.replace']);
});

test('a huge card is accepted as a post and as an edit', async () => {
  const { chat } = await invited();
  const huge = card({ parts: [{ spans: ['<"é>'.repeat(30_000)], block: '🔥'.repeat(30_000), expendable: 0 }] });
  const root = await chat.post({ card: huge, key: 'huge' }, signal);
  expect(root.outcome).toBe('sent');
  expect(await chat.edit({ card: huge, key: 'huge', message: root.id }, signal)).toEqual(root);
});

test('hostile text highlights nobody, in a room where a real mention would', async () => {
  const { room, chat } = await invited({ power_level_content_override: { notifications: { room: 0 } } });
  const text = `${hostile} ${ops.id} ops \ud83d`;
  const loud = card({ headline: text, parts: [{ spans: [text], block: text, expendable: 0 }] });
  const { id } = await chat.post({ card: loud, key: 'loud' }, signal);
  expect((await chat.edit({ card: loud, key: 'loud', message: id }, signal)).outcome).toBe('sent');
  const control = await bot.send(room, { msgtype: 'm.text', body: hostile, 'm.mentions': { room: true } });
  expect(await ops.highlights()).toEqual([control]);
});

test('says what is wrong with a token or a room, and posts nothing there', async () => {
  const encryption = { type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } };
  const cases = [
    [{ invite: [bot.id] }, 'not-a-token', /does not accept the token/],
    [{}, bot.token, /is not in the room/],
    [{ invite: [bot.id], initial_state: [encryption] }, bot.token, /is encrypted/],
    [{ invite: [bot.id], power_level_content_override: { events_default: 50 } }, bot.token, /power level/],
  ];
  for (const [settings, token, reason] of cases) {
    const room = await ops.createRoom(settings);
    const posted = await open(room, token).post({ card: card(), key: 'refused' }, signal);
    expect(posted).toMatchObject({ outcome: 'retry', reason: expect.stringMatching(reason) });
    expect((await doctor(room, token)).detail).toMatch(reason);
    expect(await ops.messages(room)).toEqual([]);
  }
  const unknown = await open('!unknown:lookout.test').post({ card: card(), key: 'refused' }, signal);
  expect(unknown.reason).toMatch(/is not in the room/);
});

test('hears nothing from before its first start, all that it missed while away, and that it was removed', async () => {
  const { room, chat } = await invited();
  const { id } = await chat.post({ card: card(), key: 'root' }, signal);
  await ops.send(room, inThread(id, 'too old'));
  const first = listening(chat);
  await until('a mark', () => first.cursor, 30);
  await ops.send(room, inThread(id, 'status'));
  await until('the question', () => first.events.length, 30);
  await first.stop();
  expect(first.events).toMatchObject([{ user: ops.id, thread: id, text: 'status' }]);

  const missed = Array.from({ length: 55 }, (_, n) => `question ${n}`);
  for (const text of missed) await ops.send(room, inThread(id, text));
  const second = listening(chat, first.cursor);
  // The homeserver may first replay its answer to the poll that was abandoned, which holds only the first of them.
  await until('the gap', () => second.events.length >= missed.length, 30);
  expect(second.events.map(({ text }) => text)).toEqual(missed);

  await ops.call('POST', `/rooms/${room}/kick`, { user_id: bot.id });
  await until('the reason', () => /is not in the room/.test(second.deaf), 30);
  await ops.call('POST', `/rooms/${room}/invite`, { user_id: bot.id });
  await until('hearing again', () => !second.deaf, 60);
  await ops.send(room, inThread(id, 'back'));
  await until('the last question', () => second.events.at(-1).text === 'back', 30);
  expect(second.events).toHaveLength(56);
});

test('a reaction approves only the subject that the message was posted with, while that is offered', async () => {
  const { room, chat } = await invited();
  const heard = listening(chat, `${room} not-a-token`);
  await until('a new mark', () => !heard.cursor.endsWith('not-a-token'), 30);
  const kept = await chat.post({ card: card({ actions: approval('one') }), key: 'kept' }, signal);
  const { id } = await chat.post({ card: card({ actions: approval('two') }), key: 'changed' }, signal);
  await chat.edit({ card: card({ actions: [...approval('three'), ...verdicts] }), key: 'edit', message: id }, signal);
  const react = (event_id, key) =>
    ops.send(room, { 'm.relates_to': { rel_type: 'm.annotation', event_id, key } }, 'm.reaction');
  await react(id, '✅');
  await react(kept.id, '✅');
  await react(id, '👎🏽');
  await until('the verdict', () => heard.events.some(({ action }) => action.type === 'verdict'), 30);
  expect(heard.events).toMatchObject([
    { message: kept.id, action: { subject: 'one', approve: true } },
    { message: id, action: { right: false } },
  ]);
});

test('a mention starts a task, with one message that is edited and one for the result', async () => {
  // What was said before its first sync is history to a listener. Asking until it answers can use up a user's rate.
  const scout = await synapse.register('scout');
  const room = await ops.createRoom({ invite: [bot.id, scout.id] });
  await scout.call('POST', `/rooms/${room}/join`, {});
  const users = [{ id: ops.id }, { id: scout.id }];
  await serveRecording({ type: 'matrix', url: synapse.url, token: bot.token, room, users });
  const fromLookout = async () => (await ops.messages(room)).filter(({ sender }) => sender === bot.id);
  const say = (user, body) => user.send(room, { msgtype: 'm.text', body: `${bot.id} ${body}` });
  await until('an answer', async () => (await fromLookout()).length > 0 || void (await say(scout, 'tasks')));
  const root = await say(ops, 'what is wrong?');
  const inIts = async () => (await fromLookout()).filter(({ content }) => content['m.relates_to'].event_id === root);
  await until('the result', async () => (await inIts()).some(({ content }) => content.body.includes('Done:')));
  const [progress, result, ...more] = await inIts();
  expect(more).toEqual([]);
  expect(result.content.body).toMatch(/Done: what is wrong\?.*liveness/is);
  const edits = (await fromLookout()).filter(({ content }) => content['m.relates_to'].event_id === progress.event_id);
  expect(edits.at(-1).content['m.new_content'].body).toContain('Done: what is wrong?');
});
