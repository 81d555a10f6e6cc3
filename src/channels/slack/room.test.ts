import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { examineSlack, slackSetup } from '../../cli/slack.ts';
import { happeningIn } from './events.ts';
import { slackRoom } from './room.ts';
import { botUser, buttonsOf, shownText, startSlack } from './testing/fake-slack.ts';

const { signal } = new AbortController();
const until = (check) => vi.waitFor(check, { interval: 2, timeout: 20_000 });
const approval = { type: 'approval', subject: 'run-1', approve: true };
const card = {
  tone: 'critical',
  headline: 'shop/api is down',
  parts: [{ label: 'Fix', spans: ['Roll back ', { code: 'api' }], block: 'kubectl get pods', expendable: 0 }],
  links: [{ text: 'Incident', url: 'https://lookout.example/incidents/1' }],
  actions: [{ text: 'Approve', action: approval }],
};

function settingsFor(slack, more = {}) {
  const tokens = { token: () => slack.token, appToken: () => slack.appToken };
  return { url: slack.url, timeout: 20_000, channel: 'C1', users: [{ id: 'U1' }], ...tokens, ...more };
}

function open(slack, more = {}) {
  const room = slackRoom({ ...slackSetup(settingsFor(slack, more)), clock: slack.clock });
  onTestFinished(room.close);
  return room;
}

function listen(room, heard = async () => {}) {
  const stop = new AbortController();
  const ear = { events: [], reasons: [], stop: () => Promise.all([stop.abort(), done]) };
  const listener = {
    heard: (events) => heard().then(() => ear.events.push(...events)),
    deaf: (reason) => ear.reasons.push(reason),
  };
  const done = room.listen(listener, stop.signal);
  onTestFinished(ear.stop);
  return ear;
}

const said = (more = {}) => ({
  type: 'message',
  channel: 'C1',
  user: 'U1',
  text: 'why?',
  ts: '2.0',
  thread_ts: '1.0',
  ...more,
});

