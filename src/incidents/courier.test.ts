import { expect, it, onTestFinished, vi } from 'vitest';
import { open } from '../store/testing/contract.ts';
import { temporaryStore } from '../store/testing/temporary.ts';
import { createCourier } from './courier.ts';

async function attempted(send) {
  const { store } = await temporaryStore();
  const add = async (key) => {
    const incident = { id: await open(store, key) };
    await store.transact(({ outbox }) => outbox.add(['x'], { event: 'report', incident }, Date.now()));
  };
  const seen = [];
  await add('first');
  const courier = createCourier('x', send, { store, observe: (activity) => seen.push(activity) });
  onTestFinished(() => courier.stop(0));
  courier.wake();
  await vi.waitFor(() => expect(seen).not.toEqual([]), 10_000);
  await courier.stop(10_000);
  await add('second');
  const dueIn = async (ms) => {
    const now = Date.now() + ms;
    return (await store.transact(({ outbox }) => outbox.claim('x', { limit: 9, now, until: now + 1 }))).length;
  };
  return { seen, dueIn };
}

it('holds back later messages too for Retry-After, but for an hour at most', async () => {
  const { dueIn } = await attempted(async () => ({ outcome: 'retry', reason: 'Busy.', afterMs: 86_400_000 }));
  expect([await dueIn(3_000_000), await dueIn(3_600_000)]).toEqual([0, 2]);
});

it('retries when a channel throws, without repeating what it threw', async () => {
  const { seen, dueIn } = await attempted(() => Promise.reject(new Error('https://hooks.example.com/private')));
  expect(seen[0].delivery).toEqual({ outcome: 'retry', reason: 'The message could not be prepared or sent.' });
  expect(await dueIn(60_000)).toBe(2);
});
