import type { LogNumber, LogTemplate } from '../../domain/logs.ts';
import { compact, uniqueBy } from '../collections.ts';
import type { Reading } from './streaks.ts';

type Measure =
  'memory' | 'pool' | 'handles' | 'hit rate' | 'headroom' | 'error rate' | 'backlog' | 'latency' | 'throughput';

/** A number that went the wrong way and stayed there. */
export interface Trend {
  measure: Measure;
  template: LogTemplate;
  number: LogNumber;
  from: number;
  to: number;
  /** It set in between these lines. */
  onset: [number, number];
}

/** Causes come before what they cause. The first that fits a number's words counts. */
const MEASURES: [Measure, RegExp][] = [
  ['hit rate', /\b(?:hit|success) ?(?:rate|ratio|pct|percent)|\bavailability|\bhits? %/],
  ['headroom', /\b(?:free|avail|available|idle)\b/],
  ['memory', /\b(?:heap|rss|memory|mem|resident|old gen|alloc)\b/],
  ['handles', /\b(?:goroutines|threads|fds?|open files|descriptors|sockets)\b/],
  ['error rate', /\b(?:error|failure|miss|drop) ?(?:rate|ratio|pct|percent)/],
  ['pool', /\b(?:pool|in ?use|busy|checked out|disk|utili[sz]ation)\b/],
  ['backlog', /\b(?:lag|backlog|depth|pending|queued?|waiting|waiters|behind|in ?flight|unacked|staleness)\b/],
  ['latency', /\b(?:latency|took|duration|elapsed|rt|rtt|p\d\d|response time|request time|pause|wait)\b|\bms$/],
  ['throughput', /\b(?:throughput|rps|qps|tps|per sec\w*|processed|consumed)\b/],
];
/** These rise by nature, or are settings. */
const NO_GAUGE =
  /\b(?:total|cumulative|sum|offset|seq\w*|uptime|up|since|epoch|version|revision|generation|index|limit|capacity|timeout|interval|ttl|next|every|retry|backoff|sleep\w*|progress|step|eta|freed|reclaimed|gcs?|port)$|\btotal\b/;
const MILLISECONDS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, sec: 1000, seconds: 1000 };
const MIN_STAGES = 5;

/** The likeliest cause first. */
export function trendsIn({ digest, timeline }: Reading): Trend[] {
  const trends = digest.templates.flatMap((template) => {
    const [start, end] = [timeline.before(template.first.line), timeline.before(template.last.line)];
    const current = timeline.total - end <= Math.max(20, (end - start) / 2);
    const stages = template.stages ?? [];
    if (!current || stages.length < MIN_STAGES) return [];
    return (template.numbers ?? []).flatMap((number) => trendOf(template, number, stages) ?? []);
  });
  const rank = ({ measure }: Trend): number => MEASURES.findIndex(([name]) => name === measure);
  return uniqueBy(
    trends.toSorted((a, b) => rank(a) - rank(b)),
    ({ measure, number }) => `${measure} ${number.label}`,
  );
}

function wordsOf(...texts: (string | undefined)[]): string {
  return compact(texts)
    .join(' ')
    .replace(/([a-z])([A-Z][a-z]|M[sB]\b)/g, '$1 $2')
    .replace(/[_.-]/g, ' ')
    .toLowerCase();
}

function measureOf({ label, lead, unit }: LogNumber, { pattern }: LogTemplate): Measure | undefined {
  const named = (words: string): Measure | undefined => MEASURES.find(([, names]) => names.test(words))?.[0];
  if (NO_GAUGE.test(wordsOf(label)) || /\b(?:next|retry\w*|sleep\w*|again|uptime)\b/.test(wordsOf(lead)))
    return undefined;
  const own = named(wordsOf(label, unit));
  if (own && own !== 'latency') return own;
  const vague =
    !label ||
    /^(?:used?|usage|active|size|len|length|current|rate|ratio|at|is|now|in|of|by|after|open|connections|conns)\b/.test(
      wordsOf(label),
    );
  if (!vague) return own;
  const near = named(wordsOf(lead, unit));
  if (unit && MILLISECONDS[unit]) return near === 'backlog' ? near : 'latency';
  return (
    near ?? (/^(?:active|used|connections|conns)$/.test(wordsOf(label)) && /pool/i.test(pattern) ? 'pool' : undefined)
  );
}

