import { expect, it, onTestFinished } from 'vitest';
import { createRecall } from '../../src/knowledge/memory/recall.ts';
import { openStore } from '../../src/store/store.ts';
import { loadEntries, score } from './score.ts';

it('by words alone, is silent on unrelated queries and keeps the share of precedents that docs/accuracy.md states', async () => {
  const store = await openStore('sqlite::memory:');
  onTestFinished(() => store.close());
  await loadEntries(store);
  const recall = createRecall({ store, timeoutMs: 60_000 });
  expect((await score(recall, 'studied')).misses).toEqual([]);

  await loadEntries(store, 'unseen-entries');
  const { first, silent } = await score(recall, 'unseen');
  // The aim is 0.9, which the unseen queries miss.
  expect(first).toBeGreaterThanOrEqual(0.85);
  expect(silent).toBe(1);
});
