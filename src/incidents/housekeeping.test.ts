import { expect, it, vi } from 'vitest';
import { open, resolve } from '../store/testing/contract.ts';
import { temporaryStore } from '../store/testing/temporary.ts';
import { keepHouse } from './housekeeping.ts';

const hour = 3_600_000;

it('works through more than a batch, and sets aside only what has long had no channel', async () => {
  const { store } = await temporaryStore();
  const now = Date.now();
  const old = await Promise.all(Array.from({ length: 150 }, (_, n) => open(store, `old-${n}`)));
  const incident = { id: await open(store, 'kept') };
  await store.transact(async ({ incidents, outbox }) => {
    for (const id of old) await resolve(incidents, id, now - 25 * hour);
    await resolve(incidents, incident.id, now - 23 * hour);
    await outbox.add(['configured', 'removed'], { event: 'report', incident }, now - 2 * hour);
    await outbox.add(['just-removed'], { event: 'report', incident }, now);
  });
  const observe = vi.fn();
  const house = keepHouse({ store, channels: ['configured'], retentionMs: 24 * hour, observe });
  const left = async () => (await store.incidents.list({ limit: 2 })).items.map(({ id }) => id);
  await vi.waitFor(async () => expect(await left()).toEqual([incident.id]), 10_000).finally(house.stop);
  expect(await store.backlog()).toMatchObject({ messages: 2, setAside: 1 });
  expect(observe).not.toHaveBeenCalled();
});
