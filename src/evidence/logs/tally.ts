import type { LogEntry, LogNumber } from '../../domain/logs.ts';
import { namesScope, type Scope } from './scopes.ts';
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
  /** Every `stride`th entry, in order. */
  course: Sample[];
  stride: number;
  /** What every entry so far has named. */
  scopes: readonly Scope[];
  min: number[];
  max: number[];
}

const MAX_SPANS = 24;
const SAMPLES = 7;
const MAX_COURSE = 120;
const MAX_STAGES = 12;
const NO_MEASURE = /^(?:ts|time|timestamp|pid|port|line|(?:.*[_.-])?id|.*[a-z]I[dD])$/;

/** The number of lines in a span: it doubles whenever the log outgrows its spans. */
export function spanWidth(lines: number, from = 1): number {
  let width = from;
  while (lines > width * MAX_SPANS) width *= 2;
  return width;
}

export function createTally(first: LogEntry, before: readonly LogEntry[], scopes: readonly Scope[]): Tally {
  const numbers = { early: [], late: [], course: [], stride: 1, min: [], max: [] };
  return { count: 0, first, last: first, before, scopes, spread: [], width: 1, ...numbers };
}

export function record(tally: Tally, entry: LogEntry, values: readonly number[]): void {
  widen(tally, spanWidth(entry.line, tally.width));
  const span = Math.floor((entry.line - 1) / tally.width);
  while (tally.spread.length <= span) tally.spread.push(0);
  tally.spread[span] = (tally.spread[span] ?? 0) + 1;
  const sample = { line: entry.line, values };
  if (tally.early.length < SAMPLES) tally.early.push(sample);
  tally.late[tally.count % SAMPLES] = sample;
  if (values.length > 0 && tally.count % tally.stride === 0 && tally.course.push(sample) > MAX_COURSE) thin(tally);
  if (tally.scopes.length > 0) tally.scopes = tally.scopes.filter((scope) => namesScope(entry.text, scope));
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
  while (tally.stride < other.stride) thin(tally);
  while (other.stride < tally.stride) thin(other);
  tally.course = inOrder([...tally.course, ...other.course]);
  while (tally.course.length > MAX_COURSE) thin(tally);
  tally.scopes = tally.scopes.filter(({ text }) => other.scopes.some((scope) => scope.text === text));
  stretch(tally, other.min);
  stretch(tally, other.max);
}

/** The entries in each span of a log of this many lines. */
export function spreadOf(tally: Tally, lines: number): number[] {
  widen(tally, spanWidth(lines));
  return Array.from({ length: Math.ceil(lines / tally.width) }, (_, span) => tally.spread[span] ?? 0);
}

/** The course of each number that changed. Ids and clock readings are left out. */
export function numbersOf(tally: Tally): { numbers?: LogNumber[]; stages?: number[] } {
  const { text } = tally.first;
  const samples = Math.min(SAMPLES, Math.ceil(tally.count / 3));
  const runs = runsOf(tally.course);
  const numbers = placesOf(text).flatMap(({ start, end, scale }, slot): LogNumber[] => {
    const written = (value = 0): number => (scale === 1 ? value : Number((value / scale).toPrecision(6)));
    const [min, max] = [written(tally.min[slot]), written(tally.max[slot])];
    const before = text.slice(Math.max(0, start - 40), start);
    const after = text.slice(end, end + 18);
    const label = /([A-Za-z][\w.-]*)\\?"?[\s=:("]{1,3}$/.exec(before)?.[1];
    const lead = /[A-Za-z][A-Za-z_.\s=:("{-]*$/.exec(before.replace(/^.*\d\w*/, ''))?.[0].match(/[A-Za-z][\w.-]*/g);
    const unit = /^(?:%|[A-Za-zµ]{1,3}\b| [A-Za-z]{1,16}(?![\w=:]))/.exec(after)?.[0].trim();
    if (min === max || (!label && !unit) || NO_MEASURE.test(label ?? '') || /:\d\d[,.]$/.test(before)) return [];
    const whole = /^(?:\/| of )(\d+)\b/.exec(after)?.[1];
    return [
      {
        ...(label && { label }),
        ...(lead && lead.length > 1 && { lead: lead.join(' ') }),
        ...(unit && unit !== 'of' && { unit }),
        ...(whole && { of: Number(whole) }),
        early: written(median(tally.early.slice(0, samples), slot)),
        late: written(median(inOrder(tally.late).slice(-samples), slot)),
        min,
        max,
        course: runs.map((run) => written(median(run, slot))),
      },
    ];
  });
  return numbers.length > 0 ? { numbers, stages: runs.map(([first]) => first?.line ?? 0) } : {};
}

function runsOf(course: readonly Sample[]): Sample[][] {
  const length = Math.min(MAX_STAGES, course.length);
  const edge = (run: number): number => Math.floor((run * course.length) / length);
  return Array.from({ length }, (_, run) => course.slice(edge(run), edge(run + 1)));
}

function thin(tally: Tally): void {
  tally.course = tally.course.filter((_, n) => n % 2 === 0);
  tally.stride *= 2;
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
