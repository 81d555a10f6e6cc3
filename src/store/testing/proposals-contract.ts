import { expect, it } from 'vitest';
import { LeaseLost } from '../../domain/work.ts';

const terms = (now) => ({ limit: 9, now, until: now + 100 });

export function proposalsContract(fresh) {
  it('offers a note once for each basis, and shuts out a draft that was overtaken', async () => {
    const store = await fresh();
    const incident = await store.transact((tx) => tx.incidents.open({ key: 'k', cluster: 'prod', subject: 'k' }, 0));
    const noteAndClaim = (basis) =>
      store.transact(({ proposals }) => proposals.note(incident, basis, 0).then(() => proposals.claimNotes(terms(0))));
    const [first] = await noteAndClaim('a');
    expect(await noteAndClaim('a')).toEqual([]);
    const [second] = await noteAndClaim('b');
    await expect(store.transact((tx) => tx.proposals.settleNote(first, null))).rejects.toThrow(LeaseLost);
    await store.transact((tx) => tx.proposals.settleNote(second, 'Not in Git.'));
    expect(await store.proposals.list({ limit: 9, incident })).toEqual({ items: [], next: null, note: 'Not in Git.' });
  });

  it('leases a proposal to one worker, finds it by cause and diff, and prunes it once it is finished', async () => {
    const store = await fresh();
    const patch = { repository: 'gitops', digest: 'd' };
    const proposal = {
      id: 'p',
      state: 'reported',
      patch,
      shadow: { comparison: null },
      updatedAt: new Date(5).toISOString(),
    };
    const record = { proposal, progress: {}, dueAt: 0, lease: null };
    const need = { cluster: 'prod', fingerprint: 'f', incident: null };
    await store.transact(async ({ proposals }) => {
      await proposals.save(record);
      expect([await proposals.link('p', need), await proposals.link('p', need)]).toEqual([true, false]);
      expect([await proposals.forCause(need), await proposals.withDiff(patch)]).toEqual([[record], [record]]);
    });
    const claim = (now) => store.transact((tx) => tx.proposals.claim(terms(now)));
    const claimed = (await Promise.all([claim(0), claim(0)])).flat();
    expect([claimed.length, (await claim(100)).length]).toEqual([1, 1]);
    expect(await store.transact((tx) => tx.proposals.renew(claimed[0], 900))).toBe(false);
    expect([(await store.proposals.list({ limit: 1 })).shadow.pending, await store.prune(9, 9)]).toEqual([1, 0]);
    await store.transact((tx) => tx.proposals.save({ ...record, dueAt: null }));
    expect(await store.prune(9, 9)).toBe(1);
  });
}
