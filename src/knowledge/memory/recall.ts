import { messageOf } from '../../domain/errors.ts';
import type { MeaningIndex, MemoryEntry, MemoryIndex, Recall, RecallQuery } from '../../domain/memory.ts';
import { anyTerm, causeTerms, objectTerm, wordsOf } from '../../domain/memory-terms.ts';
import { clip, sentence } from '../../domain/text.ts';
import { rank } from './rank.ts';
import { weightOf } from './terms.ts';
import { type Notion, notionsOf, wordsFor } from './terms-notions.ts';

interface Options {
  store: { memory: MemoryIndex };
  meaning?: MeaningIndex | undefined;
  timeoutMs?: number;
  now?: () => number;
}

// These bound the work, whatever the number of entries.
const searchedWords = 12;
const relatedWords = 16;
const entriesPerTerm = 40;
const candidates = 24;
const neighbours = 8;

/** After meaning was slow, so that a storm of reports does not wait for it one by one. */
const restMs = 30_000;

class TooSlow extends Error {}

/** Work that ignores its signal is left behind. */
async function within<T>(ms: number, outer: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  outer.throwIfAborted();
  const ending = new AbortController();
  const { signal } = ending;
  const ended = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  const stop = (): void => ending.abort(new Error('the investigation ended first'));
  const timer = setTimeout(() => ending.abort(new TooSlow(`no answer within ${ms / 1000} s`)), ms);
  outer.addEventListener('abort', stop);
  try {
    return await Promise.race([ended, work(signal)]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', stop);
  }
}

function keysOf({ object, cause }: RecallQuery): string[] {
  const about = object ? [objectTerm(object, 'incident'), objectTerm(object, 'note')] : [];
  return [...about, ...causeTerms(cause, object)];
}

/** The entries that share most with the query, among the newest that hold its rarest words, or others for them, or name its object. */
async function search(
  memory: MemoryIndex,
  query: RecallQuery,
  notions: Notion[],
  total: number,
): Promise<{ ids: string[]; weights: Map<string, number> }> {
  const words = wordsOf(query.text);
  const all = [...new Set([...words, ...wordsOf(query.object?.name ?? '')])];
  const keys = keysOf(query);
  const others = [...new Set(notions.flatMap(wordsFor))].filter((word) => !all.includes(word));
  const ofFaults = new Set(notions.filter(({ tells }) => tells > 0).flatMap(wordsFor));
  const holders = await memory.frequencies([...keys, ...all, ...others]);
  const weigh = (word: string): number => weightOf(word, holders.get(word) ?? 0, total);
  const worth = (word: string): number => weigh(word) * (all.includes(word) ? 1 : ofFaults.has(word) ? 0.8 : 0.5);
  const rarest = (some: string[], limit: number): string[] =>
    some
      .filter((word) => holders.has(word))
      .sort((a, b) => worth(b) - worth(a))
      .slice(0, limit);
  const terms = [
    ...keys.filter((key) => holders.has(key)),
    ...rarest(all, searchedWords),
    ...rarest(others, relatedWords),
  ];
  const scores = new Map<string, number>();
  const keyed = new Map<string, string[]>(keys.map((key) => [key, []]));
  for (const { term, id } of await memory.holding(terms, entriesPerTerm)) {
    keyed.get(term)?.push(id);
    scores.set(id, (scores.get(id) ?? 0) + (keyed.has(term) ? 0.5 : worth(term) ** 2));
  }
  const best = (ids: string[], limit: number): string[] =>
    ids.sort((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0)).slice(0, limit);
  const ids = [...[...keyed.values()].flatMap((some) => best(some, 4)), ...best([...scores.keys()], candidates)];
  return { ids: [...new Set(ids)], weights: new Map(words.map((word) => [word, weigh(word)])) };
}

export function createRecall({ store: { memory }, meaning, timeoutMs = 8000, now = Date.now }: Options): Recall {
  let resting: { until: number; gap: string } | undefined;

  async function byMeaning(
    text: string,
    also: string[],
    ms: number,
    signal: AbortSignal,
  ): Promise<{ similarities: Map<string, number>; gap?: string }> {
    if (!meaning || text.trim() === '') return { similarities: new Map() };
    if (resting && now() < resting.until) return { similarities: new Map(), gap: resting.gap };
    try {
      const near = await within(ms, signal, (own) => meaning.nearest(text, { limit: neighbours, also }, own));
      return { similarities: new Map(near.map(({ id, similarity }) => [id, similarity])) };
    } catch (error) {
      const gap = sentence(`Memory was searched by words alone, not by meaning: ${clip(messageOf(error))}`);
      if (error instanceof TooSlow) resting = { until: now() + restMs, gap };
      return { similarities: new Map(), gap };
    }
  }

  async function find(query: RecallQuery, signal: AbortSignal): ReturnType<Recall> {
    const started = performance.now();
    const total = (await memory.frequencies([anyTerm])).get(anyTerm);
    if (!total) return { entries: [] };
    const notions = notionsOf([query.cause, ...query.alerts, query.text].join('\n'));
    const { ids, weights } = await search(memory, query, [...notions.keys()], total);
    // Half of the time that is left, so that the words' answer is still in time.
    const ms = Math.max(1, Math.round((timeoutMs - performance.now() + started) / 200) * 100);
    const { similarities, gap } = await byMeaning(query.text, ids, ms, signal);
    const wanted = { ids: [...new Set([...ids, ...similarities.keys()])], fingerprints: query.fingerprints };
    const isOther = ({ incident }: MemoryEntry): boolean => incident !== query.except;
    const found = (await memory.recallable(wanted, now())).filter(isOther);
    return { entries: rank(found, { query, weights, notions, similarities }), ...(gap && { gap }) };
  }

  return (query, signal) =>
    within(timeoutMs, signal, (own) => find(query, own)).catch((error: unknown) => ({
      entries: [],
      gap: sentence(`Memory could not be searched: ${clip(messageOf(error))}`),
    }));
}
