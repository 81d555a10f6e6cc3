import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { isStandIn } from '../../domain/work.ts';
import { memoryWorktree } from '../../remedy/testing/worktree.ts';
import { decideProposal } from './decide.ts';
import { createFlow } from './flow.ts';
import { limitPath, patchOf, signal, testWorld } from './testing/world.ts';

async function fired(patch = patchOf(), settings = {}) {
  const world = await testWorld(settings);
  onTestFinished(() => world.store.close());
  world.patch = patch;
  const incident = await world.fire();
  await world.run();
  return { world, incident, latest: async () => (await world.all())[0] };
}

const revert = (digest = 'a') => patchOf(digest, 'revert-field');
const states = async (world) => (await world.told()).map(({ proposal }) => proposal.state);
const decide = async (world, digest, approved = true) => {
  const [{ id }] = await world.all();
  return world.store.transact((tx) => decideProposal(tx, { id, digest, approved, by: 'ops' }, world.now));
};

it.each([
  ['worked', 1],
  ['did-not-help', 0],
])('takes an approved fix to %s, and counts it', async (verdict, successes) => {
  const { world } = await fired();
  expect(world.pulls).toEqual([]);
  await decide(world, 'a');
  await world.run();
  Object.assign(world, { verdict }).pulls[0].state = 'merged';
  await world.run(2000);
  await world.run(1000);
  expect(await states(world)).toEqual(['awaiting-approval', 'open', 'verifying', verdict]);
  const record = await world.store.transact((tx) => tx.outcomes.record('oom-killed', 'memory-limit'));
  expect(record).toEqual({ matches: 1, successes });
});

it('refuses a stale, a replayed and a late approval, audits each, and keeps only the latest', async () => {
  const { world, incident, latest } = await fired();
  await decide(world, 'a');
  expect(await decide(world, 'a')).toMatchObject({ refused: 'used' });
  world.patch = patchOf('b');
  await world.report(incident);
  await world.run();
  expect(await world.all()).toMatchObject([{ state: 'awaiting-approval', approval: null, patch: { digest: 'b' } }]);
  for (let n = 0; n < 22; n++) expect(await decide(world, 'a')).toMatchObject({ refused: 'stale' });
  await world.run(4 * 3_600_000);
  expect(await decide(world, 'b')).toMatchObject({ refused: 'expired' });
  expect(world.pushes).toEqual([]);
  expect(world.activities.filter(({ refused }) => refused)).toHaveLength(24);
  expect((await latest()).events.filter(({ reason }) => reason.includes('refused'))).toHaveLength(20);
});

it('does not offer again a diff that a person denied or closed', async () => {
  const { world, incident } = await fired();
  await decide(world, 'a', false);
  for (const patch of [patchOf('a'), revert('b'), revert('b')]) {
    world.patch = patch;
    await world.report(incident);
    await world.run();
    for (const pull of world.pulls) pull.state = 'closed';
    await world.run(2000);
  }
  const { items, note } = await world.desk.list({ limit: 9, incident });
  expect(items.map(({ reason }) => reason)).toEqual(['Pull request 1 was closed without a merge.', 'Denied by ops.']);
  expect(note).toContain(`turned down as proposal ${items[0].id}`);
});

it('shares a diff between clusters until neither needs it, and takes its pull request up again', async () => {
  const { world, incident, latest } = await fired(revert());
  const other = await world.fire('test', 'f2');
  await world.run();
  expect((await world.told()).map((told) => told.incident.id)).toEqual([incident, other]);
  await world.end(incident);
  await world.run(2000);
  expect(await world.all({ incident: other })).toMatchObject([{ state: 'open' }]);
  await world.end(other);
  await world.run(2000);
  expect([(await latest()).state, world.pulls[0].comment]).toEqual(['closed', expect.stringContaining('no longer')]);
  await world.fire();
  await world.run();
  expect(await latest()).toMatchObject({ state: 'open', published: { number: 1 } });
  expect(world.pulls).toMatchObject([{ draft: true, comment: expect.stringContaining('again') }]);
});

it('verifies the diff that was merged, not the newer one that waited', async () => {
  const { world, incident, latest } = await fired(revert());
  world.patch = patchOf('b');
  await world.report(incident);
  await world.run();
  world.pulls[0].state = 'merged';
  await world.run(2000);
  expect(await latest()).toMatchObject({ state: 'verifying', patch: { digest: 'a' } });
});

it.each([
  ['memory: 128Mi', 'b'],
  ['memory: 96Mi', 'a'],
])('after an update whose answer was lost, takes a merge of %s for the diff %s', async (text, digest) => {
  const worktree = memoryWorktree({ commits: ['memory: 64Mi', text].map((each) => ({ files: { 'api.yaml': each } })) });
  const { world, incident, latest } = await fired(revert());
  world.options.worktrees = [{ ...worktree, name: 'gitops' }];
  world.patch = patchOf('b', 'revert-field', { base: { branch: 'main', commit: worktree.ids[0] } });
  world.afterPush = () => Promise.reject(new Error('reset'));
  await world.report(incident);
  await world.run();
  Object.assign(world, { mergedAs: worktree.ids[1] }).pulls[0].state = 'merged';
  await world.run(2000);
  expect(await latest()).toMatchObject({ state: 'verifying', patch: { digest } });
});

