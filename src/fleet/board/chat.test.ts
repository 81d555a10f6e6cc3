import { describe, expect, it } from 'vitest';
import { threadedChannel } from '../../channels/threaded.ts';
import { threadlessChannel } from '../../channels/threadless.ts';
import { approvalCode, proposalSubject } from '../../domain/approval-subjects.ts';
import { handle } from '../../incidents/chat/handle.ts';
import { keep, wishesIn } from '../../incidents/chat/hear.ts';
import { admitAlerts } from '../../incidents/intake.ts';
import { defaultPolicy } from '../../incidents/policy.ts';
import { patchOf, signal as running, testWorld } from '../../incidents/proposals/testing/world.ts';
import { firing } from '../../incidents/testing/pipeline.ts';
import { createTaskDesk } from './desk.ts';
import { bench, ops, planner } from './testing/bench.ts';

const users = [
  { id: 'ada', can: ['ask'] },
  { id: 'bob', can: ['ask', 'curate'] },
  { id: 'ops', can: ['approve'] },
];
const fleet = [
  { name: 'eu', alertLabels: { site: 'eu', env: 'prod' } },
  { name: 'us', alertLabels: { site: 'us', env: 'prod' } },
  { name: 'dev', alertLabels: { site: 'dev' } },
];
const settings = { links: [], repositories: [], interactive: true };
const claim = () => ({ limit: 100, now: Date.now() + 60_000, until: Date.now() + 3_600_000 });
const textOf = ({ headline, parts }) => JSON.stringify([headline, parts]);
const blocked = (text) => ({ outcome: 'blocked', needs: { text } });
const call = { run: 'r', call: 'c', tool: 'delete', arguments: '{}', expiresAt: '2030-01-01T00:00:00Z' };
const asksForCall = { outcome: 'blocked', needs: { text: 'Approve it.', approval: call } };

/** The board, and a room that drops a post whose key it knows, as the real ones do. */
async function openRoom({ clusters = ['eu'], name = 'chat', threads = true, match = undefined } = {}) {
  const board = await bench();
  const { store } = board;
  const posts = [];
  const room = {
    async post({ key, card, thread }) {
      if (!posts.some((each) => each.key === key)) posts.push({ key, card, thread, id: `m${posts.length}` });
      return { outcome: 'sent', id: posts.find((each) => each.key === key).id };
    },
    async edit({ card, message }) {
      posts.find(({ id }) => id === message).card = card;
      return { outcome: 'sent', id: message };
    },
  };
  const channel = threads
    ? threadedChannel(room, store, settings)
    : threadlessChannel(async (card) => posts.push({ card }) && { outcome: 'sent' }, store, settings);
  const decisions = [];
  const desk = createTaskDesk({
    ...{ store, redact: [], now: () => board.clock.now, agentIn: () => 'automation' },
    planner: (asked) => ({ ...planner({ clusters: match ? asked.among : clusters }), agent: asked.agent }),
  });
  const tasks = { ...desk, decide: async (id, decision, by) => decisions.push([id, decision, by.name]) && {} };
  const routes = new Map([[name, { match }]]);
  const options = { store, users, tasks, routes, clusters: fleet, redact: [], observe() {} };
  let serial = 0;

  /** Each message is delivered twice, as after a crash before it was marked. */
  async function deliver() {
    for (;;) {
      const [message] = await store.transact(({ outbox }) => outbox.claim(name, { ...claim(), limit: 1 }));
      if (!message) return posts.map(({ card }) => card.headline);
      await channel(message, running);
      await channel({ ...message, attempt: 2 }, running);
      await store.transact(({ outbox }) => outbox.complete(message));
    }
  }

  async function hear(...given) {
    const events = given.map((event) => ({ id: `e${++serial}`, user: 'ada', ...event }));
    await store.transact((tx) => keep(tx, name, wishesIn(events, users, []), Date.now()));
    for (const said of await store.transact(({ chatEvents }) => chatEvents.claim(name, claim()))) {
      await handle(said, running, options);
    }
    return deliver();
  }

  const say = (text, rest = {}) => hear({ type: 'message', thread: 'root', mentionsLookout: false, text, ...rest });
  return {
    ...{ ...board, posts, decisions, deliver, hear, say },
    ask: (text = 'is shop well', rest = {}) => say(text, { id: 'root', mentionsLookout: true, ...rest }),
    cards: async () => (await store.tasks.list({ limit: 10 })).items,
  };
}

