import { expect, test } from 'vitest';
import { checkMatrix } from './check.ts';
import { matrixRoom } from './room.ts';
import { approval, card, hostile, verdicts } from './testing/cards.ts';
import { answer, FakeHomeserver, room } from './testing/homeserver.ts';

const { signal } = new AbortController();

function setUp() {
  const http = new FakeHomeserver();
  return { http, chat: matrixRoom({ http, room }) };
}

async function contentOf(changes, thread?) {
  const { http, chat } = setUp();
  await chat.post({ card: card(changes), key: 'k', thread }, signal);
  return http.events[0].content;
}

test('a card is HTML with a plain body, in its thread, with a hint for its reactions', async () => {
  const parts = [{ label: 'Fix', spans: ['Roll back ', { code: 'api' }], block: 'a && b', expendable: 0 }];
  const links = [{ text: 'Grafana', url: 'https://grafana.example/?a=1&b="' }];
  expect(await contentOf({ parts, links, actions: verdicts }, '$root')).toMatchObject({
    body: '🔴 api is down\nFix: Roll back api\na && b\nGrafana: https://grafana.example/?a=1&b="\nReact: 👍 Right · 👎 Wrong',
    formatted_body:
      '<p><b>🔴 api is down</b></p><p><b>Fix:</b> Roll back <code>api</code></p><pre><code>a &amp;&amp; b</code></pre>' +
      '<p><a href="https://grafana.example/?a=1&amp;b=&quot;">Grafana</a></p><p><i>React: 👍 Right · 👎 Wrong</i></p>',
    'm.relates_to': { rel_type: 'm.thread', event_id: '$root', is_falling_back: true },
  });
});

test('hostile text is neither markup, a link nor a mention', async () => {
  const content = await contentOf({ parts: [{ spans: [hostile], block: '</code></pre>\ud83d', expendable: 0 }] });
  expect(content.formatted_body).toBe(
    '<p><b>🔴 api is down</b></p><p><code>@room</code> &lt;!channel&gt; &lt;img src=x&gt; **bold** ' +
      '<code>[click](https://evil.example)</code></p><pre><code>&lt;/code&gt;&lt;/pre&gt;\ufffd</code></pre>',
  );
  expect(content.body).toContain('@\u2060room <!channel>');
  expect(content['m.mentions']).toEqual({});
});

test('a card that asks about two subjects offers no approval', async () => {
  const { body } = await contentOf({ actions: [...approval('a'), ...approval('b'), ...verdicts] });
  expect(body).toBe('🔴 api is down\nReact: 👍 Right · 👎 Wrong');
});

test('an edit fits, mentions nobody, and cannot offer another subject for approval', async () => {
  const { http, chat } = setUp();
  await chat.post({ card: card({ actions: approval('a') }), key: 'k' }, signal);
  const parts = [{ spans: [], block: '<'.repeat(20_000), expendable: 1 }];
  const edited = await chat.edit({ card: card({ parts, actions: approval('b') }), key: 'k', message: '$0' }, signal);
  expect(edited).toEqual({ outcome: 'sent', id: '$0' });
  const { content } = http.events[1];
  expect(content['m.relates_to']).toEqual({ rel_type: 'm.replace', event_id: '$0' });
  expect([content['m.mentions'], content['m.new_content']['m.mentions']]).toEqual([{}, {}]);
  expect(content['m.new_content'].body).not.toContain('Approve');
});

test('a forgotten transaction is found pages back, and a copy of its key by someone else does not count', async () => {
  const { http, chat } = setUp();
  await chat.post({ card: card(), key: 'k' }, signal);
  for (let n = 0; n < 5; n++) http.add(http.events[0].content);
  http.transactions.clear();
  expect(await chat.post({ card: card(), key: 'k', triedSince: 0 }, signal)).toEqual({ outcome: 'sent', id: '$0' });
  expect(await chat.post({ card: card(), key: 'new', triedSince: 0 }, signal)).toEqual({ outcome: 'sent', id: '$6' });
});

test('nothing is sent again while the history cannot be read', async () => {
  const { http, chat } = setUp();
  http.intercept = ({ path }) => (path.endsWith('/messages') ? answer(502, {}) : undefined);
  expect((await chat.post({ card: card(), key: 'k', triedSince: 0 }, signal)).outcome).toBe('retry');
  expect(http.events).toEqual([]);
});

test.each([
  [answer(429, { errcode: 'M_LIMIT_EXCEEDED', retry_after_ms: 1500 }, 2000), 'retry', /429/, 2000],
  [answer(429, { errcode: 'M_LIMIT_EXCEEDED', retry_after_ms: 1500 }), 'retry', /M_LIMIT_EXCEEDED/, 1500],
  [answer(401, { errcode: 'M_UNKNOWN_TOKEN' }), 'retry', /does not accept the token/, undefined],
  [answer(404, {}), 'retry', /client address/, undefined],
  [{ ...answer(200, {}), body: '<html>' }, 'retry', /not that of a Matrix homeserver/, undefined],
  [{ answered: false, reason: 'refused the connection' }, 'retry', /refused the connection/, undefined],
  [answer(400, { errcode: 'a secret', error: 'a secret' }), 'rejected', /^The homeserver answered 400\.$/, undefined],
])('answer %# to a send is told apart', async (reply, outcome, reason, afterMs) => {
  const { http, chat } = setUp();
  http.intercept = ({ method }) => (method === 'PUT' ? reply : undefined);
  const posted = await chat.post({ card: card(), key: 'k' }, signal);
  expect(posted).toEqual({ outcome, reason: expect.stringMatching(reason), afterMs });
});

test('a wrong address keeps the message waiting, whatever the status', async () => {
  const { http, chat } = setUp();
  http.intercept = () => answer(400, {});
  expect((await chat.post({ card: card(), key: 'k' }, signal)).outcome).toBe('retry');
});

test('the doctor only reads', async () => {
  const { http } = setUp();
  expect((await checkMatrix('matrix', room, () => http)).status).toBe('ok');
  expect(await checkMatrix('matrix', '!other:example', () => http)).toMatchObject({
    status: 'failed',
    detail: '@lookout:example is not in the room !other:example.',
  });
  expect(new Set(http.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
});
