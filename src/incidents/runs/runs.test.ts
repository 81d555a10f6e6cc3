import { describe, expect, it, vi } from 'vitest';
import { conclude } from '../conclude.ts';
import { defaultPolicy } from '../policy.ts';
import { drivenModel, unsure } from '../testing/model.ts';
import { firing, resolved, testPipeline } from '../testing/pipeline.ts';
import { awaitedCall } from './approval.ts';

const until = (check) => vi.waitFor(check, { timeout: 5000, interval: 2 });
const ops = { name: 'ops', can: ['approve'] };
const call = { id: 'c1', name: 'restart', arguments: '{}' };

async function started(store = undefined) {
  const { world, tasks, options } = drivenModel();
  const parts = await testPipeline({ ...options, ...(store && { store }) });
  await parts.pipeline.start();
  const told = () => parts.sent.map(({ event, report }) => `${event} ${report.revision} ${report.final}`);
  return {
    ...parts,
    world,
    tasks,
    task: (at) => until(() => tasks[at] ?? expect.fail('The run has not begun.')),
    hears: (...lines) => until(() => expect(told()).toEqual(lines)),
    runs: async () => (await parts.store.runs.list({ limit: 100 })).items.reverse(),
    async lookAgain() {
      const [{ id, investigations }] = await parts.incidents();
      await parts.store.transact(({ queue }) => queue.enqueue(id, 'warning', Date.now()));
      await parts.pipeline.receive([firing()]);
      await until(async () => expect((await parts.incidents())[0].investigations).toBe(investigations + 1));
    },
  };
}

/** The code's report is out, and the model is at work. */
async function consulting() {
  const desk = await started();
  await desk.pipeline.receive([firing()]);
  await desk.hears('report 1 false');
  return { ...desk, first: await desk.task(0) };
}

describe("an incident's run", () => {
  it("follows the code's report, and is neither undone nor repeated by the same findings", async () => {
    const { first, hears, lookAgain, pipeline, incidents, runs, store, activities } = await consulting();
    await lookAgain();
    first.answer();
    await hears('report 1 false', 'report 2 true');
    await lookAgain();
    await pipeline.receive([firing({ alertname: 'Other' })]);
    await hears('report 1 false', 'report 2 true', 'report 3 true');
    const [{ report }] = await incidents();
    expect(report).toMatchObject({ model: { state: 'answered' }, alerts: { length: 2 } });
    expect(await runs()).toMatchObject([{ id: report.model.run, outcome: 'answered' }]);
    expect((await store.runs.get(report.model.run)).trajectory.ending.state).toBe('answered');
    expect(activities.filter(({ type }) => type === 'run-ended')).toMatchObject([{ outcome: 'answered' }]);
  });

  it('ends degraded when the engine fails, and schedules no retry', async () => {
    const { first, hears, sent, store } = await consulting();
    first.end({ state: 'failed', reason: 'The model is down.' });
    await hears('report 1 false', 'report 2 true');
    expect(sent[1].report).toMatchObject({ status: 'degraded', gaps: [{ reason: 'The model is down.' }] });
    expect(await store.incidents.head(sent[1].incident.id)).toMatchObject({ dueAt: null, retries: 0, cause: null });
  });

  it('does not overwrite a newer diagnosis, but keeps its trajectory', async () => {
    const { first, hears, world, lookAgain, runs, store, incidents } = await consulting();
    world.found = { status: 'concluded' };
    await lookAgain();
    first.answer();
    await until(async () => expect(await runs()).toMatchObject([{ state: 'done', outcome: 'superseded' }]));
    await hears('report 1 false', 'report 2 true');
    expect((await incidents())[0].report).toMatchObject({ revision: 2, status: 'concluded' });
    expect((await store.runs.get(first.trajectory.id)).trajectory.model).toBe('tiny');
  });

  it('says nothing after `resolved`, which carries a final report', async () => {
    const { first, hears, pipeline, runs, sent, store } = await consulting();
    await pipeline.receive([resolved(firing())]);
    await hears('report 1 false', 'resolved 2 true');
    first.answer();
    await until(async () => expect(await runs()).toMatchObject([{ state: 'done' }]));
    expect([(await store.backlog()).messages, sent.length]).toEqual([0, 2]);
    expect(sent[1].report.gaps).toEqual([{ source: 'model', reason: 'The incident ended before the model answered.' }]);
  });

  it.each([
    ['concluded', 'superseded', 'concluded'],
    ['degraded', 'failed', 'degraded'],
  ])('spares the model when its own look is %s', async (status, outcome, ending) => {
    const { first, pipeline, world, runs, tasks, incidents, sent } = await consulting();
    await pipeline.receive([firing({ deployment: 'web' })]);
    await until(() => expect(sent).toHaveLength(2));
    world.found = { status };
    first.answer();
    await until(async () => expect((await runs())[1].outcome).toBe(outcome));
    expect([tasks.length, (await incidents())[0].report]).toMatchObject([1, { status: ending, final: true }]);
  });

  it('is given up after three crashes', async () => {
    const { pipeline, store, runs } = await consulting();
    await pipeline.stop(0);
    expect(await runs()).toMatchObject([{ state: 'queued', attempts: 0 }]);
    for (const now of [0, 1, 2]) await store.transact((tx) => tx.runs.claim({ limit: 1, now, until: now + 1 }, 1));
    const { hears, sent, tasks } = await started(store);
    await hears('report 2 true');
    expect([tasks, sent[0].report.gaps[0].reason]).toEqual([[], 'Lookout stopped 3 times during this run.']);
  });
});

