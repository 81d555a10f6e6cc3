import { diffArrays } from 'diff';

/** `remove` characters at `at` give way to `insert`. */
export interface Splice {
  at: number;
  remove: number;
  insert: string;
}

/** Bounds the work on a file that was rewritten, which then is one hunk. */
const MAX_EDITS = 2000;

/** The splices must not overlap. Insertions at one place keep their order. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let [result, end] = ['', 0];
  for (const { at, remove, insert } of splices.toSorted((a, b) => a.at - b.at || a.remove - b.remove)) {
    result += text.slice(end, at) + insert;
    end = Math.max(end, at + remove);
  }
  return result + text.slice(end);
}

export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function wordsOf(text: string): string[] {
  return text.match(/[\w.-]+|[^\w.-]/g) ?? [];
}

/** What turns one text into the other, in whole lines unless told otherwise. */
export function hunks(from: string, to: string, split = linesOf): Splice[] {
  const parts = diffArrays(split(from), split(to), { maxEditLength: MAX_EDITS });
  if (!parts) return [{ at: 0, remove: from.length, insert: to }];
  const found: Splice[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const text = value.join('');
    if (added || removed) {
      const last = found.at(-1);
      const hunk = last && last.at + last.remove === at ? last : { at, remove: 0, insert: '' };
      if (hunk !== last) found.push(hunk);
      if (added) hunk.insert += text;
      else hunk.remove += text.length;
    }
    if (!added) at += text.length;
  }
  return found;
}

function mergeBy(split: typeof linesOf, base: string, ours: string, theirs: string): string | undefined {
  const others = hunks(base, theirs, split);
  const own = hunks(base, ours, split).filter(
    (a) => !others.some((b) => a.at === b.at && a.remove === b.remove && a.insert === b.insert),
  );
  const clash = own.some((a) => others.some((b) => a.at < b.at + b.remove && b.at < a.at + a.remove));
  return clash ? undefined : spliced(base, [...own, ...others]);
}

/** Both sides' changes to `base`, or undefined when they changed the same lines or, with `byWord`, the same words. */
export function merge(base: string, ours: string, theirs: string, byWord = false): string | undefined {
  return mergeBy(linesOf, base, ours, theirs) ?? (byWord ? mergeBy(wordsOf, base, ours, theirs) : undefined);
}
