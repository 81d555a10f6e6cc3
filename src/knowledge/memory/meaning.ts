import { createHash } from 'node:crypto';
import type { MeaningIndex, MemoryEntry } from '../../domain/memory.ts';
import type { Embedder, VectorLedger, VectorShelf } from '../../domain/vectors.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { scaleOf } from './meaning-scale.ts';

interface Parts {
  embedder: Embedder;
  shelf: VectorShelf;
  ledger: VectorLedger;
  /** The operator's own secret patterns. */
  redact: readonly RegExp[];
}

export interface Meaning {
  index: MeaningIndex;
  /** Resolves once the vectors are level with the entries. If it rejects, the next call goes on where it stopped. */
  sync(signal: AbortSignal): Promise<void>;
}

/** The most that Text Embeddings Inference takes by default, which is the lowest of the common limits. */
const batch = 32;
/** How long an idle sync trusts that the model and the collection are still what they were. */
const trustedMs = 600_000;

function digestOf(...parts: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}

function textOf({ title, text, evidence }: MemoryEntry): string {
  return [...new Set([title, text, evidence])].filter(Boolean).join('\n');
}

export function createMeaning({ embedder, shelf, ledger, redact }: Parts): Meaning {
  let known: { space: string; size: number; at: number } | undefined;
  let scale: { size: number; apply(cosine: number): number } | undefined;
  const clean = (text: string): string => createRedactor(redact).text(text);

  async function prepared(signal: AbortSignal): Promise<{ space: string; size: number }> {
    if (known && Date.now() - known.at < trustedMs) return known;
    const size = await embedder.size(signal);
    known = { space: await shelf.prepare(digestOf(embedder.name, size), size, signal), size, at: Date.now() };
    return known;
  }

  /** False if there was nothing to do. */
  async function embedBatch(signal: AbortSignal): Promise<boolean> {
    const { space, size } = await prepared(signal);
    const pending = (await ledger.pending(space, batch)).map((one) => {
      // Nothing is sent of a note that no person has accepted.
      const text = one.entry.standing === 'proposed' ? '' : clean(textOf(one.entry));
      return { ...one, id: one.entry.id, text, before: one.digest, digest: digestOf(space, text) };
    });
    if (pending.length === 0) return false;
    const changed = pending.filter(({ before, digest }) => before !== digest);
    const sent = changed.filter(({ text }) => text);
    const texts = sent.map(({ text }) => text);
    const vectors = await embedder.embed(texts, signal);
    if (vectors.some((vector) => vector && vector.length !== size)) {
      throw new Error(
        'The embeddings service has changed the size of its vectors. Every entry will be embedded again.',
      );
    }
    const made = sent.flatMap(({ id }, at) => (vectors[at] ? [{ id, vector: vectors[at] }] : []));
    const outdated = changed.filter(({ id, before }) => before && !made.some((one) => one.id === id));
    await shelf.put(space, made, signal);
    await shelf.remove(
      outdated.map(({ id }) => id),
      signal,
    );
    await ledger.settle(space, pending);
    return true;
  }

  async function removeBatch(signal: AbortSignal): Promise<boolean> {
    const orphans = await ledger.orphans(500);
    if (orphans.length === 0) return false;
    await shelf.remove(orphans, signal);
    await ledger.drop(orphans);
    return true;
  }

  return {
    index: {
      async nearest(text, wanted, signal) {
        if (!text.trim()) return [];
        const [vector] = await embedder.embed([clean(text)], signal);
        if (!vector) throw new Error('The embeddings service refused the text.');
        if (vector.length !== known?.size) known = undefined;
        if (vector.length !== scale?.size) scale = { size: vector.length, apply: await scaleOf(embedder, signal) };
        const { apply } = scale;
        const found = await shelf.nearest(digestOf(embedder.name, vector.length), vector, wanted, signal);
        return found.map(({ id, similarity }) => ({ id, similarity: apply(similarity) }));
      },
    },
    async sync(signal) {
      try {
        // Removal comes first, as it needs no embeddings service.
        while ((await removeBatch(signal)) || (await embedBatch(signal))) signal.throwIfAborted();
      } catch (error) {
        known = undefined;
        throw error;
      }
    },
  };
}
