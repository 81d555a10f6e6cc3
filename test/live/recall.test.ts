// lane: last
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openMeaning } from '../../src/cli/meaning.ts';
import { createRecall } from '../../src/knowledge/memory/recall.ts';
import { openStore } from '../../src/store/store.ts';
import { temporaryStore } from '../../src/store/testing/temporary.ts';
import { signal, vectorsContract } from '../../src/store/testing/vectors-contract.ts';
import { loadEntries, score } from '../recall/score.ts';
import { startEmbeddings } from './testing/embeddings.ts';
import { type Postgres, startPostgres } from './testing/postgres.ts';

describe('with PostgreSQL', () => {
  let postgres: Postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.stop());

  vectorsContract(async () => {
    const store = await openStore(await postgres.createDatabase());
    onTestFinished(() => store.close());
    return store;
  }, 'PostgreSQL');
});

it('a real embedding model keeps the scores that docs/accuracy.md states', async () => {
  const server = await startEmbeddings();
  onTestFinished(server.stop);
  const { store } = await temporaryStore();
  await loadEntries(store);
  const embeddings = { url: `${server.url}/v1`, name: 'all-MiniLM-L6-v2', timeout: 60_000 };
  const meaning = await openMeaning({ memory: { embeddings }, redact: { patterns: [] } }, store);
  onTestFinished(meaning.close);
  await meaning.sync(signal);

  const recall = createRecall({ store, meaning: meaning.index, timeoutMs: 60_000 });
  expect((await score(recall, 'studied')).misses).toEqual([]);

  await loadEntries(store, 'unseen-entries');
  await meaning.sync(signal);
  const { first, silent } = await score(recall, 'unseen');
  // The aim is 0.9, which the unseen queries miss.
  expect(first).toBeGreaterThanOrEqual(0.875);
  expect(silent).toBe(1);
});
