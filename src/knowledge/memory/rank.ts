import type { MemoryEntry, Recalled, RecallQuery } from '../../domain/memory.ts';
import { wordsOf, wordsOfEntry } from '../../domain/memory-terms.ts';
import { isGeneric } from './terms.ts';

export interface Clues {
  query: RecallQuery;
  /** Each word of the query's text, and its weight. */
  weights: ReadonlyMap<string, number>;
  /** By entry id. Empty without a meaning index. */
  similarities: ReadonlyMap<string, number>;
}

const mostRecalled = 3;

/** What counts as alike: on another service, and on the same one. The fewer rare words, the more must overlap. */
const floors = {
  elsewhere: {
    similarity: 0.5,
    words: [
      { rare: 1.4, overlap: 0.2 },
      { rare: 0.7, overlap: 0.33 },
    ],
  },
  // Code proved another cause there, and neighbouring causes share much of Kubernetes's wording.
  rival: { similarity: 0.9, words: [{ rare: 2.5, overlap: 0.4 }] },
  here: { similarity: 0.5, words: [{ rare: 0.6, overlap: 0.1 }] },
};

interface Likeness {
  /** The weight of the shared words that are neither everyday nor the services' names. */
  rare: number;
  /** The cosine of the two sets of words. */
  overlap: number;
  similarity: number;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Code words every finding of one cause alike, so between two of them only the evidence tells. */
function isTemplated(entry: MemoryEntry, { cause }: RecallQuery): boolean {
  return entry.origin === 'incident' && entry.standing !== 'corrected' && cause !== null && entry.cause === cause;
}

function likenessOf(entry: MemoryEntry, { query, weights, similarities }: Clues): Likeness {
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
    similarity: similarities.get(entry.id) ?? 0,
  };
}

/** `same`: this very object. `namesake`: the service in another namespace or cluster, or one that the text names. */
function kinship({ object }: MemoryEntry, query: RecallQuery): 'same' | 'namesake' | 'none' {
  if (!object) return 'none';
  const name = object.name.toLowerCase();
  const distinctive = wordsOf(name).some((word) => !isGeneric(word));
  if (!query.object) {
    const names = query.text.toLowerCase().split(/[^\p{L}\p{N}-]+/u);
    return distinctive && names.includes(name) ? 'namesake' : 'none';
  }
  if (name !== query.object.name.toLowerCase()) return 'none';
  const { namespace, cluster } = query.object;
  const beside = !object.namespace || object.namespace === namespace;
  if (beside && (!object.cluster || !cluster || object.cluster === cluster)) return 'same';
  return beside || distinctive ? 'namesake' : 'none';
}

interface Judged {
  recalled: Recalled;
  score: number;
}

function judge(entry: MemoryEntry, clues: Clues): Judged | undefined {
  const { query } = clues;
  const { rare, overlap, similarity } = likenessOf(entry, clues);
  const kin = kinship(entry, query);
  const sameAlert = entry.alerts.some((name) => query.alerts.includes(name));
  const sameCause = entry.cause !== null && entry.cause === query.cause;
  const otherCause = entry.cause !== null && query.cause !== null && !sameCause;
  const rival = otherCause && entry.origin === 'incident';
  const floor = kin !== 'none' ? floors.here : rival ? floors.rival : floors.elsewhere;
  // Two findings of one cause mean much the same on any service, so meaning alone does not join them.
  const byMeaning = similarity >= floor.similarity && (rare > 0 || !sameCause);
  const alike = floor.words.some((least) => rare >= least.rare && overlap >= least.overlap) || byMeaning;
  const bonus = { same: 0.2, namesake: 0.15, none: 0 }[kin] + (sameCause ? 0.1 : 0) + (sameAlert ? 0.05 : 0);

  function as(role: Recalled['role'], matchedBy: Recalled['matchedBy'], lead = 0): Judged {
    const recalled = { ...entry, role: entry.standing === 'wrong' ? 'counter-example' : role, matchedBy } as const;
    return { recalled, score: lead + overlap + similarity + bonus };
  }

  if (entry.origin === 'note') return kin === 'same' || alike ? as('note', 'text') : undefined;
  const place = query.fingerprints.indexOf(entry.fingerprint);
  if (place >= 0) return as('precedent', 'fingerprint', place === 0 ? 100 : 2 + 1 / place);
  if (sameCause && kin !== 'none') return as('precedent', 'cause', 0.3);
  if (otherCause && (kin === 'same' || (sameAlert && (alike || kin === 'namesake'))))
    return as('counter-example', 'text');
  return alike || (kin !== 'none' && sameAlert) ? as('precedent', 'text') : undefined;
}

/** The best of each role has a place before the second best of any. Precedents come first. */
export function rank(entries: readonly MemoryEntry[], clues: Clues): Recalled[] {
  const sorted = entries
    .flatMap((entry) => judge(entry, clues) ?? [])
    .sort((a, b) => b.score - a.score || Date.parse(b.recalled.lastSeen) - Date.parse(a.recalled.lastSeen))
    .map(({ recalled }) => recalled);
  const roles = (['precedent', 'counter-example', 'note'] as const).map((role) =>
    sorted.filter((entry) => entry.role === role),
  );
  const chosen = [...new Set([...roles.flatMap((some) => some.slice(0, 1)), ...sorted])].slice(0, mostRecalled);
  return roles.flat().filter((entry) => chosen.includes(entry));
}