describe('the board in chat', () => {
  it("follows a request in one message, and posts only for a person's sake and the result", async () => {
    const room = await openRoom({ clusters: ['eu', 'us'] });
    await room.ask();
    expect(await room.ask()).toEqual(['Working: is shop well']);
    expect(await room.cards()).toMatchObject([{ agent: 'automation', requestedBy: 'ada' }]);
    const [first, second] = await room.claim();
    await room.finish(first, { summary: 'All is well.' });
    expect(await room.say('thanks')).toHaveLength(1);
    expect(textOf(room.posts[0].card)).toMatch(/1 of 2 clusters.*All is well.*Waiting for/);

    await room.settle(second, blocked('The token has expired.'));
    expect(await room.deliver()).toEqual(['Blocked: is shop well', 'Blocked: is shop well']);
    await room.say('renewed', { user: 'ops' });
    await room.say('@bob can you renew it');
    expect(await room.cards()).toMatchObject([{ state: 'blocked' }]);
    await room.say('renewed it');
    expect(await room.cards()).toMatchObject([{ state: 'waiting', replies: [{ by: 'ada', text: 'renewed it' }] }]);
    await room.finish((await room.claim())[0], { summary: 'Fine.' });
    await room.finish((await room.claim())[0], { summary: 'Both are well.' });
    expect(await room.deliver()).toEqual(['Done: is shop well', 'Blocked: is shop well', 'Done: is shop well']);
    expect(textOf(room.posts[2].card)).toContain('Both are well.');
    expect(room.posts.map(({ thread }) => thread)).toEqual(['root', 'root', 'root']);
  });

  it('lists, shows and cancels for those who may ask, and stays out otherwise', async () => {
    const room = await openRoom();
    expect(await room.ask('hello', { id: 'x', thread: 'x', user: 'eve' })).toEqual([]);
    expect(await room.say('is it down?', { thread: 'other' })).toEqual([]);
    await room.ask();
    await room.ask('tasks', { id: 'y', thread: 'y' });
    await room.say('status');
    await room.say('cancel', { user: 'ops' });
    expect(await room.say('cancel')).toEqual([
      'Cancelled: is shop well',
      'One task is open.',
      'Queued: is shop well',
      expect.stringContaining('needs "ask"'),
      'Cancelled: is shop well',
    ]);
  });

  it.each([
    ['{"id":"7"}', [true, false], 1],
    [`{"id":"${'7'.repeat(3000)}"}`, [false], 0],
  ])('approves only a call that it has shown whole (%#)', async (given, choices, approvals) => {
    const room = await openRoom();
    await room.ask();
    const approval = { run: 'r', call: 'c', tool: 'delete', arguments: given, expiresAt: '2030-01-01T00:00:00Z' };
    await room.settle((await room.claim())[0], { outcome: 'blocked', needs: { text: 'Approve it.', approval } });
    await room.deliver();
    const [progress, asking] = room.posts;
    expect(progress.card.actions).toEqual([]);
    expect(asking.card.actions.map(({ action }) => action.approve)).toEqual(choices);
    expect(asking.card.parts[0].block).toBe(approvals ? `delete ${given}` : undefined);
    await room.say('approve');
    await room.say('approve', { user: 'ops' });
    expect(room.decisions).toHaveLength(approvals);
    await room.hear({ type: 'action', user: 'ops', message: asking.id, action: asking.card.actions.at(-1).action });
    expect(room.decisions.at(-1)).toEqual([(await room.cards())[0].id, { call: 'c', approve: false }, 'ops']);
    expect(room.posts.at(-1)).toMatchObject({ thread: 'root', card: { headline: 'Denied: the call to delete.' } });
  });

  it.each([
    ['recheck', 'recheck'],
    ['Note: the token is new', 'Note: the token is new'],
  ])('takes "%s" for the reply that a blocked task waits for', async (words, text) => {
    const room = await openRoom();
    await room.ask();
    await room.settle((await room.claim())[0], blocked('The token has expired.'));
    await room.say(words, { user: 'bob' });
    expect(await room.cards()).toMatchObject([{ state: 'queued', replies: [{ text }] }]);
  });

  it('cancels a request that was taken back while Lookout was away', async () => {
    const room = await openRoom();
    const message = { type: 'message', thread: 'root' };
    const request = { ...message, id: 'root', text: 'delete it', mentionsLookout: true };
    expect(await room.hear(request, { ...message, text: 'cancel' })).toEqual(['Cancelled: delete it']);
  });

  it("takes no bare word for one of several clusters' calls, and refuses a stranger in the thread", async () => {
    const room = await openRoom({ clusters: ['eu', 'us'] });
    await room.ask();
    await room.settle((await room.claim())[0], asksForCall);
    await room.deliver();
    const { id, card } = room.posts.at(-1);
    expect((await room.say('approve', { user: 'ops' })).at(-1)).toMatch(/^Nothing was decided/);
    await room.hear({ type: 'action', user: 'eve', message: id, action: card.actions[0].action });
    expect(room.posts.map(({ thread }) => thread)).toEqual(Array(4).fill('root'));
    expect(room.decisions).toEqual([]);
  });

  it('gives a channel without threads no progress', async () => {
    const room = await openRoom({ threads: false });
    await room.add(['eu'], { chat: { channel: 'chat' } });
    expect(await room.deliver()).toEqual([]);
    await room.finish((await room.claim())[0], { summary: 'Fine.' });
    expect(await room.deliver()).toEqual(['Done: Why?']);
  });

  it('takes a decision on a proposal that has no incident', async () => {
    const room = await openRoom();
    const world = await testWorld({ tiers: { 1: 'ask', 2: 'ask', 3: 'report' } }, room.store);
    world.patch = patchOf('a', 'memory-limit');
    const { proposal } = await world.desk.request({ cluster: 'prod', request: 'More memory', by: 'ada' }, running);
    const notification = { event: 'proposal', proposal, report: null, incident: { id: proposal.id, state: 'open' } };
    await room.store.transact(({ outbox }) => outbox.roll('chat', notification, 0, 0));
    await room.deliver();
    const [{ id, card }] = room.posts;
    await room.hear({ type: 'action', user: 'ops', message: id, action: card.actions[0].action });
    expect((await room.store.proposals.get(proposal.id)).approval).toMatchObject({ by: 'ops' });
  });

  it("confirms the denial of a task's proposal in the task's thread", async () => {
    const room = await openRoom();
    const world = await testWorld({ tiers: { 1: 'ask', 2: 'ask', 3: 'report' } }, room.store);
    world.patch = patchOf('a', 'memory-limit');
    const { proposal } = await world.desk.request({ cluster: 'prod', request: 'More memory', by: 'ada' }, running);
    await room.ask();
    await room.finish((await room.claim())[0], { summary: 'Proposed.', proposals: [proposal.id] });
    await room.deliver();
    const said = await room.say(`deny ${approvalCode(proposalSubject(proposal))}`, { user: 'ops' });
    expect(said.at(-1)).toBe('Denied. The proposal is closed.');
    expect((await room.store.proposals.get(proposal.id)).state).not.toBe('awaiting-approval');
  });
});

