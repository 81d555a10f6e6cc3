import { describe, expect, it } from 'vitest';
import type { Incidents } from '../../domain/incidents.ts';
import { LeaseLost, type Notification } from '../../domain/work.ts';
import type { openStore } from '../store.ts';
import { aftermathContract } from './aftermath-contract.ts';
import { memoryContract } from './memory-contract.ts';
import { proposalsContract } from './proposals-contract.ts';
import { runsContract } from './runs-contract.ts';
import { searchContract } from './search-contract.ts';
import { tasksContract } from './tasks-contract.ts';

type Opened = Awaited<ReturnType<typeof openStore>>;

const hour = 3_600_000;
export const lease = (now: number, limit = 10) => ({ limit, now, until: now + 100 });
export const open = (store: Opened, key: string, now = 1000) =>
  store.transact(({ incidents }) => incidents.open({ key, cluster: 'prod', subject: key }, now));
const note = (id: string, event = 'report') => ({ event, incident: { id } }) as Notification;

export async function resolve(incidents: Incidents, id: string, resolvedAt: number, dueAt: number | null = null) {
  const head = (await incidents.head(id)) ?? expect.fail('No such incident.');
  await incidents.save({ ...head, resolvedAt, dueAt }, resolvedAt);
}

function queueContract(fresh: () => Promise<Opened>) {
  it('offers the most severe job first, then the oldest', async () => {
    const store = await fresh();
    const [a, b, c] = [await open(store, 'a'), await open(store, 'b'), await open(store, 'c')];
    for (const [at, id] of [a, b, c].entries()) await store.transact(({ queue }) => queue.enqueue(id, 'warning', at));
    await store.transact(({ queue }) => queue.enqueue(c, 'critical', 5));
    const order = [];
    for (const _ of [1, 2, 3, 4]) order.push(...(await store.transact(({ queue }) => queue.claim(lease(10, 1)))));
    expect(order.map(({ incidentId }) => incidentId)).toEqual([c, a, b]);
  });

  it('passes over the jobs of some clusters, which keep their place', async () => {
    const store = await fresh();
    const ids = await store.transact(async ({ incidents, queue }) => {
      const opened = [];
      for (const [at, cluster] of ['eu', 'eu', 'us'].entries()) {
        const id = await incidents.open({ key: `k${at}`, cluster, subject: 'api' }, at);
        await queue.enqueue(id, at === 1 ? 'critical' : 'info', at);
        opened.push(id);
      }
      return opened;
    });
    const order = [];
    for (const exceptClusters of [['eu'], ['eu'], ['us', 'asia'], []]) {
      const [job] = await store.transact(({ queue }) => queue.claim({ ...lease(10, 1), exceptClusters }));
      order.push(job?.incidentId);
    }
    expect(order).toEqual([ids[2], undefined, ids[1], ids[0]]);
  });

  /** One job, enqueued at time 0 and claimed until 100. */
  async function claimed() {
    const store = await fresh();
    const id = await open(store, 'a');
    await store.transact(({ queue }) => queue.enqueue(id, 'info', 0));
    const claim = (now: number) => store.transact(({ queue }) => queue.claim(lease(now)));
    const [job] = await claim(0);
    if (!job) throw new Error('The job was not offered.');
    return { store, id, job, claim };
  }

  it('keeps no job of a transaction that failed', async () => {
    const store = await fresh();
    const id = await open(store, 'a');
    const failing = store.transact(({ queue }) => queue.enqueue(id, 'info', 0).then(() => Promise.reject(Error('no'))));
    await expect(failing).rejects.toThrow('no');
    expect((await store.backlog()).jobs).toBe(0);
  });

  it('runs a job once more when it is enqueued while running', async () => {
    const { store, id, job, claim } = await claimed();
    await store.transact(({ queue }) => queue.enqueue(id, 'info', 1));
    expect(await claim(2)).toEqual([]);
    await store.transact(({ queue }) => queue.complete(job, 3));
    const again = await claim(3);
    expect(again).toMatchObject([{ attempt: 1 }]);
    for (const second of again) await store.transact(({ queue }) => queue.complete(second, 4));
    expect(await store.transact(({ queue }) => queue.has(id))).toBe(false);
  });

  it('counts a retry but not a release, and keeps to the backoff', async () => {
    const { store, id, job, claim } = await claimed();
    await store.transact(({ queue }) => queue.release(job, 1));
    const [second = job] = await claim(1);
    await store.transact(({ queue }) => queue.retry(second, 2));
    const [third = job] = await claim(2);
    expect([second.attempt, third.attempt]).toEqual([1, 2]);
    await store.transact(({ queue }) => queue.retry(third, Date.now() + hour));
    await store.transact(({ queue }) => queue.enqueue(id, 'info', 3));
    expect(await claim(Date.now())).toEqual([]);
  });

  it('hands a job over when its lease ends, and undoes what the first worker then writes', async () => {
    const { store, id, job, claim } = await claimed();
    expect(await store.transact(({ queue }) => queue.renew(job, 200))).toBe(true);
    expect([await claim(199), await claim(200)]).toMatchObject([[], [{ attempt: 2 }]]);
    const late = store.transact(async ({ queue, outbox }) => {
      await outbox.add(['x'], note(id), 201);
      await queue.complete(job, 201);
    });
    await expect(late).rejects.toBeInstanceOf(LeaseLost);
    await store.transact(({ queue }) => queue.release(job, 201));
    expect(await store.transact(({ queue }) => queue.renew(job, 900))).toBe(false);
    expect(await claim(202)).toEqual([]);
    expect(await store.backlog(250)).toMatchObject({ jobs: 1, oldestJobMs: 250, messages: 0 });
  });

  it('lets a worker complete the job that it dropped itself, and no other', async () => {
    const own = await claimed();
    await own.store.transact(({ queue }) => queue.drop(own.id).then(() => queue.complete(own.job, 1)));
    expect((await own.store.backlog()).jobs).toBe(0);
    await expect(own.store.transact(({ queue }) => queue.complete(own.job, 2))).rejects.toBeInstanceOf(LeaseLost);
  });

  it('counts a job that was set aside, until its incident is enqueued again', async () => {
    const { store, id, job, claim } = await claimed();
    await store.transact(({ queue }) => queue.setAside(job, 'Broken \0 \ud800 text.', 1));
    expect([await claim(999), await store.transact(({ queue }) => queue.has(id))]).toEqual([[], false]);
    expect(await store.backlog()).toMatchObject({ jobs: 0, jobsSetAside: 1, oldestJobMs: 0 });
    await store.transact(({ queue }) => queue.enqueue(id, 'info', 5));
    expect(await claim(5)).toMatchObject([{ attempt: 1 }]);
    expect(await store.backlog()).toMatchObject({ jobs: 1, jobsSetAside: 0 });
  });
}

