import { distance } from 'fastest-levenshtein';
import { nearest } from '../../../domain/near.ts';

const units = /^(total|seconds|milliseconds|ms|bytes|ratio|percent|celsius)$/;
const trouble =
  /err|fail|drop|reject|den(y|ied)|timeout|unavailable|evict|terminat|throttl|oom|panic|exception|restart|retr(y|ies)|abort|crash|waiting|reason|discard|invalid|corrupt|miss|exceed|taint|degraded/i;

/** Such a series often first appears when something goes wrong, so a healthy system rightly lacks it. */
export function namesTrouble(name: string): boolean {
  return trouble.test(name);
}

function wordsOf(name: string): string[] {
  return name
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
    .filter(Boolean);
}

/** Short words, numbers and opposites that differ by a letter or two are different things: sda, 5m, unavailable. */
function isSlip(a: string, b: string): boolean {
  if (a.replace(/\D/g, '') !== b.replace(/\D/g, '')) return false;
  if ([a, b].some((word, at) => /^(un|in|de|re|no)/.test(word) && word.slice(2) === [b, a][at])) return false;
  const longest = Math.max(a.length, b.length);
  const swapped = [...a].sort().join() === [...b].sort().join();
  return longest >= 4 && !/\d/.test(a) && distance(a, b) <= (swapped || longest >= 9 ? 2 : 1);
}

function isMisspelt(ours: string[], theirs: string[]): boolean {
  if (ours.join('') === theirs.join('')) return true;
  if (ours.length !== theirs.length) return false;
  const differing = ours.flatMap((word, at) => (word === theirs[at] ? [] : [[word, theirs[at] ?? ''] as const]));
  return differing.length === 1 && differing.every(([a, b]) => isSlip(a, b));
}

/**
 * The metric that was surely meant: one slip of the hand away, or the same but for its unit. This is stricter than
 * `nearest`, because an exporter has many metrics with similar names, and leaves out those that do not apply.
 */
export function meantMetric(wanted: string, names: readonly string[]): string | undefined {
  const ours = wordsOf(wanted);
  const stem = (words: string[]): string => words.filter((word) => !units.test(word)).join('');
  const close = names.filter((name) => {
    if (Math.abs(name.length - wanted.length) > 16) return false;
    const theirs = wordsOf(name);
    // A counter of failures may stand beside a gauge of the same name, and appear with the first failure.
    const lateCounter = namesTrouble(wanted) && wanted === `${name}_total`;
    return isMisspelt(ours, theirs) || (stem(ours) === stem(theirs) && !lateCounter);
  });
  return nearest(wanted, close) ?? close[0];
}

/** The label value that was surely meant: a slip, or the same number written otherwise, as `le="1"` for `1.0`. */
export function meantValue(wanted: string, values: readonly string[]): string | undefined {
  if (/^[\d.]+$/.test(wanted)) return values.find((value) => value !== wanted && Number(value) === Number(wanted));
  const ours = wordsOf(wanted);
  return values.find((value) => value !== wanted && ours.length > 0 && isMisspelt(ours, wordsOf(value)));
}

/** The longer name that this one abbreviates: `node` for `node-exporter`, `nas` for `nas:9100`. */
export function fullerName(wanted: string, names: readonly string[]): string | undefined {
  const ours = wordsOf(wanted);
  const holds = (theirs: string[]): boolean =>
    ours.every((word) => theirs.some((each) => each === word || (/^\D{4,}$/.test(word) && each.startsWith(word))));
  return nearest(
    wanted,
    names.filter((name) => ours.length > 0 && holds(wordsOf(name))),
  );
}
