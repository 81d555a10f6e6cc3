import type { MeaningIndex, MemoryIndex, Recall } from '../domain/memory.ts';
import { createRecall } from '../knowledge/memory/recall.ts';
import { peekStore } from '../store/store.ts';
import type { Config } from './config/schema.ts';

/** Recall for a command, from the server's database. It is opened within recall's time limit, and only read. */
export function openRecall(config: Config): { recall: Recall; close(): void } {
  const { timeout, embeddings } = config.memory;
  const opening = peekStore(config.storage.url, timeout);
  let meaning: Promise<{ index: MeaningIndex; close(): void } | undefined> | undefined;
  // Recall reports the failure.
  opening.catch(() => undefined);

  const memory: MemoryIndex = {
    frequencies: async (terms) => (await opening)?.memory.frequencies(terms) ?? new Map(),
    holding: async (terms, each) => (await opening)?.memory.holding(terms, each) ?? [],
    recallable: async (wanted, now) => (await opening)?.memory.recallable(wanted, now) ?? [],
  };
  const nearest: MeaningIndex['nearest'] = async (...asked) => {
    meaning ??= opening.then(async (store) => store && (await import('./meaning.ts')).openMeaning(config, store));
    return (await meaning)?.index.nearest(...asked) ?? [];
  };
  return {
    recall: createRecall({ store: { memory }, meaning: embeddings && { nearest }, timeoutMs: timeout }),
    close() {
      for (const part of [meaning, opening]) part?.then((opened) => opened?.close()).catch(() => undefined);
    },
  };
}