function outboxContract(fresh: () => Promise<Opened>) {
  /** One message each for `count` incidents, to the channels x and y. */
  async function filled(count: number) {
    const store = await fresh();
    const ids = await Promise.all(Array.from({ length: count }, (_, n) => open(store, `k${n}`)));
    for (const id of ids) await store.transact(({ outbox }) => outbox.add(['x', 'y'], note(id), 0));
    const claim = (channel: string, now: number, limit = 10) =>
      store.transact(({ outbox }) => outbox.claim(channel, lease(now, limit)));
    const one = async (now: number) => (await claim('x', now, 1))[0] ?? expect.fail('No message was offered.');
    return { store, id: ids[0] ?? '', claim, one };
  }

  it("keeps an incident's messages in order, for each channel apart", async () => {
    const { store, id, claim, one } = await filled(1);
    await store.transact(({ outbox }) => outbox.add(['x', 'y'], note(id, 'resolved'), 0));
    const first = await one(0);
    await store.transact(({ outbox }) => outbox.retry(first, 50));
    expect(await claim('x', 49)).toEqual([]);
    const again = await one(50);
    expect(again).toMatchObject({ id: first.id, attempt: 2, notification: { event: 'report' } });
    await store.transact(({ outbox }) => outbox.setAside(again, 'refused'));
    expect(await claim('x', 500)).toMatchObject([{ notification: { event: 'resolved' } }]);
    expect(await claim('y', 500)).toMatchObject([{ notification: { event: 'report' } }]);
    expect(await store.backlog(700)).toMatchObject({ messages: 3, setAside: 1, oldestMessageMs: 700 });
  });

  it('lets each message go once the one before it is delivered', async () => {
    const { store, id, claim } = await filled(1);
    for (const event of ['second', 'third'])
      await store.transact(({ outbox }) => outbox.add(['x'], note(id, event), 0));
    const rounds = [];
    for (const now of [1, 2, 3, 4]) {
      const offered = await claim('x', now);
      rounds.push(offered.map(({ notification }) => notification.event));
      for (const message of offered) await store.transact(({ outbox }) => outbox.complete(message));
    }
    expect(rounds).toEqual([['report'], ['second'], ['third'], []]);
  });

  it('hands a message over when its lease ends, under the same id', async () => {
    const { store, claim, one } = await filled(1);
    const first = await one(0);
    expect(await store.transact(({ outbox }) => outbox.renew(first, 200))).toBe(true);
    expect([await claim('x', 199), await claim('x', 200)]).toMatchObject([[], [{ id: first.id, attempt: 2 }]]);
    await store.transact(({ outbox }) => outbox.setAside(first, 'late').then(() => outbox.complete(first)));
    expect(await store.transact(({ outbox }) => outbox.renew(first, 900))).toBe(false);
    expect(await store.backlog()).toMatchObject({ messages: 2, setAside: 0 });
  });

  it('pauses the whole channel for Retry-After, and no other', async () => {
    const { store, claim, one } = await filled(3);
    const [refused, sent] = [await one(0), await one(0)];
    await store.transact(({ outbox }) => outbox.retry(refused, 5000, 5000).then(() => outbox.complete(sent)));
    const offered = [await claim('x', 4999), await claim('y', 4999), await claim('x', 5000)];
    expect(offered.map(({ length }) => length)).toEqual([0, 3, 2]);
  });

  it('tries a dead channel with one message at a time, until one gets through', async () => {
    const { store, claim } = await filled(8);
    for (const message of await claim('x', 0)) await store.transact(({ outbox }) => outbox.retry(message, 1));
    const offered = [await claim('x', 1), await claim('x', 2000), await claim('x', 2001)];
    expect(offered.map(({ length }) => length)).toEqual([1, 0, 1]);
    for (const message of offered[2] ?? []) await store.transact(({ outbox }) => outbox.complete(message));
    expect(await claim('x', 2002)).toHaveLength(7);
  });

  it('sets aside what has waited for a channel that is gone', async () => {
    const { store, id } = await filled(2);
    await store.transact(({ outbox }) => outbox.add(['y'], note(id, 'resolved'), 50));
    const abandon = (except: string[], before: number) =>
      store.transact(({ outbox }) => outbox.abandon({ except, before, limit: 9 }));
    expect([await abandon(['x'], 0), await abandon(['x'], 1), await abandon([], 1)]).toEqual([0, 3, 2]);
    expect(await store.backlog()).toMatchObject({ messages: 0, setAside: 5 });
  });
}

