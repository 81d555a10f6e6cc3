/** Where a secret is in a text. `secret` is its decoded value, which decides its number. */
export interface Span {
  start: number;
  end: number;
  secret: string;
}

/** Looks for one family of secrets. `find` runs only on text with one of `hints`, in any letter case. */
export interface Finder {
  hints: readonly string[];
  find(text: string): Span[];
}

export function spanOf(text: string, start: number, end: number): Span {
  return { start, end, secret: text.slice(start, end) };
}

/** The first group that took part in each match, else the whole match. The pattern needs the flags `d` and `g`. */
export function spansOf(pattern: RegExp, text: string): Span[] {
  if (text.search(pattern) < 0) return [];
  return Array.from(text.matchAll(pattern), ({ indices }) => {
    const [start, end] = indices?.slice(1).find(Boolean) ?? indices?.[0] ?? [0, 0];
    return spanOf(text, start, end);
  });
}

/** What a sticky pattern matches at a position. */
export function matchAt(pattern: RegExp, text: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.exec(text)?.[0];
}

/** Where the run of `allowed` characters that ends at `position` starts, looking back no further than `floor`. */
export function runStart(text: string, position: number, allowed: RegExp, floor: number): number {
  let start = position;
  while (start > floor && start > 0 && allowed.test(text.charAt(start - 1))) start--;
  return start;
}

/** Sorts spans and joins those that overlap. Of two with the same extent, the later names the secret. */
export function mergeSpans(text: string, spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start || b.end - a.end)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push({ ...span });
    else if (span.end > last.end) Object.assign(last, spanOf(text, last.start, span.end));
    else if (span.start === last.start && span.end === last.end) last.secret = span.secret;
  }
  return merged;
}
