import type { LogDigest, LogEntry, LogLine, LogSpan } from '../../domain/logs.ts';
import { createClusters } from './clusters.ts';
import { digestOf } from './digest.ts';
import { createEntryJoiner } from './entries.ts';
import { spanWidth } from './tally.ts';
import { shorten } from './traces.ts';

export interface LogReducer {
  /** Takes the next line, already redacted. */
  add(line: LogLine): void;
  /** `cut` says what the reader left out, if anything. The digest is at most 32 KiB as JSON. */
  finish(cut?: string): LogDigest;
}

const MAX_LINE = 4000;
const MAX_TRACE = 8000;
const MAX_TIME = 40;
const TAIL = 20;
const CONTEXT = 3;
const TERMINAL_CODES =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes are what it removes
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07?|[()][\dA-Z]|\\)?|[\0-\x08\v-\x1f\x7f-\x9f\ufeff]/g;

/** Reduces a log of any length in bounded memory. The same lines always give the same digest. */
export function createLogReducer(): LogReducer {
  const clusters = createClusters();
  const recent: LogEntry[] = [];
  const context = (): LogEntry[] => recent.slice(-CONTEXT);
  let spans: LogSpan[] = [];
  let width = 1;
  let lines = 0;
  let shortened = false;

  function bounded(text: string, limit: number): string {
    shortened ||= text.length > limit;
    return shorten(text, limit);
  }

  const joiner = createEntryJoiner((entry, trace) => {
    entry.text = bounded(entry.text, MAX_TRACE);
    clusters.add(entry, trace, context);
    if (recent.push(entry) > 4 * TAIL) recent.splice(0, 3 * TAIL);
  });

  return {
    add({ at, text }) {
      const line = ++lines;
      const time = at && at.length <= MAX_TIME ? at : undefined;
      if (spanWidth(line, width) > width) {
        width *= 2;
        spans = spans.filter((_, n) => n % 2 === 0);
      }
      if ((line - 1) % width === 0) spans.push(time ? { line, at: time } : { line });
      const clean = bounded(text.replace(TERMINAL_CODES, '').trimEnd(), MAX_LINE);
      joiner.add(time ? { line, at: time, text: clean } : { line, text: clean });
    },
    finish(cut) {
      joiner.flush();
      const tail = recent.slice(-TAIL);
      return digestOf({ lines, clusters: clusters.ranked(), tail, spans, dropped: clusters.dropped(), shortened, cut });
    },
  };
}
