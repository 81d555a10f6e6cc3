import { distance } from 'fastest-levenshtein';

function squash(name: string): string {
  return name.toLowerCase().replace(/[-_. ]/g, '');
}

function words(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[-_./: ]+/)
    .filter(Boolean);
}

/** Whether the two differ only by one pair of neighbouring letters. */
function transposed(a: string, b: string): boolean {
  const at = [...a].findIndex((letter, index) => letter !== b[index]);
  return a.length === b.length && `${a.slice(0, at)}${a[at + 1]}${a[at]}${a.slice(at + 2)}` === b;
}

/** From 0 (only case or punctuation differs) to 1; undefined when nobody would confuse the two. */
function unlikeness(wanted: string, candidate: string): number | undefined {
  const [a, b] = [squash(wanted), squash(candidate)];
  const longest = Math.max(a.length, b.length, 1);
  const edits = transposed(a, b) ? 0.5 : distance(a, b);
  if (edits / longest <= 0.34) return edits / longest;
  const [ours, theirs] = [words(wanted), words(candidate)];
  const shared = ours.filter((word) => theirs.includes(word)).length;
  const extended = Math.min(a.length, b.length) >= 2 && (a.startsWith(b) || b.startsWith(a));
  const related =
    shared > 0 &&
    (shared === Math.min(ours.length, theirs.length) || shared * 2 > Math.max(ours.length, theirs.length));
  // `orders-db` for `orders-database`, but not for `orders-api`.
  const abbreviated =
    shared > 0 && ours.length === theirs.length && ours.every((word, at) => word[0] === theirs[at]?.[0]);
  return extended || related || abbreviated ? 0.4 + (0.6 * edits) / longest : undefined;
}

/** The existing name that was most likely meant, if any is close enough. */
export function nearest(wanted: string, candidates: Iterable<string>): string | undefined {
  let best: { name: string; score: number } | undefined;
  for (const name of candidates) {
    const score = name === wanted || name === '' ? undefined : unlikeness(wanted, name);
    if (score === undefined) continue;
    if (!best || score < best.score || (score === best.score && name < best.name)) best = { name, score };
  }
  return best?.name;
}

/** The existing name that was meant, if only one is close enough. */
export function onlyNear(wanted: string, candidates: Iterable<string>): string | undefined {
  const [name, another] = [...new Set(candidates)].filter((each) => nearest(wanted, [each]));
  return another === undefined ? name : undefined;
}

/** `Did you mean "x"?`, or nothing. */
export function didYouMean(wanted: string, candidates: Iterable<string>): string | undefined {
  const name = nearest(wanted, candidates);
  return name === undefined ? undefined : `Did you mean "${name}"?`;
}
