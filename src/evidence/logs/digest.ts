import type { LogDigest, LogEntry, LogSpan, LogTemplate } from '../../domain/logs.ts';
import { clip, count } from '../../domain/text.ts';
import type { Cluster } from './clusters.ts';
import { numbersOf, spreadOf } from './tally.ts';
import { shorten } from './traces.ts';

/** All that was gathered from a log, before it is fitted to the cap. */
interface Gathered {
  lines: number;
  /** The most worth keeping first. */
  clusters: readonly Cluster[];
  tail: readonly LogEntry[];
  spans: LogSpan[];
  /** Entries whose templates were dropped while reading. */
  dropped: number;
  /** Some text was shortened while reading. */
  shortened: boolean;
  cut?: string;
}

/** The most characters of a line, of a trace, and of an entry shown as context. */
interface Detail {
  line: number;
  trace: number;
  context: number;
  /** Whether harmless templates keep the entries before them. */
  allContext: boolean;
}

const MAX_BYTES = 32 * 1024;
const TAIL_BYTES = 8 * 1024;
const NOTE_BYTES = 256;
const FULL: Detail = { line: 2000, trace: 6000, context: 200, allContext: true };
const BRIEF: Detail = { line: 600, trace: 2000, context: 160, allContext: false };
const LEAST: Detail = { line: 240, trace: 600, context: 80, allContext: false };
/** No template may crowd out the others, however many bytes its characters take. */
const TEMPLATE_BYTES = 6 * 1024;

/** Gives up detail first and whole templates last, and says what it gave up. */
export function digestOf(log: Gathered): LogDigest {
  const full = digestAt(log, FULL);
  return full.templates.length === log.clusters.length ? full : digestAt(log, BRIEF);
}

function digestAt(log: Gathered, detail: Detail): LogDigest {
  const { tail, size } = tailOf(log.tail, detail);
  const given = log.cut && clip(log.cut, 400);
  const base = { lines: log.lines, templates: [], tail, spans: log.spans };
  let room = MAX_BYTES - NOTE_BYTES - bytes({ ...base, tail: [], cut: given }) - (size - bytes([]));
  let { dropped, shortened } = log;
  const templates: LogTemplate[] = [];
  for (const cluster of log.clusters) {
    let template = room > 0 ? templateOf(cluster, log.lines, detail) : undefined;
    if (template && detail !== FULL && bytes(template) > TEMPLATE_BYTES)
      template = templateOf(cluster, log.lines, LEAST);
    if (template) room -= bytes(template) + 1;
    if (!template || room < 0) {
      dropped += cluster.tally.count;
      continue;
    }
    templates.push(template);
    shortened ||= template.first.text !== cluster.tally.first.text || template.last.text !== cluster.tally.last.text;
  }
  shortened ||= tail.length < log.tail.length || tail.some((entry, n) => entry.text !== log.tail[n]?.text);
  const cut = [
    given,
    dropped > 0 && `${count(dropped, 'entry', 'entries')} of the least telling kinds left out to fit 32 KiB`,
    (shortened || detail !== FULL) && 'long entries and their context shortened',
  ].filter(Boolean);
  templates.sort((a, b) => a.first.line - b.first.line);
  return { ...base, templates, ...(cut.length > 0 && { cut: cut.join('; ') }) };
}

function templateOf({ parts, family, tally }: Cluster, lines: number, detail: Detail): LogTemplate {
  const numbers = family.trace ? {} : numbersOf(tally);
  const before = family.trouble || detail.allContext ? tally.before : [];
  return {
    // The same length at every detail, so that the patterns of two logs can be compared.
    pattern: shorten(parts.join(''), LEAST.line),
    ...(family.level && { level: family.level }),
    ...(family.trace && { trace: true }),
    count: tally.count,
    first: fitted(tally.first, detail),
    last: fitted(tally.last, detail),
    ...(tally.count > 2 && { spread: spreadOf(tally, lines) }),
    ...(before.length > 0 && {
      before: before.map((entry) => ({ ...entry, text: shorten(entry.text, detail.context) })),
    }),
    ...numbers,
    ...(tally.scopes.length > 0 && { scope: Object.fromEntries(tally.scopes.map(({ kind, value }) => [kind, value])) }),
  };
}

function tailOf(entries: readonly LogEntry[], detail: Detail): { tail: LogEntry[]; size: number } {
  for (const lesser of [detail, BRIEF]) {
    const tail = entries.map((entry) => fitted(entry, lesser));
    const size = bytes(tail);
    if (size <= TAIL_BYTES) return { tail, size };
  }
  const tail = entries.map((entry) => fitted(entry, LEAST));
  while (tail.length > 1 && bytes(tail) > TAIL_BYTES) tail.shift();
  return { tail, size: bytes(tail) };
}

function fitted(entry: LogEntry, detail: Detail): LogEntry {
  if (entry.text.length <= detail.line) return entry;
  return { ...entry, text: shorten(entry.text, entry.text.includes('\n') ? detail.trace : detail.line) };
}

function bytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