it('pushes nothing after a later commit in conflict', async () => {
  const { world, latest } = await fired();
  world.conflict = { refused: 'api.yaml has changed.' };
  await decide(world, 'a');
  await world.run();
  expect(await latest()).toMatchObject({ state: 'closed', reason: 'Nothing was pushed. api.yaml has changed.' });
  expect([world.pulls, await states(world)]).toEqual([[], ['awaiting-approval', 'closed']]);
});

it('tells once of a conflict in an open pull request', async () => {
  const { world, latest } = await fired(revert());
  world.conflict = { refused: 'api.yaml has changed.' };
  for (let n = 0; n < 4; n++) await world.run(20_000);
  expect(await states(world)).toEqual(['open', 'open']);
  expect((await latest()).reason).toBe('It no longer fits its base branch. api.yaml has changed.');
});

it('waits as the forge asks, and follows a pull request whose answer was lost', async () => {
  const { world, latest } = await fired();
  world.forgeDown = { outcome: 'retry', reason: 'Too many requests.', afterMs: 30_000 };
  await decide(world, 'a');
  await world.run();
  world.forgeDown = undefined;
  await world.run(29_000);
  expect([(await latest()).reason, world.pulls]).toEqual(['Too many requests.', []]);
  world.afterPush = () => Promise.reject(new Error('reset'));
  await world.run(1000);
  world.conflict = { refused: 'api.yaml has changed.' };
  await world.run(2000);
  expect(await latest()).toMatchObject({ state: 'open', published: { number: 1 } });
});

const trackRecord = (world, kind) => world.store.transact((tx) => tx.outcomes.record('oom-killed', kind));

async function merge(world) {
  world.pulls[0].state = 'merged';
  for (const ms of [5000, 1000]) await world.run(ms);
}

it('does not offer to revert its own fix for the cause that the fix did not help', async () => {
  const { world, incident } = await fired(revert());
  await merge(Object.assign(world, { verdict: 'did-not-help' }));
  world.patch = patchOf('b', 'revert-field', { reverts: 'm1' });
  await world.report(incident);
  await world.run();
  const { items, note } = await world.store.proposals.list({ incident, limit: 10 });
  expect([items.length, world.pushes]).toEqual([1, ['a']]);
  expect(note).toContain(`proposal ${items[0].id}, which did not help`);
});

it('verifies a pull request that was merged while its answer was lost', async () => {
  const { world, latest } = await fired();
  world.afterPush = () => Promise.reject(new Error('reset'));
  await decide(world, 'a');
  await world.run();
  world.conflict = { refused: 'Commit m1 has already made this change.' };
  await merge(world);
  expect(await latest()).toMatchObject({ state: 'worked', published: { number: 1 }, merged: { commit: 'm1' } });
  expect([world.pushes, await states(world)]).toEqual([['a'], ['awaiting-approval', 'verifying', 'worked']]);
});

it.each([
  ['worked', 'unverified', 0],
  ['did-not-help', 'did-not-help', 1],
])('notices a merge after it was closed, and for %s says %s', async (verdict, state, matches) => {
  const { world, incident } = await fired(revert());
  await world.end(incident);
  await world.run(2000);
  await merge(Object.assign(world, { verdict }));
  expect(await states(world)).toEqual(['open', 'closed', 'verifying', state]);
  expect(await trackRecord(world, 'revert-field')).toEqual({ matches, successes: 0 });
});

it('leaves a merge to the proposal that took the pull request over, and watches for a week only', async () => {
  const { world, incident } = await fired(revert());
  await world.end(incident);
  await world.run(2000);
  const second = await world.fire();
  await world.run();
  await merge(world);
  expect((await world.all()).map(({ state }) => state)).toEqual(['worked', 'closed']);
  await world.end(second);
  const third = await world.fire();
  await world.run();
  await world.end(third);
  await world.run(2000);
  await world.run(8 * 86_400_000);
  expect([world.pulls.length, await world.store.proposals.anyDue('proposals', 2 * world.now)]).toEqual([2, false]);
});

it.each([
  ['worked', 'Cluster prod: Judged. Cluster test: Judged.'],
  ['did-not-help', 'Cluster test: Judged.'],
  ['unverified', 'Cluster test: Judged.'],
])('judges a shared proposal in each cluster: %s in the second', async (state, reason) => {
  const { world, latest } = await fired(revert());
  await world.fire('test', 'f2');
  await world.run();
  await merge(Object.assign(world, { verdicts: { test: state } }));
  expect(await latest()).toMatchObject({ state, reason });
});

