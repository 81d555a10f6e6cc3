import { expect, it } from 'vitest';
import { iso } from '../../domain/text.ts';
import { decided, expiry } from '../../incidents/runs/approval.ts';
import { bench, ops } from './testing/bench.ts';

const down = { outcome: 'retry', reason: 'The cluster does not answer.' };
const names = (length) => Array.from({ length }, (_, at) => `c${at}`);
const cost = { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
const lists = { alerts: [], findings: [], evidence: [], runbooks: [], recalled: [], ruledOut: [], gaps: [] };
const report = {
  schema: 1,
  id: 'r',
  at: iso(0),
  revision: 1,
  final: true,
  subject: 's',
  summary: 'All is well.',
  status: 'healthy',
  cost,
  ...lists,
};
const well = { summary: report.summary, report };

it('shows the live cluster at once, tries the other five times in ten minutes, and ends without it', async () => {
  const { add, claim, settle, finish, desk, clock } = await bench();
  const { id } = await add(['eu', 'us']);
  const [eu, us] = await claim();
  await finish(eu, well);
  await settle(us, down);
  const early = await desk.get(id);
  expect(early.state).toBe('waiting');
  expect(early.result.summary).toBe('Answers from 1 of 2 clusters, none from us. eu: All is well.');
  expect(early.result.report).toMatchObject({ final: false, gaps: [{ reason: expect.stringContaining(down.reason) }] });

  const start = clock.now;
  for (let tries = 1; tries < 5; tries++) {
    clock.now = Date.parse((await desk.get(us.task.id)).retry.at) - 1;
    expect(await claim()).toEqual([]);
    clock.now += 1;
    await settle((await claim())[0], down);
  }
  expect(clock.now - start).toBe(600_000);
  const text = "us: The cluster does not answer. Reply to try again, or cancel a cluster's card to end without it.";
  expect(await desk.get(id)).toMatchObject({
    state: 'blocked',
    needs: { text },
    result: { summary: early.result.summary },
  });

  expect((await desk.cancel(us.task.id, ops)).result).toEqual({ summary: `Cancelled by ops. ${down.reason}` });
  expect(await claim()).toMatchObject([{ task: { id, needs: null } }]);
});

it('queues one message for forty children, and shares the workers', async () => {
  const { add, claim, finish, store, clock } = await bench();
  await add(names(40), { chat: { channel: 'chat', thread: 't' } });
  const large = await claim();
  expect(large).toHaveLength(6);
  for (const _ of [1, 2, 3]) await add(['hanging']);
  expect((await claim()).map(({ task }) => task.clusters)).toEqual([['hanging'], ['hanging']]);
  for (const card of large) await finish(card, well);
  const { id } = await add(['late']);
  expect(await claim(1)).toMatchObject([{ task: { clusters: ['c6'] } }]);
  expect(await claim(1)).toMatchObject([{ task: { id } }]);

  expect((await store.backlog()).messages).toBe(1);
  const [{ notification }] = await store.transact(({ outbox }) =>
    outbox.claim('chat', { limit: 9, now: clock.now, until: 0 }),
  );
  expect(notification).toMatchObject({ event: 'task', thread: 't', task: { state: 'waiting' } });
  expect(notification.task.result.summary).toBe(
    'Answers from 6 of 40 clusters, none from c6, c7, c8 and 31 more. c0, c1, c2 and 3 more: All is well.',
  );
});

it('lets the tally of a large request lag only while children are still to start', async () => {
  const { add, claim, finish, store, clock } = await bench();
  const { id } = await add(names(51));
  const summary = async () => (await store.tasks.record(id)).task.result?.summary;
  const [first, ...rest] = await claim();
  await finish(first, well);
  expect(await summary()).toBeUndefined();
  clock.now += 2000;
  for (const card of rest) await finish(card, well);
  expect(await summary()).toContain('Answers from 2 of 51');
  let cards = await claim();
  for (; cards[0].task.id !== id; cards = await claim()) for (const card of cards) await finish(card, well);
  expect(await summary()).toContain('Answers from 51 of 51');
  await add(names(110));
  expect(await store.tasks.tickets()).toHaveLength(101);
});

async function awaitingApproval() {
  const board = await bench();
  const { store, clock } = board;
  const { id } = await board.add([], { kind: 'agent' });
  const waitingFor = { call: 'c1', tool: 'create', arguments: '{}' };
  const run = await store.transact(async ({ runs }) => {
    const added = await runs.add({ cluster: '', incident: null, question: 'q', task: id, priority: 0 }, clock.now);
    const waiting = { ...added, state: 'waiting', waitingFor, dueAt: clock.now + 1000 };
    await runs.save(waiting, clock.now);
    return waiting;
  });
  const approval = { run: run.id, ...waitingFor, expiresAt: iso(run.dueAt) };
  await board.settle((await board.claim())[0], { outcome: 'blocked', needs: { text: 'Approve.', approval } });
  return { ...board, id, run };
}

it('takes one decision on the very call, from a named user, and no reply in its place', async () => {
  const { desk, store, claim, id, run } = await awaitingApproval();
  const yes = { call: 'c1', approve: true };
  expect(await claim()).toEqual([]);
  expect((await desk.reply(id, 'Yes.', ops)).reason).toBe(
    'The task waits for a decision on a call. Approve or refuse that.',
  );
  expect((await desk.decide(id, yes, { ...ops, name: null })).declined).toBe('forbidden');
  expect((await desk.decide(id, { ...yes, call: 'c2' }, ops)).declined).toBe('conflict');
  expect(await desk.decide(id, yes, ops)).toMatchObject({ state: 'queued', needs: null });
  expect(await store.runs.head(run.id)).toMatchObject({ state: 'queued', decision: { approved: true, by: 'ops' } });
  expect((await desk.decide(id, yes, ops)).declined).toBe('conflict');
});

it('wakes a card whose approval has expired', async () => {
  const { desk, store, clock, claim, id, run } = await awaitingApproval();
  clock.now = run.dueAt;
  expect((await desk.decide(id, { call: 'c1', approve: true }, ops)).reason).toContain('has passed');
  await store.transact(({ runs }) => runs.save(decided(run, expiry(clock.now)), clock.now));
  expect(await claim()).toMatchObject([{ task: { id } }]);
});

it.each([false, true])('withdraws the call of a cancelled card (already approved: %s)', async (approved) => {
  const { desk, store, id, run } = await awaitingApproval();
  if (approved) await desk.decide(id, { call: 'c1', approve: true }, ops);
  await desk.cancel(id, ops);
  expect(await store.runs.head(run.id)).toMatchObject({ state: 'done', outcome: 'superseded', decision: null });
});

it('refuses what is too long, too many or not allowed, and rolls back with its transaction', async () => {
  const { add, desk, store } = await bench();
  expect((await add(['eu'], { request: 'x'.repeat(2001) })).reason).toBe(
    'A request must be text of 1 to 2,000 characters.',
  );
  expect((await desk.add({ request: 'Why?' }, { name: 'guest', can: ['read'] })).declined).toBe('forbidden');
  expect((await add(names(5000))).reason).toContain('at most 5,000 open cards');
  const failing = store.transact(async (tx) => {
    await desk.add({ request: 'Why?' }, ops, tx);
    throw new Error('Later work failed.');
  });
  await expect(failing).rejects.toThrow('Later work failed.');
  const { id } = await add(['eu'], { key: 'k' });
  expect((await add(['eu'], { key: 'k', request: 'How?' })).declined).toBe('conflict');
  const more = await Promise.all(names(100).map(() => add(['eu'])));
  expect(more.filter(({ declined }) => declined)).toMatchObject([{ declined: 'busy' }]);
  expect((await add(['eu'], { key: 'k' })).id).toBe(id);
});
