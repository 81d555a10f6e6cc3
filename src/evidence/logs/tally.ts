import type { LogEntry, LogNumber } from '../../domain/logs.ts';
import { placesOf } from './shape.ts';

interface Sample {
  line: number;
  values: readonly number[];
}

/** What is known about the entries of one template, in constant space. */
export interface Tally {
  count: number;
  first: LogEntry;
  last: LogEntry;
  before: readonly LogEntry[];
  /** Entries per span of `width` lines. */
  spread: number[];
  width: number;
  early: Sample[];
  /** A ring, in no order. */
  late: Sample[];
  min: number[];
  max: number[];
}

const MAX_SPANS = 24;
const SAMPLES = 7;
const NO_MEASURE = /^(?:ts|time|timestamp|pid|port|line|(?:.*[_.-])?id|.*[a-z]I[dD])$/;

/** The number of lines in a span: it doubles whenever the log outgrows its spans. */
export function spanWidth(lines: number, from = 1): number {
  let width = from;
  while (lines > width * MAX_SPANS) width *= 2;
  return width;
}

export function createTally(first: LogEntry, before: readonly LogEntry[]): Tally {
  return { count: 0, first, last: first, before, spread: [], width: 1, early: [], late: [], min: [], max: [] };
}

export function record(tally: Tally, entry: LogEntry, values: readonly number[]): void {
  widen(tally, spanWidth(entry.line, tally.width));
  const span = Math.floor((entry.line - 1) / tally.width);
  while (tally.spread.length <= span) tally.spread.push(0);
  tally.spread[span] = (tally.spread[span] ?? 0) + 1;
  const sample = { line: entry.line, values };
  if (tally.early.length < SAMPLES) tally.early.push(sample);
  tally.late[tally.count % SAMPLES] = sample;
  stretch(tally, values);
  tally.last = entry;
  tally.count++;
}

export function mergeInto(tally: Tally, other: Tally): void {
  const width = Math.max(tally.width, other.width);
  widen(tally, width);
  widen(other, width);
  const length = Math.max(tally.spread.length, other.spread.length);
  tally.spread = Array.from({ length }, (_, span) => (tally.spread[span] ?? 0) + (other.spread[span] ?? 0));
  if (other.first.line < tally.first.line) Object.assign(tally, { first: other.first, before: other.before });
  if (other.last.line > tally.last.line) tally.last = other.last;
  tally.count += other.count;
  tally.early = inOrder([...tally.early, ...other.early]).slice(0, SAMPLES);
  const late = inOrder([...tally.late, ...other.late]).slice(-SAMPLES);
  for (const [n, sample] of late.entries()) tally.late[(tally.count - late.length + n) % SAMPLES] = sample;
  stretch(tally, other.min);
  stretch(tally, other.max);
}

/** The entries in each span of a log of this many lines. */
export function spreadOf(tally: Tally, lines: number): number[] {
  widen(tally, spanWidth(lines));
  return Array.from({ length: Math.ceil(lines / tally.width) }, (_, span) => tally.spread[span] ?? 0);
}

/** The course of each number that changed. Ids and clock readings are left out. */
export function numbersOf(tally: Tally): LogNumber[] {
  const { text } = tally.first;
  const samples = Math.min(SAMPLES, Math.ceil(tally.count / 3));
  return placesOf(text).flatMap(({ start, end }, slot) => {
    const [min = 0, max = 0] = [tally.min[slot], tally.max[slot]];
    const lead = text.slice(Math.max(0, start - 40), start);
    const label = /([A-Za-z][\w.-]*)\\?"?[\s=:("]{1,3}$/.exec(lead)?.[1];
    const unit = /^(?:%|[A-Za-zµ]{1,3}\b| [A-Za-z]{1,16}(?![\w=:]))/.exec(text.slice(end, end + 18))?.[0].trim();
    if (min === max || (!label && !unit) || NO_MEASURE.test(label ?? '') || /:\d\d[,.]$/.test(lead)) return [];
    const early = median(tally.early.slice(0, samples), slot);
    const late = median(inOrder(tally.late).slice(-samples), slot);
    return [{ ...(label && { label }), ...(unit && { unit }), early, late, min, max }];
  });
}

function widen(tally: Tally, width: number): void {
  if (tally.width >= width) return;
  const factor = width / tally.width;
  const spread = new Array<number>(Math.ceil(tally.spread.length / factor)).fill(0);
  for (const [span, entries] of tally.spread.entries()) {
    const wider = Math.floor(span / factor);
    spread[wider] = (spread[wider] ?? 0) + entries;
  }
  tally.spread = spread;
  tally.width = width;
}

function stretch(tally: Tally, values: readonly number[]): void {
  for (let slot = 0; slot < values.length; slot++) {
    const value = values[slot] ?? 0;
    tally.min[slot] = Math.min(tally.min[slot] ?? value, value);
    tally.max[slot] = Math.max(tally.max[slot] ?? value, value);
  }
}

function inOrder(samples: readonly Sample[]): Sample[] {
  return samples.toSorted((a, b) => a.line - b.line);
}

function median(samples: readonly Sample[], slot: number): number {
  const values = samples.map((sample) => sample.values[slot] ?? 0).sort((a, b) => a - b);
  return values[values.length >> 1] ?? 0;
}
