import type { MemoryEntry, RecallQuery } from '../../domain/memory.ts';
import { wordsOf, wordsOfEntry } from '../../domain/memory-terms.ts';
import { isGeneric } from './terms.ts';
import { type Notion, notionsOf } from './terms-notions.ts';

export interface Clues {
  query: RecallQuery;
  /** Each word of the query's text, and its weight. */
  weights: ReadonlyMap<string, number>;
  /** What the query's text, cause and alerts speak of. */
  notions: ReadonlyMap<Notion, string[]>;
  /** By entry id. Empty without a meaning index. */
  similarities: ReadonlyMap<string, number>;
}

export interface Likeness {
  /** The weight of the shared words that are neither everyday nor the services' names. */
  rare: number;
  /** The cosine of the two sets of words. */
  overlap: number;
  /** The share of the query, by weight, that the entry says in the same or other words. */
  coverage: number;
  /** How many of the query's words that is. */
  covered: number;
  /** How many faults of the vocabulary both speak of. A subject counts as half. */
  faults: number;
  similarity: number;
}

/** Of a word that the entry says only in other words. */
const paraphrased = 0.85;
/** Of a word that names a fault in the query and not in the entry: "bad gateway" and "NAT gateway". */
const otherSense = 0.6;

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Code words every finding of one cause alike, so between two of them only the evidence tells. */
function isTemplated(entry: MemoryEntry, { cause }: RecallQuery): boolean {
  return entry.origin === 'incident' && entry.standing !== 'corrected' && cause !== null && entry.cause === cause;
}

function coverageOf(
  entry: MemoryEntry,
  { weights, notions }: Clues,
): Pick<Likeness, 'coverage' | 'covered' | 'faults'> {
  const { title, text, evidence, cause, object } = entry;
  const all = [title, evidence, text, cause, object?.kind, object?.name].join('\n');
  const [words, theirs] = [new Set(wordsOf(all)), notionsOf(all)];
  const shared = [...notions].filter(([notion]) => theirs.has(notion));
  const faults = shared.filter(([{ tells }]) => tells > 0);
  const reworded = new Set(shared.flatMap(([, stems]) => stems));
  // Everyday words tell much once they name a fault together, as "disk full" does.
  const naming = new Set([...notions].flatMap(([{ tells }, stems]) => (tells > 0 ? stems : [])));
  const agreed = new Set(faults.flatMap(([, stems]) => stems));
  const sense = (word: string): number => (naming.has(word) && !agreed.has(word) ? otherSense : 1);
  const parts = [...weights].map(([word, weight]) => ({
    weight: Math.max(weight, naming.has(word) ? 0.7 : 0.35),
    met: sense(word) * (words.has(word) ? 1 : reworded.has(word) ? paraphrased : 0),
  }));
  return {
    coverage: sum(parts.map(({ weight, met }) => weight * met)) / (sum(parts.map(({ weight }) => weight)) || 1),
    covered: parts.filter(({ met }) => met > 0).length,
    faults: sum(faults.map(([{ tells }]) => tells)),
  };
}

/** Whether the entry's evidence and the query name a fault that the entry's cause and title do not already imply. */
export function sharesReason({ cause, title, evidence }: MemoryEntry, { notions }: Clues): boolean {
  const implied = notionsOf(`${cause}\n${title}`);
  return [...notionsOf(evidence ?? '').keys()].some(
    (notion) => notion.tells === 1 && notions.has(notion) && !implied.has(notion),
  );
}

export function likenessOf(entry: MemoryEntry, clues: Clues): Likeness {
  const { query, weights, similarities } = clues;
  const words = wordsOfEntry(entry);
  const shared = words.filter((word) => weights.has(word));
  const names = [entry.object, query.object].map((object) => `${object?.namespace ?? ''} ${object?.name ?? ''}`);
  const own = new Set(wordsOf(names[0] ?? '').filter((word) => wordsOf(names[1] ?? '').includes(word)));
  const telling = isTemplated(entry, query)
    ? new Set(wordsOf(`${entry.object?.name ?? ''} ${entry.evidence ?? entry.text}`))
    : undefined;
  const rare = shared.filter((word) => !isGeneric(word) && !own.has(word) && (telling?.has(word) ?? true));
  const weigh = (word: string): number => weights.get(word) ?? (isGeneric(word) ? 0.2 : 0.8);
  const mass = (some: readonly string[]): number => sum(some.map((word) => weigh(word) ** 2));
  return {
    rare: sum(rare.map(weigh)),
    overlap: mass(shared) / (Math.sqrt(mass(words) * mass([...weights.keys()])) || 1),
    ...coverageOf(entry, clues),
    similarity: similarities.get(entry.id) ?? 0,
  };
}
