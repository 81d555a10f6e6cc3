import { describe, expect, it, onTestFinished } from 'vitest';
import { openMeaning } from '../../cli/meaning.ts';
import { startFakeEmbeddings } from '../../sources/embeddings/testing/fake.ts';
import { startFakeQdrant } from '../../sources/qdrant/testing/fake.ts';

export const { signal } = new AbortController();

/** A store with a fake embeddings service, and with a fake Qdrant if `place` says so. */
export async function meaningRig(store, place) {
  const service = await startFakeEmbeddings();
  const qdrant = place === 'Qdrant' ? await startFakeQdrant('key') : undefined;
  const memory = {
    embeddings: { url: service.url, name: 'small', timeout: 30_000 },
    qdrant: qdrant && { url: qdrant.url, collection: 'own', token: () => 'key', timeout: 30_000 },
  };
  async function open(name = 'small', on = store) {
    const config = {
      memory: { ...memory, embeddings: { ...memory.embeddings, name } },
      redact: { patterns: [/ACME-\d+/] },
    };
    const meaning = await openMeaning(config, on);
    onTestFinished(meaning.close);
    const near = (text, limit = 1, also = []) => meaning.index.nearest(text, { limit, also }, signal);
    return {
      sync: () => meaning.sync(signal),
      near,
      ids: async (...asked) => (await near(...asked)).map(({ id }) => id),
    };
  }
  const seen = '2026-01-01T00:00:00.000Z';
  const blank = { origin: 'import', standing: 'confirmed', cause: null, object: null, alerts: [], evidence: null };
  const history = { recovery: null, fixes: [], count: 1, firstSeen: seen, lastSeen: seen, expiresAt: null };
  const put = (fingerprint, text, more = {}) =>
    store.transact((tx) =>
      tx.memory.put({ ...blank, ...history, incident: null, by: null, fingerprint, title: text, text, ...more }),
    );
  const forget = (id) => store.transact((tx) => tx.memory.forget(id));
  return { store, service, qdrant, memory, open, put, forget, ...(await open()) };
}

export function vectorsContract(openStore, place) {
  const start = async () => meaningRig(await openStore(), place);

  describe(`vectors in ${place}`, () => {
    it('are found nearest first, with those asked for by id', async () => {
      const { put, sync, near, ids } = await start();
      expect(await near('disk')).toEqual([]);
      const all = await Promise.all(Array.from({ length: 40 }, (_, n) => put(`f${n}`, `fault${n} of service${n}`)));
      await sync();
      expect((await near('fault7 of service7'))[0].similarity).toBeCloseTo(1, 3);
      expect(await ids('fault7 service7 fault39', 2, [all[3], 'gone'])).toEqual([all[7], all[39], all[3]]);
    });

    it('are made again only when the words change, even in mid-request', async () => {
      const { put, sync, near, service } = await start();
      await put('a', 'disk full');
      await sync();
      await put('a', 'disk full', { count: 2 });
      await sync();
      await put('a', 'slow dns');
      service.state.during = () => put('a', 'clock drift');
      await sync();
      expect(service.embedded).toEqual(['disk full', 'slow dns', 'clock drift']);
      expect((await near('clock drift'))[0].similarity).toBeCloseTo(1, 3);
    });

    it('go with an entry that is forgotten or expires, even in mid-request', async () => {
      const { store, put, forget, sync, ids, service } = await start();
      const [kept, forgotten] = [await put('a', 'one'), await put('b', 'two')];
      await put('c', 'three', { expiresAt: '2026-02-01T00:00:00.000Z' });
      await sync();
      await forget(forgotten);
      await store.prune(0, 10, Date.parse('2026-03-01'));
      const late = await put('d', 'four');
      service.state.during = () => forget(late);
      await sync();
      expect(await ids('two', 10)).toEqual([kept]);
      expect(await store.vectors.ledger.orphans(10)).toEqual([]);
    });

    it('are all made again for another model, or another size', async () => {
      const { put, sync, open, service } = await start();
      const id = await put('a', 'disk full');
      await sync();
      const other = await open('large');
      expect(await other.ids('disk full')).toEqual([]);
      await other.sync();
      expect(await other.near('disk full')).toEqual([{ id, similarity: expect.closeTo(1, 3) }]);
      service.state.size = 64;
      await put('b', 'slow dns');
      await expect(other.sync()).rejects.toThrow('changed the size');
      await other.sync();
      expect(await other.near('disk full')).toEqual([{ id, similarity: expect.closeTo(1, 3) }]);
    });
  });
}
