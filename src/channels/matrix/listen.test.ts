import { expect, test } from 'vitest';
import { matrixRoom } from './room.ts';
import { approval, card, verdicts } from './testing/cards.ts';
import { answer, FakeHomeserver, me, room } from './testing/homeserver.ts';

const text = (body, more = {}) => ({ msgtype: 'm.text', body, ...more });
const threaded = { 'm.relates_to': { rel_type: 'm.thread', event_id: '$0' } };
const replyTo = (event_id) => ({ 'm.relates_to': { 'm.in_reply_to': { event_id } } });
const pill = (name) => `<a href="https://matrix.to/#/%40lookout%3Aexample">${name}</a>`;

async function withRoot(actions = verdicts) {
  const http = new FakeHomeserver();
  await matrixRoom({ http, room }).post({ card: card({ actions }), key: 'k' }, new AbortController().signal);
  return http;
}

/** Listens until one batch is stored. */
async function hear(http, cursor = `${room} 0`, store = () => {}) {
  const controller = new AbortController();
  const seen = { pauses: [], deaf: [] };
  async function heard(events, mark) {
    store();
    Object.assign(seen, { events, mark });
    controller.abort();
  }
  const chat = matrixRoom({ http, room, pause: async (ms) => void seen.pauses.push(ms) });
  await chat.listen({ cursor, heard, deaf: (reason) => seen.deaf.push(reason) }, controller.signal);
  return seen;
}

test.each(['', '!other:example 0'])('from the mark "%s", nothing old is replayed', async (cursor) => {
  const http = await withRoot();
  http.add(text('status', threaded));
  expect(await hear(http, cursor)).toMatchObject({ events: [], mark: `${room} 2` });
});

test('a gap is filled in order, without notices, edits, small talk or malformed events', async () => {
  const http = await withRoot();
  http.add(text('one', threaded));
  http.add(text('a bot', { ...threaded, msgtype: 'm.notice' }));
  http.add(text(`* ${me} two`, { 'm.relates_to': { rel_type: 'm.replace', event_id: '$1' } }));
  http.add(text('lunch?'));
  http.add({ msgtype: 'm.text', body: 7, 'm.relates_to': 'x' });
  http.add(null);
  http.add(text('two', threaded));
  http.add(text('three', replyTo('$1')));
  const { events } = await hear(http);
  expect(events.map(({ thread, text }) => `${thread} ${text}`)).toEqual(['$0 one', '$0 two', '$0 three']);
});

test.each([
  [text('SRE & co: why api', { formatted_body: `${pill('SRE &amp; co')}: why api` }), 'why api', true],
  [text(`${me} status`), 'status', true],
  [text('Lookout: status'), 'status', true],
  [text('@lookout status'), 'status', true],
  [text('status', { 'm.mentions': { user_ids: [me] } }), 'status', true],
  [text('lookout is wrong'), 'lookout is wrong', false],
  [text('> an error\nwhy?'), '> an error\nwhy?', false],
  [
    text(`> <${me}> down\n> more\n\nwhy`, { ...replyTo('$0'), formatted_body: `<mx-reply>${pill(me)}</mx-reply>why` }),
    'why',
    false,
  ],
])('message %# loses its mention and its quote', async (content, said, mentionsLookout) => {
  const http = await withRoot();
  http.add({ ...threaded, ...content });
  const message = { id: '$1', user: '@ops:example', type: 'message', thread: '$0', text: said, mentionsLookout };
  expect((await hear(http)).events).toEqual([message]);
});

test('a mention of a colleague is known, though the text shows only a name', async () => {
  const http = await withRoot();
  http.add(text('is this yours Kim?', { ...threaded, 'm.mentions': { user_ids: ['@kim:example'] } }));
  expect((await hear(http)).events).toMatchObject([{ mentionsLookout: false, mentionsOthers: true }]);
});

test('reactions count in any skin tone, and only on a message of Lookout that offers them', async () => {
  const http = await withRoot([...verdicts, ...approval('run-1')]);
  const forged = http.add(http.events[0].content);
  const react = (key, event_id = '$0') =>
    http.add({ 'm.relates_to': { rel_type: 'm.annotation', event_id, key } }, { type: 'm.reaction' });
  for (const key of ['👍🏿', '👎\ufe0f', '🎉', '✅', '❌']) react(key);
  for (const target of [forged, '$gone', '..']) react('✅', target);
  const offered = [...verdicts, ...approval('run-1')].map(({ action }) => action);
  expect((await hear(http)).events.map(({ action }) => action)).toEqual(offered);
});

test('it waits as asked, backs off, and hears a batch again that could not be stored', async () => {
  const http = await withRoot();
  http.add(text('status', threaded));
  const replies = [answer(429, {}, 7000), answer(502, {})];
  http.intercept = ({ path }) => (path.endsWith('/sync') ? replies.shift() : undefined);
  const faults = [new Error('The disk is full.')];
  const seen = await hear(http, undefined, () => {
    if (faults.length) throw faults.pop();
  });
  expect(seen).toMatchObject({
    pauses: [7000, 2000, 4000],
    deaf: ['The homeserver answered 429.', 'The homeserver answered 502.', 'The disk is full.', undefined],
    events: [{ text: 'status' }],
  });
});
