import { expect, it, onTestFinished } from 'vitest';
import { fitCard } from '../src/channels/cards/fit.ts';
import { proposalCard } from '../src/channels/cards/proposal.ts';
import { settings as base, read } from '../src/channels/testing/reports.ts';
import { threadedChannel } from '../src/channels/threaded.ts';
import { threadlessChannel } from '../src/channels/threadless.ts';
import { handle } from '../src/incidents/chat/handle.ts';
import { keep, wishesIn } from '../src/incidents/chat/hear.ts';
import { pressed, said, users } from '../src/incidents/chat/testing/talk.ts';
import { patchOf, signal, testWorld } from '../src/incidents/proposals/testing/world.ts';

const settings = { ...base, publicUrl: 'https://lookout.example/' };
const ops = { user: 'ops' };
const asks = { tiers: { 1: 'ask', 2: 'ask', 3: 'report' } };
const headlines = (posts) => posts.map(({ card }) => card.headline.replace('[SRE] ', ''));
const codeOn = ({ card }) => card.parts.find(({ label }) => label === 'Decide').spans[0].code;

/** The real flow, channel and conversation around a room that remembers its posts. */
async function openRoom(policy = asks, proposes = true) {
  const world = await testWorld(policy);
  const { store } = world;
  onTestFinished(() => store.close());
  const posts = [];
  const room = { post: async (post) => ({ outcome: 'sent', id: `m${posts.push(post)}` }) };
  const channel = threadedChannel(room, store, settings);
  const claim = () => ({ limit: 10, now: Math.max(world.now, Date.now()), until: world.now + 3_600_000 });
  const incident = await world.fire('prod', 'f1', proposes);
  await world.told();
  await store.transact(async ({ threads }) => {
    await threads.save(incident, 'hook', { root: 'root', ending: null, last: '', gist: {} });
    await threads.putMessage('hook', 'root', { incidentId: incident, revision: 1 });
  });

  async function news(ms = 0) {
    const from = posts.length;
    await world.run(ms);
    const due = () => store.transact(({ outbox }) => outbox.claim('hook', claim()));
    for (let batch = await due(); batch.length > 0; batch = await due()) {
      for (const message of batch) {
        if (message.notification.event !== 'report') await channel(message, signal);
        await store.transact(({ outbox }) => outbox.complete(message));
      }
    }
    return posts.slice(from);
  }

  async function say(event) {
    await store.transact((tx) => keep(tx, 'hook', wishesIn([event], users, []), Date.now()));
    for (const heard of await store.transact(({ chatEvents }) => chatEvents.claim('hook', claim()))) {
      await handle(heard, signal, { ...world.options, users, hasModel: false, proposals: world.desk });
    }
    world.now = Math.max(world.now, Date.now());
    return headlines(await news());
  }
  return { world, incident, news, say };
}

it('asks in the thread, lets only an approver approve, once, and tells how it ended', async () => {
  const { world, news, say } = await openRoom();
  const [asked] = await news();
  expect(asked).toMatchObject({ thread: 'root', card: { headline: '[SRE] Approval needed: Raise it · prod' } });
  expect(asked.card.links[0].url).toBe(`https://lookout.example/proposals/${(await world.all())[0].id}`);
  expect(read(asked.card)).toMatch(/Tier 2: .*\d\d:\d\d UTC/s);
  const press = (user) => say(pressed(asked.card.actions[0].action, { message: 'm1', user }));
  expect(await press('ada')).toEqual([expect.stringContaining('needs "approve"')]);
  expect(await press('stranger')).toEqual([expect.stringContaining('only the users listed')]);
  expect(await say(said('approve', ops))).toEqual([expect.stringContaining('Nothing was decided')]);
  expect(world.pushes).toEqual([]);
  expect(await press('ops')).toEqual(['Approved, and being published: Raise it.', 'Fix proposed: Raise it · prod']);
  expect(await say(said(codeOn(asked), ops))).toEqual([expect.stringContaining('already approved by ops')]);
  world.pulls[0].state = 'merged';
  expect(headlines([...(await news(600_000)), ...(await news(5000))])).toEqual(['The fix worked: Raise it · prod']);
});

it('binds a button and a code to the diff on their own card', async () => {
  const { world, incident, news, say } = await openRoom();
  const [old] = await news();
  world.patch = patchOf('b');
  await world.report(incident);
  const [fresh] = await news();
  const stale = pressed(old.card.actions[0].action, { message: 'm1', ...ops });
  expect(await say(stale)).toEqual([expect.stringContaining('has another diff')]);
  expect(await say(said(codeOn(old), ops))).toEqual([expect.stringContaining('newest card')]);
  expect(await say(said(codeOn(fresh).replace('approve', 'deny'), ops))).toEqual(['Proposal closed: Raise it · prod']);
  expect(world.pushes).toEqual([]);
});

it('refuses an approval that comes too late', async () => {
  const { news, say } = await openRoom();
  const [asked] = await news();
  await news(5 * 3_600_000);
  const decided = await say(said(codeOn(asked), ops));
  expect(decided).toEqual([
    expect.stringMatching(/^Nothing was decided\. (Nobody decided in time|The proposal is closed)/),
  ]);
});

it('drafts on "propose", with one message, and tells of a conflict once', async () => {
  const { world, news, say } = await openRoom({ tiers: { 1: 'open', 2: 'open', 3: 'report' } }, false);
  expect(await say(said('propose'))).toEqual(['Fix proposed: Raise it · prod']);
  expect(await say(said('Propose!'))).toEqual([expect.stringMatching(/^Proposal \w+ is for this/)]);
  world.conflict = { refused: 'api.yaml has changed.' };
  const told = [];
  for (let hour = 0; hour < 4; hour++) told.push(...headlines(await news(3_600_000)));
  expect(told).toEqual(['The fix has a conflict: Raise it · prod']);
});

it('posts a proposal that has no incident, with its buttons', async () => {
  const { world, news } = await openRoom(asks, false);
  const { proposal } = await world.desk.request({ cluster: 'prod', request: 'More', by: 'ada' }, signal);
  world.now = Date.now();
  const [{ card, thread }] = await news();
  expect(thread).toBeUndefined();
  const subject = expect.stringContaining(proposal.id);
  expect(card.actions.map(({ action }) => action)).toEqual(
    [true, false].map((approve) => ({ type: 'approval', subject, approve })),
  );
});

it('offers approval only beside the whole diff, and never without threads', async () => {
  const { world } = await openRoom();
  await world.run();
  const [notification] = await world.told();
  const cardOf = (diff) =>
    proposalCard(
      { ...notification, proposal: { ...notification.proposal, patch: patchOf('a', 'model', { diff }) } },
      settings,
    );
  expect(read(cardOf('+a: \u202eb\n'))).toContain('+a: \\u{202e}b');
  const shortened = fitCard(
    cardOf('+a: 1\n'.repeat(300)),
    (card) => card,
    (card) => read(card).length < 900,
  );
  for (const card of [cardOf('+a: 1\n'.repeat(500)), shortened]) {
    expect(card.actions.map(({ text }) => text)).toEqual(['Deny']);
    expect(read(card)).not.toMatch(/approve [0-9a-f]{6}\b/);
  }
  const sent = [];
  await threadlessChannel(async (card) => sent.push(card), world.store, settings)({ notification }, signal);
  expect(sent).toMatchObject([{ headline: '[SRE] Approval needed: Raise it · prod', actions: [] }]);
});