it('keeps why there is no proposal, tells nobody, and notes nothing with no writable repository', async () => {
  const { world } = await fired();
  await world.told();
  world.undraftable = { refused: 'Nothing traces it to Git.' };
  const [incident] = [await world.fire('test', 'f2'), await world.fire('test', 'f3', false)];
  await world.run();
  expect(await world.desk.list({ limit: 9, incident })).toEqual({
    items: [],
    next: null,
    note: world.undraftable.refused,
  });
  expect([world.drafts, await world.told()]).toEqual([2, []]);
});

it.each([
  ['same', 'memory: 128Mi', []],
  ['same', 'memory: 64Mi', [{ path: limitPath, from: '64Mi', to: '128Mi' }]],
  ['different', 'memory: 1Gi', []],
  ['nothing', 'memory: 64Mi', []],
])('in shadow mode only records, and finds %s for %s and %j', async (comparison, text, fields) => {
  const commits = [{ files: { 'api.yaml': 'memory: 64Mi' } }, { files: { 'api.yaml': text } }];
  const worktree = { ...memoryWorktree({ commits }), name: 'gitops' };
  const log = await worktree.log((await worktree.tip(signal)).value.commit, [], 9, signal);
  const base = { branch: 'main', commit: log.value[0].parent };
  const { world, incident, latest } = await fired(patchOf('a', 'revert-field', { base }), { shadow: true });
  world.options.worktrees = [worktree];
  world.entries = fields.map((field) => ({ at: new Date(world.now + 1).toISOString(), fields: [field] }));
  await world.end(incident);
  await world.run(2000);
  expect(await latest()).toMatchObject({ state: 'reported', action: 'open', shadow: { comparison } });
  expect((await world.desk.list({ limit: 1 })).shadow).toMatchObject({ [comparison]: 1, pending: 0 });
  expect([world.pulls, await world.told()]).toEqual([[], []]);
});

it('gives one proposal for a request made twice, and tells of it without an incident', async () => {
  const world = await testWorld();
  const order = { cluster: 'prod', request: 'Add a namespace', by: 'ops' };
  world.patch = patchOf('a', 'model');
  const first = await world.desk.request(order, signal);
  world.patch = patchOf('b', 'model');
  expect(await world.desk.request(order, signal)).toEqual(first);
  expect(first.proposal).toMatchObject({ state: 'reported', tier: 3, incident: null, requestedBy: 'ops' });
  expect((await world.told()).map(isStandIn)).toEqual([true]);
});

it('keeps an incident for its unfinished proposal, and then prunes both', async () => {
  const { world, incident } = await fired();
  await world.end(incident);
  await world.told();
  expect(await world.store.prune(world.now + 9000, 9)).toBe(0);
  await world.run(2000);
  await world.told();
  expect([await world.store.prune(world.now + 9000, 9), await world.all()]).toEqual([2, []]);
});

it('drafts and publishes by its workers, once for two replicas', async () => {
  const world = await testWorld();
  world.patch = revert();
  await world.fire();
  const flows = [1, 2].map(() => createFlow({ ...world.options, now: Date.now }));
  for (const flow of flows) flow.wake();
  await vi.waitFor(async () => expect(await world.all()).toMatchObject([{ state: 'open' }]), {
    interval: 5,
    timeout: 10_000,
  });
  await Promise.all(flows.map((flow) => flow.stop(0)));
  expect([world.drafts, world.pushes]).toEqual([1, ['a']]);
});

it('opens one pull request and pushes only what was approved, through crashes and overtaken workers', async () => {
  const moves = ['claim', 'claim', 'work', 'work', 'work', 'crash', 'cut', 'lapse', 'approve', 'approve', 'redraft'];
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...moves), { minLength: 25, maxLength: 40 }),
    async (script) => {
      const { world, incident, latest } = await fired();
      const approved = new Set();
      const claimed = [];
      async function approve() {
        const { digest } = (await latest()).patch;
        if ('proposal' in (await decide(world, digest))) approved.add(digest);
      }
      /** The process dies between the forge's work and the storing of its answer. */
      function cut() {
        return new Promise((resolve) => {
          world.afterPush = () => new Promise(() => resolve());
          void Promise.resolve(claimed.shift()?.()).then(resolve);
        });
      }
      for (const [at, step] of script.entries()) {
        if (step === 'claim') claimed.push(...(await world.claimWork()));
        if (step === 'work') await claimed.pop()?.();
        if (step === 'crash') claimed.shift();
        if (step === 'cut') await cut();
        if (step === 'lapse') world.now += 10_000;
        if (step === 'approve') await approve();
        if (step === 'redraft') await Object.assign(world, { patch: patchOf(`d${at}`) }).report(incident);
        world.afterPush = undefined;
      }
      for (let n = 0; n < 3; n++) await world.run(60_000).then(approve);
      await world.run();
      expect(world.pulls).toMatchObject([{ holds: world.patch.digest }]);
      expect(await world.all()).toMatchObject([{ state: 'open', patch: { digest: world.patch.digest } }]);
      expect(world.pushes.filter((digest) => !approved.has(digest))).toEqual([]);
    },
  );
  await fc.assert(property, { numRuns: 6 });
});