function trendOf(template: LogTemplate, number: LogNumber, stages: readonly number[]): Trend | undefined {
  const measure = measureOf(number, template);
  // The JVM and the kernel stamp each line with their uptime.
  const uptime = Number(/\[ *([\d.]+)s\]/.exec(template.last.text)?.[1]);
  const isStamp = number.unit === 's' && Math.abs(uptime / number.max - 1) < 0.01;
  if (!measure || (isStamp && measure === 'latency')) return undefined;
  const { course, late } = number;
  const falls = ['hit rate', 'headroom', 'throughput'].includes(measure);
  const opening = course.slice(0, Math.ceil(course.length / 4)).toSorted((a, b) => a - b);
  const from = opening[opening.length >> 1] ?? 0;
  const to = course.at(-1) ?? 0;
  // How far along the way from `from` to `to` each stage is.
  const way = course.map((value) => (value - from) / (to - from));
  const turn = way.findLastIndex((part) => part < 0.15);
  const cycles = way.some((part, stage) =>
    way.slice(0, stage).some((earlier) => earlier > 0.3 && earlier - part > 0.4),
  );
  const held = course.length - 1 - turn >= (template.count >= 36 ? 1 : 2) && (late - from) / (to - from) >= 0.5;
  if (to === from || falls !== to < from || cycles || !held) return undefined;
  const stillRising = (way.at(-1) ?? 0) - (way[Math.floor(way.length * 0.6)] ?? 0) >= 0.2;
  // Time elapsed since the start rises from the start.
  if (/elapsed/i.test(number.label ?? '') && number.unit !== 'ms' && turn < course.length / 3) return undefined;
  if (!isBad(measure, number, from, to, stillRising, template)) return undefined;
  const onset: Trend['onset'] = [stages[Math.max(0, turn - 1)] ?? 1, stages[turn + 2] ?? template.last.line];
  const steady = !falls && Math.abs(late - from) > Math.abs(to - from);
  return {
    measure,
    template,
    number,
    from: Math.min(from, falls ? from : number.early),
    to: steady ? late : to,
    onset,
  };
}

function isBad(
  measure: Measure,
  number: LogNumber,
  from: number,
  to: number,
  rising: boolean,
  template: LogTemplate,
): boolean {
  const words = wordsOf(number.label);
  const whole = number.unit === '%' || /pct|percent/.test(words) ? 100 : (number.of ?? limitIn(template));
  const part = whole ? to / whole : undefined;
  const percent = number.max <= 1 && number.unit !== '%' ? 100 : 1;
  switch (measure) {
    case 'hit rate':
      return (from - to) * percent >= 25;
    case 'error rate':
      return to * percent >= 5 && to >= 4 * from;
    case 'headroom':
    case 'throughput':
      return from >= 5 && to <= from * (measure === 'headroom' ? 0.1 : 0.15);
    case 'memory':
      // A heap that filled its caches and then levelled off is warm, not leaking.
      return (
        (rising && to >= 2 * from && to >= 50) || (part !== undefined && part >= 0.9 && part <= 1 && to >= 1.3 * from)
      );
    case 'handles':
      return rising && to >= 3 * from && to >= 200;
    case 'pool':
      return part === undefined ? rising && to >= 4 * from && to >= 20 : part >= 0.9 && to >= 1.3 * from;
    case 'backlog':
      return to >= 5 * from && to - from >= (number.unit === 'ms' || /\bms\b/.test(words) ? 1000 : 30);
    case 'latency': {
      const unit =
        MILLISECONDS[number.unit ?? ''] ??
        MILLISECONDS[words.split(' ').at(-1) ?? ''] ??
        (Number.isInteger(number.max) ? 1 : 1000);
      return to >= 4 * from && (to - from) * unit >= 200;
    }
  }
}

function limitIn({ last }: LogTemplate): number | undefined {
  const limit = /\b(?:max\w*|limit\w*|capacity|size|total)"?[=: ] ?(\d+)/i.exec(last.text)?.[1];
  return limit ? Number(limit) : undefined;
}
