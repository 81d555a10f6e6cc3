import { lowBytes } from './bytes.ts';

const TRIGRAMS = 1 << 15;

interface Hint {
  word: Uint8Array;
  bit: number;
}

/** The last three characters at five bits each, which also folds letter case. */
function roll(trigram: number, code: number): number {
  return ((trigram << 5) | (code & 31)) & (TRIGRAMS - 1);
}

function endsAt(bytes: Uint8Array, word: Uint8Array, end: number): boolean {
  const start = end - word.length;
  if (start < 0) return false;
  for (let i = 0; i < word.length; i++) if (((bytes[start + i] ?? 0) | 32) !== word[i]) return false;
  return true;
}

/**
 * Searches for up to 31 groups of words in one pass, in any letter case: bit N of the answer says that a word of
 * group N may occur. Every log line passes here.
 */
export function createHintSearch(groups: readonly (readonly string[])[]): (text: string) => number {
  const hints = groups.flatMap((words, group) => words.map((word) => ({ word, bit: 1 << group })));
  const short = hints.filter(({ word }) => word.length < 3);
  const buckets: Hint[][] = [[]];
  const bucketOf = new Uint8Array(TRIGRAMS);
  for (const { word, bit } of hints.filter(({ word }) => word.length >= 3)) {
    const folded = Uint8Array.from(word, (letter) => letter.charCodeAt(0) | 32);
    const trigram = folded.reduce(roll, 0);
    bucketOf[trigram] ||= buckets.push([]) - 1;
    buckets[bucketOf[trigram] ?? 0]?.push({ word: folded, bit });
  }
  return (text) => {
    const bytes = lowBytes(text);
    let found = 0;
    for (let i = 0, trigram = 0, length = text.length; i < length; i++) {
      trigram = roll(trigram, bytes[i] ?? 0);
      const bucket = bucketOf[trigram];
      if (!bucket) continue;
      for (const { word, bit } of buckets[bucket] ?? []) if (endsAt(bytes, word, i + 1)) found |= bit;
    }
    for (const { word, bit } of short) if (text.includes(word)) found |= bit;
    return found;
  };
}
