import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { approvalCode } from '../../domain/approval-subjects.ts';
import { LeaseLost } from '../../domain/work.ts';
import { temporaryFolder } from '../../store/testing/temporary.ts';
import { testPipeline } from '../testing/pipeline.ts';
import { claim, cluster, openTalk, pressed, said, users } from './testing/talk.ts';

const onDisk = () => `sqlite:${join(temporaryFolder(), 'lookout.db')}`;
const textOf = ({ headline, parts }) => [headline, ...parts.map((part) => JSON.stringify(part))].join('\n');
const memoryOf = async ({ store }) => (await store.memory.list({ limit: 10 })).items;
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('without a model', () => {
  it('answers each command, and lists the evidence that it cites', async () => {
    const talk = await openTalk();
    for (const text of ['status', 'why api', 'changes', 'recheck', 'what broke?']) {
      const cards = await talk.say(said(text));
      expect(cards).toHaveLength(1);
      const shown = textOf(cards[0]);
      expect(shown).toContain('256Mi -> 64Mi');
      const cited = shown.match(/\b[eE]\d+(?=[,\]])/g);
      expect(cards[0].parts.map(({ label }) => label)).toEqual(expect.arrayContaining(cited));
      expect(shown.includes('No model is configured')).toBe(text === 'what broke?');
    }
    expect(await talk.headlines(said('why apii'))).toEqual(matching(/named "apii"\. Did you mean "api"/));
    expect(textOf((await talk.say(said('help')))[0])).toContain('why <object>');
    expect(await talk.store.backlog()).toMatchObject({ jobs: 0 });
  });

  it('has the incident investigated when a recheck finds something else', async () => {
    const talk = await openTalk();
    await talk.revise({ ...talk.report, revision: 2, findings: [] });
    expect(await talk.headlines(said('recheck'))).toEqual(matching(/what it finds now/));
    expect(await talk.store.backlog()).toMatchObject({ jobs: 1 });
  });

  it('judges the revision that the message showed, and keeps a note', async () => {
    const talk = await openTalk();
    const [first] = talk.report.findings;
    await talk.revise({ ...talk.report, revision: 2, findings: [{ ...first, fingerprint: 'other', title: 'Other' }] });
    expect(await talk.headlines(pressed({ type: 'verdict', right: false }))).toEqual(matching(/^Marked wrong/));
    expect(await memoryOf(talk)).toMatchObject([{ fingerprint: first.fingerprint, standing: 'wrong', by: 'ada' }]);
    expect(await talk.headlines(said('note the cache grows'))).toEqual(['Noted.']);
    expect(await memoryOf(talk)).toContainEqual(expect.objectContaining({ text: 'the cache grows', by: 'ada' }));
  });
});

describe('who is answered', () => {
  it('tells a stranger, and a user without the right, once, and ignores other threads', async () => {
    const talk = await openTalk();
    const bot = () => said('status', { user: 'bot' });
    const ops = () => said('note x', { user: 'ops' });
    const aside = [said('lunch?', { user: 'eve' }), pressed({ type: 'verdict', right: true }, { user: 'eve' })];
    expect(await talk.headlines(bot(), bot(), ops(), ops(), ...aside, said('status', { thread: 'other' }))).toEqual(
      matching(/only the users listed/, /needs "curate"/),
    );
    expect(await talk.say(bot(), ops())).toEqual([]);
    expect(await memoryOf(talk)).toEqual([]);
  });

  it('redacts, audits and limits questions', async () => {
    const talk = await openTalk();
    const secret = ['ghp', 'a1B2c3D4e5'.repeat(4).slice(0, 36)].join('_');
    await talk.hear(said(`is ${secret} valid?`));
    const [stored] = await talk.claim();
    expect(stored.intent.text).toMatch(/^is .*redacted.* valid\?$/i);
    await talk.handle(stored);
    expect(talk.activities).toMatchObject([{ type: 'chat-handled', user: 'ada', question: stored.intent.text }]);
    await talk.say();
    expect(await talk.headlines(said(`${'x '.repeat(1000)}?`))).toEqual(matching(/longer than 2,000/));
    const flood = await talk.headlines(...Array.from({ length: 20 }, () => said('help')));
    expect(flood.slice(7)).toEqual(matching(/^What Lookout/, /more than 10 requests/));
  });

  it('waits for the id of a message that is still being posted', async () => {
    const talk = await openTalk();
    await talk.hear(said('help'));
    await talk.work();
    await talk.store.transact(({ outbox }) => outbox.claim('chat', claim()));
    await talk.hear(said('status', { thread: 'new' }));
    await talk.work();
    await talk.store.transact(({ threads }) =>
      threads.putMessage('chat', 'new', { incidentId: talk.incident, revision: 1 }),
    );
    await talk.store.recover(Date.now());
    expect(await talk.headlines()).toEqual(matching(/^What Lookout/, /still firing/));
  });
});