describe('a storm', () => {
  it('queues ten runs a slot, the most severe, and makes the rest final', async () => {
    const { store, incidents } = await testPipeline();
    const report = await unsure({ alerts: [] });
    const model = { use: 'auto', concurrency: 1 };
    const occasion = { channels: [], policy: defaultPolicy, now: 1000 };
    for (const [at, severity] of [...Array(12).fill('warning'), 'critical'].entries()) {
      await store.transact(async (tx) => {
        const incidentId = await tx.incidents.open({ key: `${at}`, cluster: 'prod', subject: `${at}` }, 0, severity);
        await conclude(tx, { incidentId, report, retry: true, model }, occasion);
      });
    }
    const [critical, ...rest] = await incidents();
    const closed = rest.filter((each) => each.report.final);
    expect(closed.map(({ subject }) => subject)).toEqual(['11', '10', '9']);
    for (const each of closed) expect(each.report.gaps[0].reason).toContain('its queue is full');
    expect(await store.runs.unfinished()).toMatchObject({ length: 10, 0: { incident: critical.id } });

    const { sent, tasks } = await started(store);
    await until(() => expect(sent).toHaveLength(10));
    expect([tasks, await store.runs.unfinished()]).toEqual([[], []]);
    expect(sent[0].report).toMatchObject({ final: true, status: 'inconclusive', gaps: [{ source: 'model' }] });
  });
});

describe('approval', () => {
  async function waiting() {
    const desk = await consulting();
    desk.first.end({ state: 'waiting', call });
    await desk.hears('report 1 false', 'report 2 false');
    return { ...desk, id: desk.first.trajectory.id };
  }

  it('holds no slot, survives a restart, and is used once', async () => {
    const { id, pipeline: before, store, task } = await waiting();
    await before.receive([firing({ deployment: 'web' })]);
    (await task(1)).answer();
    await before.stop(1000);
    const second = await started(store);
    const decide = (decision, by = ops) => second.pipeline.runs.decide(id, { approve: true, ...decision }, by);
    expect(await second.pipeline.runs.get(id)).toMatchObject({ state: 'waiting', waitingFor: { tool: 'restart' } });
    expect(await decide({ call: 'c1' }, { name: null, can: ['approve'] })).toMatchObject({ declined: 'forbidden' });
    expect(await decide({ call: 'c2' })).toMatchObject({ declined: 'conflict' });
    const both = await Promise.all([decide({ call: 'c1' }), decide({ call: 'c1' })]);
    expect(both.map(({ declined }) => declined)).toEqual([undefined, 'conflict']);

    const { decision, trajectory, checkpoint } = await second.task(0);
    expect(decision).toMatchObject({ approved: true, by: 'ops' });
    const steps = [{ type: 'approval', call, ...decision }];
    await checkpoint({ ...trajectory, steps, ending: { state: 'running' } });
    await second.pipeline.stop(0);
    const resumed = await (await started(store)).task(0);
    expect([resumed.decision, resumed.trajectory.steps]).toEqual([undefined, steps]);
  });

  it("is no longer asked for in the run's own report once the incident has ended", async () => {
    const { id, pipeline, hears } = await waiting();
    await pipeline.receive([resolved(firing())]);
    await hears('report 1 false', 'report 2 false', 'resolved 3 true');
    const { state, report } = await pipeline.runs.get(id);
    expect([state, report.final, report.model.state, report.model.waitingFor]).toEqual([
      'done',
      true,
      'failed',
      undefined,
    ]);
    expect(await pipeline.runs.decide(id, { call: 'c1', approve: true }, ops)).toMatchObject({ declined: 'conflict' });
  });

  it('expires into a refusal', async () => {
    const { id, pipeline, store } = await waiting();
    await pipeline.stop(0);
    await store.transact(async ({ runs }) => {
      const run = await runs.head(id);
      expect(run.dueAt - run.updatedAt).toBe(86_400_000);
      await runs.save({ ...run, dueAt: Date.now() }, Date.now());
    });
    expect((await pipeline.runs.decide(id, { call: 'c1', approve: true }, ops)).reason).toContain('has passed');
    expect((await (await started(store)).task(0)).decision).toMatchObject({ approved: false, by: '(expired)' });
  });

  it('cannot fit a later call that has the same id', () => {
    const steps = [{ type: 'approval', call }];
    expect(awaitedCall({ steps, ending: { state: 'waiting', call } }).call).toBe('c1#2');
  });
});
