import type { MemoryEntry, Recalled, RecallQuery } from '../../domain/memory.ts';
import { isNarrow, wordsOf } from '../../domain/memory-terms.ts';
import { type Clues, type Likeness, likenessOf, sharesReason } from './rank-likeness.ts';
import { isGeneric } from './terms.ts';

const mostRecalled = 3;
/** In words. A longer text is a pasted log or report. */
const longestSearch = 12;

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
  search: { fault: 0.42, several: 0.53, other: 0.62, similarity: 0.65 },
  retold: { support: 0.25, rare: 1.2 },
  background: 0.3,
};

/** A person's few words cannot overlap much with a whole entry, so what counts is how much of them it covers. */
function isSearch({ query, weights }: Clues): boolean {
  return !query.object && !query.cause && weights.size <= longestSearch;
}

/** Coverage, with what meaning adds beyond the likeness of any two incidents. */
function support({ coverage, similarity }: Likeness): number {
  return coverage + Math.max(0, similarity - floors.background);
}

function answersSearch(likeness: Likeness, words: number): boolean {
  const { covered, faults, rare, similarity } = likeness;
  if (similarity >= floors.search.similarity) return true;
  // "pod error" is covered by half of the entries, and asks for none of them.
  if (words < 3 && faults + rare === 0) return false;
  if (faults >= 1) return support(likeness) >= (covered > 1 || words < 4 ? floors.search.fault : floors.search.other);
  if (support(likeness) < (covered > 2 && faults + rare > 0 ? floors.search.several : floors.search.other))
    return false;
  return similarity >= floors.elsewhere.similarity || covered >= Math.min(faults + rare > 0 ? 2 : 3, words);
}

/** People and logs word one fault differently, so a fault that both name stands in for shared words. */
function retells(likeness: Likeness): boolean {
  const { faults, rare } = likeness;
  return support(likeness) >= floors.retold.support && (faults >= 1 || (faults > 0 && rare >= floors.retold.rare));
}

/** Without what tells one copy of a service from another: `orders-v2` and `orders-canary` are `orders`. */
function serviceOf(name: string): string {
  return name.toLowerCase().replace(/(?:-(?:v\d+|canary|stable|blue|green|primary|prod|staging|dev))+$/, '');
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
  if (serviceOf(name) !== serviceOf(query.object.name)) return 'none';
  if (name !== query.object.name.toLowerCase()) return distinctive ? 'namesake' : 'none';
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
  const likeness = likenessOf(entry, clues);
  const { rare, overlap, coverage, faults, similarity } = likeness;
  const kin = kinship(entry, query);
  const sameAlert = entry.alerts.some((name) => query.alerts.includes(name));
  const sameCause = entry.cause !== null && entry.cause === query.cause;
  const otherCause = entry.cause !== null && query.cause !== null && !sameCause;
  const rival = otherCause && entry.origin === 'incident';
  const floor = kin !== 'none' ? floors.here : rival ? floors.rival : floors.elsewhere;
  // Code words its findings alike on any service, so meaning alone does not join two of them.
  const bothFindings = entry.origin === 'incident' && query.object !== null && kin === 'none';
  const byMeaning = similarity >= floor.similarity && (rare > 0 || (!sameCause && (faults > 0 || !bothFindings)));
  const byWords = floor.words.some((least) => rare >= least.rare && overlap >= least.overlap);
  const retold = entry.origin !== 'incident' || query.cause === null || (sameCause && sharesReason(entry, clues));
  const searched = isSearch(clues);
  const alike = searched
    ? answersSearch(likeness, clues.weights.size)
    : byWords || byMeaning || (retold && retells(likeness));
  const fit = (searched ? coverage + overlap / 2 : overlap + coverage / 2) + Math.min(faults, 2) * 0.1;
  const bonus = { same: 0.2, namesake: 0.15, none: 0 }[kin] + (sameCause ? 0.1 : 0) + (sameAlert ? 0.05 : 0);

  function as(role: Recalled['role'], matchedBy: Recalled['matchedBy'], lead = 0): Judged {
    const recalled = { ...entry, role: entry.standing === 'wrong' ? 'counter-example' : role, matchedBy } as const;
    return { recalled, score: lead + fit + similarity + bonus };
  }

  if (entry.origin === 'note') return kin === 'same' || alike ? as('note', 'text') : undefined;
  const place = query.fingerprints.indexOf(entry.fingerprint);
  if (place >= 0) return as('precedent', 'fingerprint', place === 0 ? 100 : 2 + 1 / place);
  if (sameCause && kin !== 'none') return as('precedent', 'cause', 0.3);
  if (sameCause && isNarrow(entry.cause)) return as('precedent', 'cause', 0.1);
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
