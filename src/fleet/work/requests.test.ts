import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { app, deployment } from '../../diagnose/testing/cluster.ts';
import { present } from '../../domain/reads.ts';
import { LeaseLost } from '../../domain/work.ts';
import { createDrafter } from '../../incidents/drafter.ts';
import { testWorld } from '../../incidents/proposals/testing/world.ts';
import { memoryWorktree } from '../../remedy/testing/worktree.ts';
import { bearer, testServer } from '../../server/testing/server.ts';
import { openStore } from '../../store/store.ts';
import { clusterOf, plain, privileged } from '../audit/testing/audits.ts';
import { createTaskDesk } from '../board/desk.ts';
import { claimTasks, settleStep } from '../board/queue.ts';
import { nextStep } from '../board/rules.ts';
import { ops } from '../board/testing/bench.ts';
import { createPerformer } from './performer.ts';
import { createPlanner } from './planner.ts';

const { signal } = new AbortController();

/** The real planner, desk and performer. The test plays the worker. */
async function fleet(clusters, { store: given, ...options } = {}) {
  const store = given ?? (await openStore('sqlite::memory:'));
  if (!given) onTestFinished(() => store.close());
  const planner = createPlanner({ clusters: clusters.map(({ name }) => name), agents: [] });
  const desk = createTaskDesk({ store, planner, redact: [] });
  const performer = createPerformer({ store, clusters, redact: [], deadlines: { investigation: 60_000 }, ...options });
  const claim = () => claimTasks(store, { limit: 8, now: Date.now(), until: Date.now() + 60_000 });

  async function perform({ task: { id } }) {
    const [own, children] = [await store.tasks.whole(id), await store.tasks.wholeChildren(id)];
    const family = { children: children.map(({ task }) => task), childrenKept: children.map(({ kept }) => kept) };
    return performer({ ...own, ...family, step: nextStep(own.task) }, signal);
  }

  async function finish(card) {
    const outcome = await perform(card);
    const next = await store.transact((tx) => settleStep(tx, card, outcome, Date.now()));
    if (next.task.state === 'running') await finish(next);
  }

  async function ask(request) {
    const { id } = await desk.add({ request }, ops);
    for (let cards = await claim(); cards.length > 0; cards = await claim())
      for (const card of cards) await finish(card);
    return desk.get(id);
  }
  return { store, desk, claim, perform, finish, ask };
}

test('an audit shows the drift among the clusters that have answered', async () => {
  const running = (image) => [deployment('api', { spec: app({ image }), pods: [{}] })];
  const clusters = [clusterOf('eu', running('api:1')), clusterOf('us', running('api:2')), clusterOf('ap', [])];
  const { desk, claim, finish } = await fleet(clusters);
  const { id } = await desk.add({ request: 'audit everything' }, ops);
  for (const card of (await claim()).slice(0, 2)) await finish(card);
  const { report } = (await desk.get(id)).result;
  expect(report).toMatchObject({ id, final: false });
  expect(report.findings.filter(({ cause }) => cause === 'cluster-drift')).toMatchObject([{ clusters: ['us'] }]);
  expect(report.gaps[0].reason).toBe('No answer from ap: It has not answered yet.');
});

test('a question that the docs answer costs one look and one run, and a cancelled card none', async () => {
  const passage = { source: 'handbook', path: 'ops.md', text: 'Every 60 days.', coverage: 1 };
  const signals = vi.fn(async () => present({ passages: [passage], problems: [] }));
  const clusters = ['eu', 'us', 'ap'].map((name) => ({ ...clusterOf(name, []), services: ['docs'], signals }));
  const onQueued = () => expect.fail('queued');
  const { store, desk, claim, finish, perform } = await fleet(clusters, { hasModel: true, onQueued });
  const { id } = await desk.add({ request: 'how do we rotate certificates?' }, ops);
  for (const card of await claim()) await finish(card);
  const [parent] = await claim();
  await expect(perform(parent)).rejects.toThrow('queued');
  expect(signals).toHaveBeenCalledTimes(1);
  await desk.cancel(id, ops);
  await expect(perform(parent)).rejects.toThrow(LeaseLost);
  expect((await store.runs.list({ limit: 9 })).items).toMatchObject([{ task: id, outcome: 'superseded' }]);
});

test('only a change ends in a pull request, one for all clusters, after its approval', async () => {
  const clusters = [privileged, privileged, plain].map((kind, at) => clusterOf(`c${at}`, [kind('api')]));
  const [{ apiVersion, kind, spec }] = privileged('api');
  const files = {
    'shop/api.yaml': stringify({ apiVersion, kind, metadata: { name: 'api', namespace: 'shop' }, spec }),
  };
  const worktrees = [memoryWorktree({ commits: [{ files }], origins: [{ path: 'shop' }] })];
  const world = await testWorld({ allow: ['set-field'], tiers: { 1: 'ask', 2: 'ask', 3: 'ask' } });
  onTestFinished(() => world.store.close());
  const drafter = createDrafter({ clusters, worktrees, redact: [], model: { lacking: 'None.' } });
  Object.assign(world.options, { clusters, worktrees, drafter });
  world.options.forges.set(worktrees[0].name, world.options.forges.get('gitops'));
  const { ask } = await fleet(clusters, { store: world.store, proposals: world.desk, worktrees });

  expect(await ask('fix the privileged containers')).toMatchObject({ kind: 'question', state: 'done' });
  expect(await world.all()).toEqual([]);
  const { state, result } = await ask('open a PR to fix the privileged containers');
  const [{ id, patch }] = await world.all();
  expect([state, result.proposals]).toEqual(['done', [id]]);
  expect(result.summary).toMatch(/^In c0 and c1: .* In c2: Nothing that the request names/);
  await world.run(60_000);
  expect(world.pulls).toEqual([]);
  await world.desk.decide({ id, digest: patch.digest, approved: true, by: 'ops' });
  await world.run(60_000);
  expect(world.pulls).toMatchObject([{ holds: expect.stringContaining('privileged: false') }]);
});

test("an audit's finding is proposed for each of its clusters", async () => {
  const request = vi.fn(async ({ cluster }) => (cluster === 'ap' ? { refused: 'Not in Git.' } : { proposal: {} }));
  const { url, store } = await testServer({ proposals: { request } });
  const clusters = ['eu', 'ap', 'us'].map((name) => clusterOf(name, [privileged('api')]));
  const { id, result } = await (await fleet(clusters, { store })).ask('audit pod security');
  await store.transact((tx) => tx.audits.add({ id }, result.report, Date.now()));
  const { fingerprint } = result.report.findings.find(({ cause }) => cause === 'privileged-container');
  const body = JSON.stringify({ audit: id, fingerprint });
  const response = await fetch(`${url}/api/v1/proposals`, { method: 'POST', headers: bearer('api'), body });
  expect(await response.text()).toContain('It is proposed for eu and us, and not for ap. Not in Git.');
  expect(request.mock.calls.map(([{ finding }]) => finding.object.cluster)).toEqual(['eu', 'ap', 'us']);
});