describe('posting', () => {
  it('starts a thread, replies a second later with a rotated token, and edits', async () => {
    const slack = await startSlack();
    const room = open(slack);
    const { id } = await room.post({ card, key: 'a' }, signal);
    slack.token += '-rotated';
    expect(await room.post({ card, key: 'b', thread: id }, signal)).toMatchObject({ outcome: 'sent' });
    const resolved = { ...card, tone: 'good', headline: 'Resolved', parts: [], links: [], actions: [] };
    expect(await room.edit({ card: resolved, key: 'c', message: id }, signal)).toEqual({ outcome: 'sent', id });
    expect(await room.post({ card, key: 'a' }, signal)).toEqual({ outcome: 'sent', id });
    expect(slack.messages.map((message) => [message.thread_ts, shownText(message)])).toEqual([
      [undefined, '🟢 Resolved'],
      [id, '🔴 shop/api is down\nFix: Roll back apikubectl get pods\nIncident\nApprove'],
    ]);
  });

  it('keeps text as text, and shows no button that nobody hears', async () => {
    const slack = await startSlack();
    const room = open(slack, { appToken: undefined });
    const text = '<!channel> @here <@U1> *b* <https://a.example|x> &amp;';
    const loud = {
      ...card,
      headline: text,
      parts: [{ spans: [text, '', { code: text }], block: text, expendable: 0 }],
    };
    const { id } = await room.post({ card: loud, key: 'a' }, signal);
    const [message] = slack.messages;
    expect(message.effects).toEqual([]);
    await room.edit({ card: loud, key: 'b', message: id }, signal);
    expect(message.effects).toEqual([]);
    expect(message.text).toBe('&lt;!channel&gt; @\u2060here &lt;@U1&gt; *b* &lt;https://a.example|x&gt; &amp;amp;');
    expect(shownText(message).split(text)).toHaveLength(5);
    expect([room.listen, buttonsOf(message)]).toEqual([undefined, []]);
  });

  it.each([
    ['a headline', { headline: '&'.repeat(50_000) }, /&…/],
    ['a text', { parts: [{ spans: ['😀'.repeat(30_000)], expendable: 0 }] }, /Shortened to fit/],
    ['parts', { parts: Array.from({ length: 70 }, (_, at) => ({ spans: ['x'], expendable: at })) }, /Left out/],
    ['buttons', { actions: Array(30).fill({ text: 'y'.repeat(99), action: approval }) }, /y…/],
  ])('fits %s past the limit into a post and an edit', async (_, more, shown) => {
    const slack = await startSlack();
    const room = open(slack);
    const post = { card: { ...card, ...more }, key: 'a' };
    const { id } = await room.post(post, signal);
    expect(await room.edit({ ...post, message: id }, signal)).toEqual({ outcome: 'sent', id: slack.messages[0].ts });
    expect(shownText(slack.messages[0])).toMatch(shown);
  });

  it.each([
    [{ channel: 'COUT' }, undefined, 'retry', /not_in_channel\. Invite the app/],
    [{ channel: 'COLD' }, undefined, 'rejected', /is_archived\. Unarchive/],
    [{ token: () => 'old' }, undefined, 'retry', /invalid_auth\. Copy a current token/],
    [{}, { error: 'missing_scope', needed: 'chat:write' }, 'retry', /needs chat:write\)\. Add the scope/],
    [{}, { error: 'invalid_blocks' }, 'rejected', /Report this/],
    [{}, { status: 429 }, 'retry', /429/, 3000],
    [{}, { status: 503 }, 'retry', /503/],
    [{}, { status: 302 }, 'rejected', /Redirects are not followed/],
    [{}, { body: '<html>Sign in</html>' }, 'retry', /^The answer \(200\) is not from Slack's API/],
    [{}, { body: 'null' }, 'retry', /not from Slack's API/],
    [{ timeout: 20 }, { hang: true }, 'retry', /did not answer within 20 ms/],
  ])('tries once, and judges %j %j', async (more, fault, outcome, reason, afterMs = undefined) => {
    const slack = await startSlack();
    if (fault) slack.faults.push({ method: 'chat.postMessage', ...fault });
    const posted = await open(slack, more).post({ card, key: 'a' }, signal);
    expect(posted).toEqual({ outcome, reason: expect.stringMatching(reason), afterMs });
    if (!fault?.hang) expect(slack.calls).toEqual(['chat.postMessage']);
  });

  it('finds the post that internal_error hid', async () => {
    const slack = await startSlack();
    slack.faults.push({ method: 'chat.postMessage', after: true, error: 'internal_error' });
    expect(await open(slack).post({ card, key: 'a' }, signal)).toEqual({ outcome: 'sent', id: slack.messages[0].ts });
    expect(slack.messages).toHaveLength(1);
  });

  it.each([false, true])('does not repeat, after a restart, a post with a lost answer (reply: %s)', async (reply) => {
    const slack = await startSlack();
    slack.pageSize = 1;
    const room = open(slack);
    const { id } = await room.post({ card, key: 'first' }, signal);
    const post = { card, key: 'a', thread: reply ? id : undefined };
    const triedSince = slack.clock.now();
    slack.faults.push({ method: 'chat.postMessage', after: true, drop: true });
    expect(await room.post(post, signal)).toMatchObject({ outcome: 'retry' });
    await room.post({ ...post, key: 'later' }, signal);
    const restarted = open(slack);
    slack.faults.push({ method: reply ? 'conversations.replies' : 'conversations.history', status: 429 });
    expect(await restarted.post({ ...post, triedSince }, signal)).toMatchObject({ outcome: 'retry', afterMs: 3000 });
    expect(await restarted.post({ ...post, triedSince }, signal)).toEqual({
      outcome: 'sent',
      id: slack.messages[1].ts,
    });
    expect(slack.messages).toHaveLength(3);
  });

  it('posts again if the earlier attempt is not there, or the history is closed to it', async () => {
    const slack = await startSlack();
    const room = open(slack);
    await room.post({ card, key: 'a', triedSince: 1 }, signal);
    slack.scopes = ['chat:write'];
    await room.post({ card, key: 'b', triedSince: 1 }, signal);
    expect(slack.messages.map(({ metadata }) => metadata.event_payload.key)).toEqual(['a', 'b']);
  });
});

describe('listening', () => {
  const read = (event) => happeningIn({ event })?.eventsFor(botUser) ?? [];
  const thumb = {
    type: 'reaction_added',
    user: 'U1',
    item: { channel: 'C1', ts: '1.0' },
    item_user: botUser,
    event_ts: '3.0',
  };

  it.each([
    [`<@${botUser}>: is a &lt; b &amp;&amp; &amp;lt;?`, 'is a < b && &lt;?', true],
    ['&gt; quoted\nwhy <http://api.shop.svc|api.shop.svc>, <#C2|ops>?', 'why api.shop.svc, #ops?', false],
    ['<@U2> see <https://a.example/?a=1&amp;b=2> <!here>', '@U2 see https://a.example/?a=1&b=2 @here', false, true],
    ['```\n&gt; kept\n```', '```\n> kept\n```', false],
  ])('reads %j', (text, plain, mentionsLookout, mentionsOthers = undefined) => {
    expect(read(said({ text }))).toEqual([
      { type: 'message', id: 'C1:2.0', user: 'U1', thread: '1.0', text: plain, mentionsLookout, mentionsOthers },
    ]);
  });

  it('takes thumbs as verdicts', () => {
    const events = ['+1::skin-tone-3', '-1', 'eyes'].flatMap((reaction) => read({ ...thumb, reaction }));
    expect(events).toMatchObject(
      [true, false].map((right) => ({ message: '1.0', action: { type: 'verdict', right } })),
    );
  });

  it.each([
    said({ user: botUser }),
    said({ bot_id: 'B2' }),
    said({ subtype: 'message_changed' }),
    said({ type: 'app_mention', edited: { ts: '3.0' } }),
    said({ thread_ts: undefined }),
    { ...thumb, reaction: '+1', item_user: 'U2' },
  ])('ignores %j', (event) => expect(read(event)).toEqual([]));

  it('acknowledges only what is stored, and hears a mention once', async () => {
    const slack = await startSlack();
    const room = open(slack);
    const ear = listen(room, vi.fn().mockRejectedValueOnce(new Error('full')).mockResolvedValue(undefined));
    await room.post({ card, key: 'a' }, signal);
    await until(() => expect(ear.reasons).toEqual([undefined]));
    const mention = said({ text: `<@${botUser}> why?` });
    slack.event(mention);
    slack.send('events_api', { type: 'app_rate_limited' });
    const [message] = slack.messages;
    const stored = [
      slack.event(mention),
      slack.event({ ...mention, type: 'app_mention' }),
      slack.press('U1', message, buttonsOf(message)[0]),
    ];
    await until(() => expect(slack.acks).toEqual(stored));
    expect(ear.events).toMatchObject([{ text: 'why?' }, { user: 'U1', message: message.ts, action: approval }]);
  });

  it('shares one socket between channels, across a routine disconnect', async () => {
    const slack = await startSlack();
    const rooms = [open(slack), open(slack, { channel: 'C2' })];
    const first = listen(rooms[0]);
    await until(() => expect(first.reasons).toEqual([undefined]));
    slack.event(said({ channel: 'C2' }));
    const unconfigured = slack.event(said({ channel: 'C9' }));
    await until(() => expect(slack.acks).toEqual([unconfigured]));
    const second = listen(rooms[1]);
    slack.sockets[0].send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    await until(() => expect(first.reasons).toEqual([undefined, undefined]));
    slack.event(said());
    await until(() => expect(first.events).toMatchObject([{ id: 'C1:2.0' }]));
    await first.stop();
    slack.event(said({ channel: 'C2' }));
    await until(() => expect(second.events).toMatchObject([{ id: 'C2:2.0' }]));
    expect(slack.calls.filter((method) => method.startsWith('apps.'))).toHaveLength(2);
    await second.stop();
    await until(() => expect(slack.sockets).toEqual([]));
  });

  it('says why it is deaf, and when that is over', async () => {
    const slack = await startSlack();
    slack.faults.push({ method: 'apps.connections.open', error: 'invalid_auth' });
    slack.faults.push({ method: 'apps.connections.open', url: slack.url.replace('http', 'ws') });
    const { reasons } = listen(open(slack));
    await until(() => expect(reasons).toHaveLength(3));
    expect(reasons).toEqual([
      expect.stringMatching(/^appToken: Slack answered invalid_auth/),
      expect.stringMatching(/did not open/),
      undefined,
    ]);
  });
});

it.each([
  [{}, 'ok', /^The app is in C1, and may listen/],
  [{ token: () => 'old' }, 'failed', /^token: .*invalid_auth/],
  [{ channel: 'COUT' }, 'failed', /^channel COUT: .*not_in_channel/],
  [{ appToken: () => 'old' }, 'failed', /^appToken: .*invalid_auth/],
])('doctor finds %j %s, and posts nothing', async (more, status, detail) => {
  const slack = await startSlack();
  expect(await examineSlack('slack', settingsFor(slack, more))).toMatchObject({
    status,
    detail: expect.stringMatching(detail),
  });
  expect([slack.messages, slack.sockets]).toEqual([[], []]);
});
