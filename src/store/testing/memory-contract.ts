import { expect, it } from 'vitest';
import type { MemoryEntry } from '../../domain/memory.ts';
import type { Store } from '../../domain/work.ts';

const at = (ms: number) => new Date(ms).toISOString();

export function remembered(fingerprint: string, changes: Partial<MemoryEntry> = {}): Omit<MemoryEntry, 'id'> {
  return {
    fingerprint,
    origin: 'incident',
    standing: 'unreviewed',
    cause: 'oom-killed',
    object: { cluster: 'prod', namespace: 'shop', group: 'apps', kind: 'Deployment', name: 'checkout' },
    alerts: ['KubePodCrashLooping'],
    title: 'Container checkout ran out of memory',
    text: 'The kernel killed it at its limit of 64Mi.',
    evidence: 'Last state: OOMKilled, exit code 137',
    recovery: null,
    fixes: [],
    count: 1,
    firstSeen: at(1000),
    lastSeen: at(1000),
    expiresAt: null,
    incident: null,
    by: null,
    ...changes,
  };
}

export function remember(store: Store, ...entries: Omit<MemoryEntry, 'id'>[]) {
  return store.transact(async ({ memory }) => {
    const ids: string[] = [];
    for (const entry of entries) ids.push(await memory.put(entry));
    return ids;
  });
}

export function memoryContract(fresh: () => Promise<Store>) {
  it('keeps one entry for a fingerprint, and its index in step', async () => {
    const store = await fresh();
    const [id = ''] = await remember(store, remembered('a', { text: 'kafka' }), remembered('b', { text: 'redis' }));
    const again = remembered('a', { text: 'redis', lastSeen: at(2000) });
    expect(await remember(store, again)).toEqual([id]);
    expect(await store.memory.get(id)).toEqual({ id, ...again });
    const counts = async () => Object.fromEntries(await store.memory.frequencies(['*', 'kafka', 'redis']));
    expect(await counts()).toEqual({ '*': 2, redis: 2 });
    expect(await store.memory.holding(['kafka', 'redis'], 1)).toEqual([{ term: 'redis', id }]);
    const forget = () => store.transact(({ memory }) => memory.forget(id));
    expect([await forget(), await forget()]).toEqual([true, false]);
    expect(await counts()).toEqual({ '*': 1, redis: 1 });
    expect(await store.memory.withFingerprint('a')).toBeUndefined();
  });

  it('lists the newest first, by page and by standing', async () => {
    const store = await fresh();
    await remember(
      store,
      remembered('a', { lastSeen: at(5000) }),
      remembered('b', { standing: 'wrong' }),
      remembered('c'),
    );
    const first = await store.memory.list({ limit: 2 });
    const second = await store.memory.list({ limit: 2, cursor: first.next ?? '' });
    expect([...first.items, ...second.items].map(({ fingerprint }) => fingerprint)).toEqual(['a', 'c', 'b']);
    expect(second.next).toBeNull();
    expect((await store.memory.list({ limit: 9, standing: 'wrong' })).items).toMatchObject([{ fingerprint: 'b' }]);
    await expect(store.memory.list({ limit: 1, cursor: 'x y' })).rejects.toThrow('cursor');
  });

  it('keeps an entry past its incident, and neither recalls nor keeps it past its expiry', async () => {
    const store = await fresh();
    const incident = await store.transact(async ({ incidents }) => {
      const id = await incidents.open({ key: 'k', cluster: '', subject: 'k' }, 1);
      const head = await incidents.head(id);
      if (head) await incidents.save({ ...head, resolvedAt: 2 }, 2);
      return id;
    });
    const expiring = remembered('a', { incident, expiresAt: at(9000) });
    await remember(store, expiring, remembered('b'), remembered('c', { standing: 'proposed' }));
    const recallable = async (now: number) =>
      (await store.memory.recallable({ ids: [], fingerprints: ['a', 'b', 'c'] }, now)).map((e) => e.fingerprint).sort();
    await store.prune(5000, 10, 8999);
    expect(await store.incidents.get(incident)).toBeUndefined();
    expect([await recallable(8999), await recallable(9000)]).toEqual([['a', 'b'], ['b']]);
    expect(await store.prune(5000, 10, 9000)).toBe(1);
    expect(await recallable(0)).toEqual(['b']);
  });
}
