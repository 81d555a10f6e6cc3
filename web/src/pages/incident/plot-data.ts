import type { Series } from '../../../../src/domain/signals.ts';

const mostLines = 6;

export interface Line {
  name: string;
  /** One for each time. Null where there is no sample, or it is not a finite number. */
  values: (number | null)[];
}

export interface Plotted {
  /** Seconds since the epoch. */
  times: number[];
  lines: Line[];
  inBytes: boolean;
}

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3, notation: 'compact' });

/** Bytes are written as Kubernetes and the report write them. */
export function figure(value: number, inBytes: boolean): string {
  const power = inBytes ? Math.min(4, Math.floor(Math.log2(Math.abs(value)) / 10)) : 0;
  return power > 0 ? `${Number((value / 1024 ** power).toFixed(1))}${'KMGT'[power - 1]}i` : digits.format(value);
}

/** By Prometheus's naming rules and cAdvisor's exceptions. A product, ratio or count has another unit. */
function isInBytes(expr: string): boolean {
  const bare = expr.replace(/"(?:[^"\\]|\\.)*"/g, '');
  return /_bytes\b|_memory_(rss|cache|swap)\b/.test(bare) && !/[*/]|\b(count|changes)/.test(bare);
}

/** The labels that tell it from the others. */
function nameOf({ labels }: Series, all: Series[]): string {
  const telling = Object.entries(labels).filter(([name, value]) => all.some((other) => other.labels[name] !== value));
  const readable = telling.filter(([name]) => name !== 'uid' && name !== 'id');
  const pairs = (readable.length > 0 ? readable : telling).map(([name, value]) => `${name}=${value}`);
  return pairs.join(', ').replace(/([\da-f]{12})[\da-f]{20,}/g, '$1…') || (labels.pod ?? labels.__name__ ?? 'Value');
}

/** The first few series that hold a number, on one axis of time. */
export function plotted(series: Series[], expr: string): Plotted {
  const shown = series.filter(({ points }) => points.some(([, value]) => Number.isFinite(+value))).slice(0, mostLines);
  const times = [...new Set(shown.flatMap(({ points }) => points.map(([time]) => time)))].sort((a, b) => a - b);
  const lines = shown.map((one) => {
    const byTime = new Map(one.points.map(([time, value]) => [time, Number.isFinite(+value) ? +value : null]));
    return { name: nameOf(one, shown), values: times.map((time) => byTime.get(time) ?? null) };
  });
  return { times, lines, inBytes: isInBytes(expr) };
}

/** What the line shows, for those who cannot see it. */
export function inWords({ values }: Line, inBytes: boolean): string {
  const known = values.filter((value) => value !== null);
  const [first = 0, last = 0, low, high] = [known[0], known.at(-1), Math.min(...known), Math.max(...known)];
  if (low === high) return `steady at ${figure(low, inBytes)}`;
  const peak = high > Math.max(first, last) ? `, highest ${figure(high, inBytes)}` : '';
  const dip = low < Math.min(first, last) ? `, lowest ${figure(low, inBytes)}` : '';
  return `from ${figure(first, inBytes)} to ${figure(last, inBytes)}${peak}${dip}`;
}