function recordsContract(fresh: () => Promise<Opened>) {
  it('gives back times and text, with a NUL replaced', async () => {
    const store = await fresh();
    const id = await open(store, "a\0'$1 🔥", Date.parse('2031-02-03T04:05:06.789Z'));
    const expected = { subject: "a\ufffd'$1 🔥", openedAt: '2031-02-03T04:05:06.789Z', investigations: 0 };
    expect(await store.incidents.get(id)).toMatchObject(expected);
  });

  it('rolls back the transaction that fails, and keeps those that shared its commit', async () => {
    const store = await fresh();
    const first = open(store, 'a');
    const orphan = store.transact(({ threads }) => threads.join('none', ['x']));
    const results = await Promise.allSettled([first, orphan, open(store, 'c')]);
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect((await store.incidents.list({ limit: 9 })).items.map(({ subject }) => subject)).toEqual(['c', 'a']);
  });

  it('prunes old resolved incidents in batches, but none with work to do', async () => {
    const store = await fresh();
    const id = Object.fromEntries(
      await Promise.all(
        'old older refused recent open job message'.split(' ').map(async (k) => [k, await open(store, k)]),
      ),
    );
    await store.transact(async ({ incidents, queue, outbox }) => {
      for (const key of ['old', 'older', 'refused'])
        await incidents.save({ ...(await incidents.head(id[key])), resolvedAt: 2000 }, 2000);
      for (const key of ['job', 'message'])
        await incidents.save({ ...(await incidents.head(id[key])), resolvedAt: 3000 }, 3000);
      await incidents.save({ ...(await incidents.head(id.recent)), resolvedAt: 9000 }, 9000);
      await queue.enqueue(id.old, 'info', 0);
      for (const job of await queue.claim(lease(0))) await queue.setAside(job, 'poison', 1);
      await queue.enqueue(id.job, 'info', 0);
      await outbox.add(['gone'], note(id.refused), 0);
      await outbox.add(['x'], note(id.message), 0);
      await outbox.abandon({ except: ['x'], before: 1, limit: 9 });
    });
    expect([await store.prune(5000, 2), await store.prune(5000, 2), await store.prune(5000, 2)]).toEqual([3, 1, 0]);
    const left = (await store.incidents.list({ limit: 9 })).items.map(({ subject }) => subject);
    expect(left.sort()).toEqual(['job', 'message', 'open', 'recent']);
    expect(await store.backlog()).toMatchObject({ jobs: 1, messages: 1, setAside: 0, jobsSetAside: 0 });
  });

  it('prunes a merged incident with its survivor, once nothing is left to tell of either', async () => {
    const store = await fresh();
    const [survivor, merged, untold] = [await open(store, 'a'), await open(store, 'b'), await open(store, 'c')];
    await store.transact(async ({ incidents, outbox }) => {
      await incidents.merge(merged, survivor, 1500);
      await resolve(incidents, survivor, 2000);
      await resolve(incidents, untold, 2000, 9000);
      await outbox.add(['x'], note(merged), 6000);
    });
    expect(await store.prune(5000, 9)).toBe(0);
    await store.transact(async ({ outbox }) => {
      for (const message of await outbox.claim('x', lease(6000))) await outbox.complete(message);
    });
    expect([await store.prune(5000, 9), await store.incidents.get(merged)]).toEqual([1, undefined]);
  });

  it("keeps an object's newest journal entries, even identical ones", async () => {
    const { journal } = await fresh();
    const object = { group: '', kind: 'ConfigMap', namespace: 'shop', name: 'api' };
    const at = (n: number) => new Date(n * hour).toISOString();
    const times = async () => (await journal.about('prod', object)).map((entry) => entry.at);
    for (const n of [1, 2, 3]) await journal.add('prod', object, { at: at(n), action: 'changed', fields: [] }, 2);
    expect(await times()).toEqual([at(3), at(2)]);
    await journal.prune(3 * hour);
    expect(await times()).toEqual([at(3)]);
  });
}

/** What both databases must do alike. `fresh` gives an empty store. */
export function storeContract(fresh: () => Promise<Opened>) {
  describe('the queue', () => queueContract(fresh));
  describe('the outbox', () => outboxContract(fresh));
  describe('the runs', () => runsContract(fresh));
  describe('the tasks', () => tasksContract(fresh));
  describe('the proposals', () => proposalsContract(fresh));
  describe('the aftermath', () => aftermathContract(fresh));
  describe('the memory', () => memoryContract(fresh));
  describe('the search', () => searchContract(fresh));
  describe('the records', () => recordsContract(fresh));
}