describe("in the thread of the fleet's morning report", () => {
  /** A channel with a `match` hears under the incident of its first cluster. */
  async function openMorning(match = undefined) {
    const room = await openRoom({ match });
    const sweep = { labels: { alertname: 'ScheduledHealthSweep' }, annotations: {} };
    const occasion = { channels: [], policy: defaultPolicy, now: Date.now(), clusters: fleet };
    await room.store.transact((tx) => admitAlerts(tx, [{ ...firing(), ...sweep }], occasion));
    const { items } = await room.store.incidents.list({ limit: 10 });
    const { id } = items.find(({ cluster }) => cluster === (match ? 'eu' : ''));
    await room.store.transact(({ threads }) => threads.putMessage('chat', 'root', { incidentId: id, revision: 1 }));
    const states = async () => Object.fromEntries((await room.cards()).map(({ request, state }) => [request, state]));
    return { ...room, states };
  }

  it.each([false, true])(
    'gives a reply to the blocked card, and a question a new one (mention: %s)',
    async (mentionsLookout) => {
      const room = await openMorning();
      await room.say('is shop well?');
      await room.say('good morning');
      await room.settle((await room.claim())[0], blocked('The token has expired.'));
      await room.say('is cart well?', { mentionsLookout });
      expect(await room.say('not mine to renew', { user: 'ops' })).toHaveLength(3);
      expect(await room.states()).toEqual({ 'is shop well?': 'blocked', 'is cart well?': 'queued' });
      await room.say('renewed it', { mentionsLookout });
      const replies = (await room.cards()).flatMap((card) => card.replies.map(({ text }) => [card.request, text]));
      expect(replies).toEqual([['is shop well?', 'renewed it']]);
      expect(await room.states()).toEqual({ 'is shop well?': 'queued', 'is cart well?': 'queued' });
    },
  );

  it.each([
    [{ clusters: ['eu', 'dev', 'gone'] }, ['eu', 'dev']],
    [{ labels: { env: 'prod' } }, ['eu', 'us']],
    [{ clusters: ['eu', 'us'], labels: { alertname: 'ScheduledHealthSweep' } }, ['eu', 'us']],
  ])('asks every cluster that a channel with %j heard of', async (match, clusters) => {
    const room = await openMorning(match);
    await room.say('is shop well?');
    expect(await room.cards()).toMatchObject([{ request: 'is shop well?', clusters }]);
    await room.say('cancel');
    expect(await room.states()).toEqual({ 'is shop well?': 'cancelled' });
  });

  it("cancels the only open card or the speaker's own, and never guesses", async () => {
    const room = await openMorning();
    await room.add(['eu'], { chat: { channel: 'chat', thread: 'elsewhere' } });
    await room.say('one?');
    await room.say('two?');
    await room.say('three?', { user: 'bob' });
    expect((await room.say('cancel')).at(-1)).toMatch(/^Nothing was cancelled/);
    await room.say('cancel', { user: 'bob' });
    expect(await room.states()).toMatchObject({ 'one?': 'queued', 'two?': 'queued', 'three?': 'cancelled' });
    await room.desk.cancel((await room.cards()).find(({ request }) => request === 'one?').id, ops);
    await room.say('cancel', { user: 'bob' });
    expect(await room.states()).toMatchObject({ 'two?': 'cancelled', 'Why?': 'queued' });
  });

  it("decides a card's call by its code", async () => {
    const room = await openMorning();
    await room.say('is shop well?');
    await room.settle((await room.claim())[0], asksForCall);
    await room.deliver();
    await room.say(room.posts.at(-1).card.parts.at(-1).spans[0].code, { user: 'ops' });
    expect(room.decisions).toEqual([[(await room.cards())[0].id, { call: 'c', approve: true }, 'ops']]);
  });
});
