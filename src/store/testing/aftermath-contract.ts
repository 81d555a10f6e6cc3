import { expect, it } from 'vitest';

const at = 1_800_000_000_000;

export function aftermathContract(fresh) {
  it('counts an outcome once, and a disputed success as a failure', async () => {
    const store = await fresh();
    const about = { incident: 'i', cause: 'oom-killed', kind: 'memory-limit', summaries: ['Raised'], at };
    await store.transact(async ({ outcomes }) => {
      const add = (proposal, fingerprint, worked) => outcomes.add({ ...about, proposal, fingerprint, worked });
      const record = () => outcomes.record('oom-killed', 'memory-limit');
      expect(await record()).toEqual({ matches: 0, successes: 0 });
      expect([await add('a', 'f', true), await add('a', 'f', false)]).toEqual([true, false]);
      await add('b', 'g', true);
      await add('c', 'g', false);
      expect(await outcomes.of('i', 'f')).toEqual([{ worked: true, summaries: ['Raised'] }]);
      expect(await record()).toEqual({ matches: 3, successes: 2 });
      await outcomes.dispute('f');
      expect(await record()).toEqual({ matches: 3, successes: 1 });
    });
  });

  it('owes a postmortem once for each end, to one worker, and keeps its place', async () => {
    const store = await fresh();
    const incidentId = await store.transact((tx) => tx.incidents.open({ key: 'k', cluster: 'prod', subject: 'k' }, at));
    const end = (resolvedAt) =>
      store.transact(async ({ incidents }) =>
        incidents.save({ ...(await incidents.head(incidentId)), resolvedAt }, resolvedAt),
      );
    const claim = (now) => store.transact((tx) => tx.postmortems.claim('dir', at, { limit: 9, now, until: now + 100 }));
    const settle = (job, place) => store.transact((tx) => tx.postmortems.settle({ ...job, place }, null));
    const anyDue = () => store.postmortems.anyDue('dir', at, at + 900);
    expect(await anyDue()).toBe(false);
    await end(at + 1);
    const claimed = (await Promise.all([claim(at + 1), claim(at + 1)])).flat();
    expect(claimed).toEqual([
      { incidentId, destination: 'dir', endedAt: at + 1, version: 1, failures: 0, place: null },
    ]);
    const [second] = await claim(at + 101);
    await settle(claimed[0], 'overtaken');
    expect(await anyDue()).toBe(true);
    await settle(second, 'page');
    expect(await anyDue()).toBe(false);
    await end(at + 500);
    expect(await claim(at + 500)).toMatchObject([{ endedAt: at + 500, place: 'page' }]);
  });
}
