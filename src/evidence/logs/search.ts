import { stripVTControlCharacters } from 'node:util';
import type { LogLine, LogMatches } from '../../domain/logs.ts';
import type { StreamLine } from '../../domain/signals.ts';
import type { Redactor } from '../redact/redactor.ts';

const FIRST = 10;
const LAST = 30;

/** Comes before redaction: a colour code in the middle of a secret would hide it from the patterns. */
export function withoutColours(text: string): string {
  return text.includes('\u001b') ? stripVTControlCharacters(text) : text;
}

export function holdsText(line: string, text: string): boolean {
  return line.toLowerCase().includes(text.toLowerCase());
}

export function firstAndLast<T>(items: readonly T[]): T[] {
  return items.length > FIRST + LAST ? [...items.slice(0, FIRST), ...items.slice(-LAST)] : [...items];
}

/** A later line may reveal that a word in an earlier one is a secret, so each match is redacted and tested again. */
export function matchesIn(redacted: readonly LogLine[], text: string, redactor: Redactor): LogMatches {
  const matches = redacted
    .filter((line) => holdsText(line.text, text))
    .map((line) => ({ at: line.at, text: redactor.text(line.text) }))
    .filter((line) => holdsText(line.text, text));
  return { lines: redacted.length, count: matches.length, shown: firstAndLast(matches) };
}

/** Follows each stream by itself, since a secret may span lines that have other streams' lines between them. */
export function redactStreams(lines: readonly StreamLine[], redactor: Redactor): StreamLine[] {
  const streams = new Map<string, { name: string; redact(line: string): string }>();
  return lines.map(({ at, text, stream }) => {
    const known = streams.get(stream) ?? { name: redactor.text(stream), redact: redactor.lines() };
    streams.set(stream, known);
    return { at, text: known.redact(withoutColours(text)), stream: known.name };
  });
}
