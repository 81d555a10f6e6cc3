import { findSecrets, mayHoldSecret } from './find.ts';
import { createLearnt } from './learnt.ts';
import { highestNumber, outsidePlaceholders, placeholder } from './placeholders.ts';
import { mergeSpans, type Span, spansOf } from './spans.ts';

/** Replaces secrets in strings, and holds what one investigation knows about them. */
export interface Scrubber {
  /** Hides what the rules find, and `known` too. */
  text(text: string, known?: Span[]): string;
  /** As `text`, for text of which `mayHoldSecret` is false, and so without asking that again. */
  unhinted(text: string): string;
  /** Runs `work` over a structure until it learns no more secrets, with numbers above those in `strings`. */
  settle<T>(strings: () => Iterable<string>, work: () => T): T;
  /** Changes whenever a secret is learnt, and so whenever text that was clean may no longer be. */
  knowledge(): number;
}

const CACHE_ENTRIES = 5000;
const CACHED_LENGTH = 1024;
/** A replacement can change how the text beside it reads, so text is scanned until it is stable. */
const MAX_PASSES = 6;

export function createScrubber(patterns: readonly RegExp[]): Scrubber {
  const extra = patterns.map((pattern) => new RegExp(pattern, `${pattern.flags.replace(/[dgy]/g, '')}dg`));
  const numbers = new Map<string, number>();
  const learnt = createLearnt();
  const cache = new Map<string, Span[]>();
  /** Short strings of structures in which nothing was found, since the last secret was learnt. */
  const clean = new Set<string>();
  let highest = 0;
  let unread: (() => Iterable<string>) | undefined;

  function reserve(text: string): void {
    highest = Math.max(highest, highestNumber(text));
  }

  function hide(secret: string): string {
    let number = numbers.get(secret);
    if (number === undefined) {
      for (const text of unread?.() ?? []) reserve(text);
      unread = undefined;
      number = ++highest;
      numbers.set(secret, number);
      learnt.add(secret.trim());
      clean.clear();
    }
    return placeholder(number);
  }

  function byRule(text: string): Span[] {
    if (text.length < 4 || !mayHoldSecret(text)) return [];
    if (text.length > CACHED_LENGTH) return findSecrets(text);
    let spans = cache.get(text);
    if (!spans) {
      if (cache.size >= CACHE_ENTRIES) cache.clear();
      spans = findSecrets(text);
      cache.set(text, spans);
    }
    return spans;
  }

  function replace(text: string, known: Span[]): string {
    const found = byRule(text);
    const remembered = learnt.find(text);
    if (found.length + remembered.length + known.length + extra.length === 0) return text;
    const all = found.concat(known, remembered, ...extra.map((pattern) => spansOf(pattern, text)));
    let [result, position] = ['', 0];
    for (const span of outsidePlaceholders(
      text,
      mergeSpans(
        text,
        all.filter(({ start, end }) => end > start),
      ),
    )) {
      result += text.slice(position, span.start) + hide(span.secret);
      position = span.end;
    }
    return result + text.slice(position);
  }

  const scrubber: Scrubber = {
    text(text, known = []) {
      const repeats = unread !== undefined && known.length === 0 && text.length <= CACHED_LENGTH;
      if (repeats && clean.has(text)) return text;
      reserve(text);
      let before = text;
      let after = replace(text, known);
      for (let pass = 1; after !== before && pass < MAX_PASSES; pass++) [before, after] = [after, replace(after, [])];
      if (repeats && after === text) {
        if (clean.size >= CACHE_ENTRIES) clean.clear();
        clean.add(text);
      }
      return after;
    },
    unhinted(text) {
      if (extra.length > 0 || learnt.find(text).length > 0) return scrubber.text(text);
      reserve(text);
      return text;
    },
    knowledge: learnt.size,
    settle(strings, work) {
      unread = strings;
      try {
        const size = learnt.size();
        const result = work();
        return learnt.size() === size ? result : work();
      } finally {
        unread = undefined;
      }
    },
  };
  return scrubber;
}
