import type { Series } from '../domain/signals.ts';
import { compareText, count, duration } from '../domain/text.ts';
import type { Citation } from '../evidence/book.ts';
import { compact } from './collections.ts';
import { stamp } from './time.ts';

const SHOWN_SERIES = 5;
const SHOWN_VALUES = 8;

/** A finite value, and its time in milliseconds since the epoch. */
export interface Sample {
  at: number;
  value: number;
}

/** Any text as a PromQL or LogQL string, quotes included. */
export function promLabel(value: string): string {
  return JSON.stringify(value);
}

/** Text that matches only itself inside a regular expression. The whole pattern still needs `promLabel`. */
export function promLiteral(value: string): string {
  return value.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** `{a="b", c="d"}`, sorted, without the labels whose value is undefined. */
export function promSelector(labels: Record<string, string | undefined>): string {
  const matchers = Object.entries(labels)
    .sort(([a], [b]) => compareText(a, b))
    .map(
      ([name, value]) =>
        value !== undefined && `${/^[a-z_]\w*$/i.test(name) ? name : promLabel(name)}=${promLabel(value)}`,
    );
  return `{${compact(matchers).join(', ')}}`;
}

/** A value as Prometheus writes it. */
export function numberOf(value: string): number {
  return Number(value.replace(/Inf$/, 'Infinity'));
}

export function samplesOf({ points }: Series): Sample[] {
  return points
    .map(([time, value]) => ({ at: time * 1000, value: numberOf(value) }))
    .filter(({ value }) => Number.isFinite(value));
}

/** The newest value; NaN when there is none, so that every comparison with it is false. */
export function latest(series: Series | undefined): number {
  return numberOf(series?.points.at(-1)?.[1] ?? 'NaN');
}

/** The value that a share `q` of the values lies below; NaN when there are none. */
export function quantile(values: readonly number[], q: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = q * (sorted.length - 1);
  const [low = Number.NaN, high = Number.NaN] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return low + (high - low) * (rank % 1);
}

/** The least-squares line: its slope per second, and the share of the variance (0 to 1) that it explains. */
export function trendOf(samples: readonly Sample[]): { perSecond: number; fit: number } {
  const meanAt = samples.reduce((sum, { at }) => sum + at, 0) / samples.length;
  const mean = samples.reduce((sum, { value }) => sum + value, 0) / samples.length;
  let [xx, xy, yy] = [0, 0, 0];
  for (const { at, value } of samples) {
    const [x, y] = [(at - meanAt) / 1000, value - mean];
    [xx, xy, yy] = [xx + x * x, xy + x * y, yy + y * y];
  }
  return xx && yy ? { perSecond: xy / xx, fit: (xy * xy) / (xx * yy) } : { perSecond: 0, fit: 0 };
}

/** Three significant digits, and whole numbers from 100 up. */
export function formatNumber(value: number): string {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

type Format = (value: number) => string;

/** `up{job="api"}: 1 1 0 0 (over 4 min)`. A value that is not finite is shown as Prometheus writes it. */
function describeSeries(series: Series, format: Format): string {
  const { __name__: name = '', ...labels } = series.labels;
  const { points } = series;
  const shown = Math.min(points.length, SHOWN_VALUES);
  const values = Array.from({ length: shown }, (_, index) => {
    const text = points[Math.round((index * (points.length - 1)) / Math.max(1, shown - 1))]?.[1] ?? '';
    return Number.isFinite(numberOf(text)) ? format(numberOf(text)) : text;
  });
  const all = samplesOf(series).map(({ value }) => value);
  const span = ((points.at(-1)?.[0] ?? 0) - (points[0]?.[0] ?? 0)) * 1000;
  const notes = compact([
    span > 0 && `over ${duration(span)}`,
    all.length > shown && `min ${format(quantile(all, 0))}, max ${format(quantile(all, 1))}`,
  ]);
  return `${name}${promSelector(labels)}: ${values.join(' ')}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

/** A line for each of the first few series, with evenly spaced values, oldest first. The query can be pasted as it is. */
export function citeSeries(expr: string, series: readonly Series[], format: Format = formatNumber): Citation {
  const more = series.length - SHOWN_SERIES;
  const lines = compact([
    ...series.slice(0, SHOWN_SERIES).map((one) => describeSeries(one, format)),
    more > 0 && `and ${count(more, 'more series', 'more series')}`,
    series[0]?.incomplete && `[${series[0].incomplete}]`,
  ]);
  const end = series[0]?.points.at(-1)?.[0];
  return {
    source: 'prometheus',
    query: expr,
    at: end ? stamp(end * 1000) : undefined,
    excerpt: lines.join('\n') || 'no series',
  };
}