describe('exactly once', () => {
  it('answers once with a restart and a redelivery after every step', async () => {
    const talk = await openTalk({ url: onDisk() });
    const events = [said('what broke?'), said('note the cache grows')];
    for (const step of [talk.claim, talk.work, talk.run, talk.claim, talk.work]) {
      await talk.hear(...events);
      await talk.restart();
      await step();
    }
    await talk.restart();
    expect(await talk.headlines(...events)).toEqual(['Noted.', talk.report.summary]);
    expect((await talk.store.runs.list({ limit: 10 })).items).toHaveLength(1);
    expect(talk.activities.map(({ type }) => type)).toEqual(['chat-handled', 'chat-handled', 'memory-changed']);
  });

  it('lets only the replica that holds the claim answer', async () => {
    const talk = await openTalk();
    await talk.hear(said('status'));
    const [stalled] = await talk.claim();
    expect(await talk.claim()).toEqual([]);
    await talk.store.recover(Date.now());
    await talk.work();
    await expect(talk.handle(stalled)).rejects.toThrow(LeaseLost);
    expect(await talk.replies()).toHaveLength(1);
  });
});

describe('approvals', () => {
  /** Asks for two calls that share an id, and then answers. */
  function twoCalls() {
    const decisions = [];
    const call = { id: 'c1', name: 'comment', arguments: '{"on":7}' };
    async function run({ trajectory, decision }) {
      if (decision) decisions.push(`${decision.by} ${decision.approved}`);
      const steps = decision ? [...trajectory.steps, { type: 'approval', call, ...decision }] : [];
      const ending = steps.length < 2 ? { state: 'waiting', call } : { state: 'answered', answer: { claims: [] } };
      return { ...trajectory, steps, ending };
    }
    const engine = { kind: 'built-in', model: 'tiny', briefTokens: 4000, run };
    return { decisions, model: { consultant: { engine, use: 'auto', deadlineMs: 60_000 }, concurrency: 1 } };
  }

  it("takes a bare word for an incident's run only once the thread has shown the call", async () => {
    const talk = await openTalk();
    const waitingFor = { call: 'c1', tool: 'comment', arguments: '{}' };
    const { id } = await talk.store.transact(async ({ runs }) => {
      const run = await runs.add({ incident: talk.incident, question: null, priority: 0 }, 0);
      await runs.save({ ...run, state: 'waiting', waitingFor, dueAt: Number.MAX_SAFE_INTEGER }, 0);
      return run;
    });
    expect(await talk.headlines(said('deny', { user: 'ops' }))).toEqual(matching(/^Nothing was decided/));
    const thread = { root: 'root', gist: { approval: `${id}:c1` } };
    await talk.store.transact(({ threads }) => threads.save(talk.incident, 'chat', thread));
    expect(await talk.headlines(said('deny', { user: 'ops' }))).toEqual(['Denied: the call to comment.']);
  });

  /** A run of the incident that waits for a call, which the thread has shown. */
  function showCall(talk, given) {
    return talk.store.transact(async ({ runs, threads }) => {
      const run = await runs.add({ incident: talk.incident, question: null, priority: 0 }, 0);
      const waitingFor = { call: 'c1', tool: 'comment', arguments: given };
      await runs.save({ ...run, state: 'waiting', waitingFor, dueAt: Number.MAX_SAFE_INTEGER }, 0);
      await threads.save(talk.incident, 'chat', { root: 'root', gist: { approval: `${run.id}:c1` } });
      return `${run.id}:c1`;
    });
  }

  it("takes no bare word just after another run's call was decided, and spells out what is unseen", async () => {
    const talk = await openTalk();
    const subject = await showCall(talk, '{}');
    await showCall(talk, '{"on":"7\u202e\u200b"}');
    await talk.hear(pressed({ type: 'approval', subject, approve: true }, { user: 'ops' }));
    await talk.work();
    await talk.hear(said('approve', { user: 'ops' }));
    await talk.work();
    const [decided, echo] = await talk.replies();
    expect([decided.headline, echo.headline]).toEqual(matching(/^Approved/, /^Nothing was decided/));
    expect(echo.parts[0].block).toBe('{"on":"7\\u{202e}\\u{200b}"}');
  });

  it('takes no typed approval of a call that its card may have cut', async () => {
    const talk = await openTalk();
    const code = approvalCode(await showCall(talk, `"${'7'.repeat(20_000)}"`));
    const typed = ['approve', `approve ${code}`, `deny ${code}`].map((text) => said(text, { user: 'ops' }));
    await talk.hear(...typed);
    await talk.work();
    expect((await talk.replies()).map(({ headline }) => headline)).toEqual(matching(/too long/, /too long/, /^Denied/));
  });

  it('decides the call that was shown, and never a later one', async () => {
    const { decisions, model } = twoCalls();
    const talk = await openTalk({ model });
    const ops = { user: 'ops' };
    const [first] = await talk.say(said('can you comment?'));
    expect(first.parts[0]).toMatchObject({ spans: [{ code: 'comment' }], block: '{"on":7}' });
    expect(await talk.headlines(said('approve'))).toEqual(matching(/needs "approve"/));
    expect(await talk.headlines(said('approve', ops))).toEqual(matching(/^Approved/, /waits for approval/));
    const [stale, echo] = await talk.say(pressed(first.actions[0].action, ops), said('approve', ops));
    expect([stale.headline, echo.headline]).toEqual(matching(/not waiting/, /^Nothing was decided/));
    const typed = echo.parts[1].spans[2].code;
    expect(await talk.headlines(said(typed, ops))).toEqual(matching(/^Denied/, /model/));
    expect(decisions).toEqual(['ops true', 'ops false']);
  });
});

