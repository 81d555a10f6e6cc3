import { lowBytes } from './bytes.ts';

const TRIGRAMS = 1 << 15;

/** The last three characters at five bits each, which also folds letter case. */
function roll(trigram: number, code: number): number {
  return ((trigram << 5) | (code & 31)) & (TRIGRAMS - 1);
}

function endsAt(text: string, word: string, end: number): boolean {
  for (let i = 1; i <= word.length; i++) {
    if ((text.charCodeAt(end - i) | 32) !== (word.charCodeAt(word.length - i) | 32)) return false;
  }
  return true;
}

/**
 * Searches for up to 31 groups of words in one pass, in any letter case: bit N of the answer says that a word of
 * group N occurs. Every log line passes here.
 */
export function createHintSearch(groups: readonly (readonly string[])[]): (text: string) => number {
  const hints = groups.flatMap((words, group) => words.map((word) => ({ word, bit: 1 << group })));
  const short = hints.filter(({ word }) => word.length < 3);
  const buckets: (typeof hints)[] = [[]];
  const bucketOf = new Uint8Array(TRIGRAMS);
  for (const hint of hints.filter(({ word }) => word.length >= 3)) {
    const trigram = [...hint.word].reduce((last, letter) => roll(last, letter.charCodeAt(0)), 0);
    bucketOf[trigram] ||= buckets.push([]) - 1;
    buckets[bucketOf[trigram] ?? 0]?.push(hint);
  }
  let [lastText, lastFound] = ['', 0];
  return (text) => {
    if (text === lastText) return lastFound;
    const bytes = lowBytes(text);
    let found = 0;
    for (let i = 0, trigram = 0, length = text.length; i < length; i++) {
      trigram = roll(trigram, bytes[i] ?? 0);
      const bucket = bucketOf[trigram];
      if (!bucket) continue;
      for (const { word, bit } of buckets[bucket] ?? [])
        if (word.length <= i + 1 && endsAt(text, word, i + 1)) found |= bit;
    }
    for (const { word, bit } of short) if (text.includes(word)) found |= bit;
    lastText = text;
    lastFound = found;
    return found;
  };
}
