import { expect, it } from 'vitest';
import type { RunOrder } from '../../domain/run-queue.ts';
import type { Trajectory } from '../../domain/runs.ts';
import { LeaseLost, type Store } from '../../domain/work.ts';

const order = { cluster: 'prod', incident: null, question: null, namespace: null, askedBy: null, priority: 1 };
const add = (store: Store, changes: Partial<RunOrder> = {}) =>
  store.transact(({ runs }) => runs.add({ ...order, ...changes }, 0));
const claim = (store: Store, now: number, slots: number) =>
  store.transact(({ runs }) => runs.claim({ limit: 10, now, until: now + 100 }, slots));
const ids = (runs: { id: string }[]) => runs.map(({ id }) => id);

export function runsContract(fresh: () => Promise<Store>) {
  it('gives out only its slots, the most urgent first, and one for each incident', async () => {
    const store = await fresh();
    const [a, again] = [await add(store, { incident: 'a' }), await add(store, { incident: 'a' })];
    const [b, urgent] = [await add(store, { incident: 'b' }), await add(store, { priority: 0 })];
    const claims = await Promise.all([claim(store, 0, 2), claim(store, 0, 2)]);
    expect(ids(claims.flat())).toEqual([urgent.id, a.id]);
    expect(ids(await claim(store, 1, 9))).toEqual([b.id]);
    await store.transact(({ runs }) => runs.save({ ...a, state: 'waiting' }, 2));
    expect(ids(await claim(store, 2, 3))).toEqual([again.id]);
  });

  it('offers a run again when its lease lapses, and shuts the first holder out', async () => {
    const store = await fresh();
    await add(store);
    const [first = expect.fail('Not offered.')] = await claim(store, 0, 1);
    expect(await store.transact(({ runs }) => runs.renew(first, 200))).toBe(true);
    expect(await claim(store, 199, 1)).toEqual([]);
    expect(await claim(store, 200, 1)).toMatchObject([{ id: first.id, attempts: 2 }]);
    expect(await store.transact(({ runs }) => runs.renew(first, 900))).toBe(false);
    await expect(store.transact(({ runs }) => runs.held(first))).rejects.toThrow(LeaseLost);
  });

  it('keeps the slot of a run that is told to stop, and never repeats it', async () => {
    const store = await fresh();
    const [, next] = [await add(store), await add(store)];
    const [run = expect.fail('Not offered.')] = await claim(store, 0, 1);
    await store.transact(({ runs }) => runs.save({ ...run, outcome: 'superseded' }, 1));
    expect(await store.transact(({ runs }) => runs.renew(run, 100))).toBe(false);
    expect(await claim(store, 99, 1)).toEqual([]);
    expect(ids(await claim(store, 100, 1))).toEqual([next.id]);
    expect(await store.runs.get(run.id)).toMatchObject({ state: 'done', outcome: 'superseded' });
  });

  it('pages and filters, and prunes only what is done and has no incident', async () => {
    const store = await fresh();
    const incident = await store.transact((tx) => tx.incidents.open({ key: 'k', cluster: 'prod', subject: 'k' }, 0));
    const [old, kept, queued] = [await add(store), await add(store, { incident }), await add(store)];
    const trajectory = { id: 'x\0y' } as Trajectory;
    for (const run of [old, kept]) {
      await store.transact(({ runs }) => runs.save(run, 5, { trajectory }));
      await store.transact(({ runs }) => runs.save({ ...run, state: 'done' }, 10));
    }
    expect(await store.runs.get(old.id)).toMatchObject({ trajectory, report: null, updatedAt: 10 });
    expect(await store.runs.list({ limit: 2 })).toMatchObject({ items: [queued, { id: kept.id }], next: kept.id });
    expect(ids((await store.runs.list({ limit: 2, cursor: kept.id, state: 'done' })).items)).toEqual([old.id]);
    expect(ids((await store.runs.list({ limit: 9, incident })).items)).toEqual([kept.id]);
    expect([await store.prune(10, 9), await store.prune(11, 9)]).toEqual([0, 1]);
    expect(ids((await store.runs.list({ limit: 9 })).items)).toEqual([queued.id, kept.id]);
  });
}