it('listens from the stored cursor, replies through the channel, and tells of deafness', async () => {
  const { store } = await openTalk();
  await store.transact(({ chatEvents }) => chatEvents.setCursor('record', 's1'));
  const [{ id }] = (await store.incidents.list({ limit: 1 })).items;
  await store.transact(({ threads }) => threads.putMessage('record', 'root', { incidentId: id, revision: 1 }));
  const listen = vi.fn((_listener, signal) => new Promise((end) => signal.addEventListener('abort', end)));
  const rooms = new Map([['record', { room: { listen }, settings: { users } }]]);
  const { pipeline, sent, activities } = await testPipeline({ store, clusters: [cluster], rooms });
  await pipeline.start();
  const listener = await vi.waitFor(() => listen.mock.calls[0][0], { timeout: 25_000, interval: 2 });
  expect(listener.cursor).toBe('s1');
  await listener.heard([said('why api')], 's2');
  expect(await store.chatEvents.cursor('record')).toBe('s2');
  const answer = { event: 'reply', card: { headline: expect.stringContaining('memory') } };
  await vi.waitFor(() => expect(sent).toMatchObject([answer]), { timeout: 25_000, interval: 2 });
  for (const reason of ['It answered 502.', 'It answered 502.', undefined]) listener.deaf(reason);
  const heard = activities.filter(({ type }) => type === 'chat-listening').map(({ reason }) => reason);
  expect(heard).toEqual([undefined, 'It answered 502.', undefined]);
});
