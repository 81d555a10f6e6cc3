import { type Span, spanOf } from './spans.ts';

const PLACEHOLDER = /\[redacted-(\d{1,9})\]/g;

export function placeholder(number: number): string {
  return `[redacted-${number}]`;
}

/** Whether all or part of the text was a secret. */
export function isRedacted(text: string): boolean {
  return text.includes('[redacted-') && text.search(PLACEHOLDER) >= 0;
}

/** The highest placeholder number in the text, or 0. */
export function highestNumber(text: string): number {
  let highest = 0;
  if (isRedacted(text))
    for (const [, number] of text.matchAll(PLACEHOLDER)) highest = Math.max(highest, Number(number));
  return highest;
}

export function shiftPlaceholders(text: string, by: number): string {
  return text.replace(PLACEHOLDER, (_, number) => placeholder(Number(number) + by));
}

/** Cuts the text's placeholders out of sorted, disjoint spans. Punctuation left beside one is no secret. */
export function outsidePlaceholders(text: string, spans: Span[]): Span[] {
  if (spans.length === 0 || !isRedacted(text)) return spans;
  const masked = text.replace(PLACEHOLDER, (found) => '\0'.repeat(found.length));
  return spans.flatMap((span) => {
    const covered = masked.slice(span.start, span.end);
    if (covered === text.slice(span.start, span.end)) return [span];
    return Array.from(covered.matchAll(/[^\0]+/g))
      .filter(([piece]) => /[\p{L}\d]/u.test(piece))
      .map(({ 0: piece, index }) => spanOf(text, span.start + index, span.start + index + piece.length));
  });
}

/** A copy of a JSON value with its placeholders numbered 1, 2, 3 by first appearance. */
export function renumber<T>(value: T): T {
  const json: string | undefined = JSON.stringify(value);
  if (json === undefined) return value;
  const renamed = new Map<string, string>();
  return JSON.parse(
    json.replace(PLACEHOLDER, (old) => {
      const name = renamed.get(old) ?? placeholder(renamed.size + 1);
      renamed.set(old, name);
      return name;
    }),
  );
}
