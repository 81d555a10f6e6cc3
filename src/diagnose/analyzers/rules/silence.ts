import type { Series } from '../../../domain/signals.ts';
import type { Citation } from '../../../evidence/book.ts';
import type { Expr } from '../../promql/parse.ts';
import { formatSelector, selectorsOf } from '../../promql/selectors.ts';
import type { World } from '../../world.ts';
import { citeQuery, history, instant, isCurrent, moment } from './queries.ts';

/** Data that an alert depends on has stopped coming. */
export interface Silence {
  target: string;
  /** Seconds since the epoch. */
  lastSeen: number;
  evidence: Citation[];
}

const MAX_SELECTORS = 4;
const MAX_TARGETS = 5;

/**
 * An expression also turns false when its data stops. A series that went away while its target still answers is no
 * silence: that is how an exporter says that a state is over. `unknown` unless every read was answered.
 */
export function silenceOf(world: World, expr: Expr): Silence | 'none' | 'unknown' {
  const uses = selectorsOf(expr);
  const required = uses.filter(({ guarded }) => !guarded);
  const texts = new Set((required.length ? required : uses).map(({ selector }) => formatSelector(selector)));
  const found = [...texts].slice(0, MAX_SELECTORS).map((text) => silenceIn(world, text));
  return found.find((each) => typeof each === 'object') ?? (found.includes('unknown') ? 'unknown' : 'none');
}

function lastSeen({ points }: Series): number {
  return points.at(-1)?.[0] ?? 0;
}

function silenceIn(world: World, selector: string): Silence | 'none' | 'unknown' {
  const expr = `count by (job, instance) (${selector})`;
  const sources = history(world, expr);
  if (!sources) return 'unknown';
  const lost = sources.filter((series) => !isCurrent(world, series)).sort((a, b) => lastSeen(b) - lastSeen(a));
  const checked = lost.slice(0, MAX_TARGETS).map((series) => {
    const matchers = Object.entries(series.labels).map(([label, value]) => ({ label, op: '=' as const, value }));
    const up = formatSelector({ metric: 'up', matchers });
    return { series, up, states: instant(world, up)?.map(({ points }) => points[0]?.[1]) };
  });
  if (checked.some(({ states }) => !states)) return 'unknown';
  // A target that is gone altogether was replaced, if others still report.
  const allGone = lost.length === sources.length && checked.every(({ states }) => states?.length === 0);
  const silent = checked.find(({ states }) => allGone || (states?.length && !states.includes('1')));
  if (!silent) return 'none';
  const { series, up } = silent;
  return {
    target: series.labels.instance ?? series.labels.job ?? selector,
    lastSeen: lastSeen(series),
    evidence: [
      citeQuery(expr, `No data since ${moment(lastSeen(series))}`),
      citeQuery(up, allGone ? 'No series: it is not a scrape target now.' : '0: its scrapes fail.'),
    ],
  };
}
