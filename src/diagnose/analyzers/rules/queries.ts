import type { Ref } from '../../../domain/objects.ts';
import type { Series } from '../../../domain/signals.ts';
import type { Citation } from '../../../evidence/book.ts';
import { oneLine } from '../../promql/selectors.ts';
import { promSelector } from '../../series.ts';
import { SECOND, stamp } from '../../time.ts';
import type { World } from '../../world.ts';

/** How far back values are read, and at what step. */
export const HISTORY = { seconds: 86_400, step: 60, text: '24 h' };
/** How long a series must have been missing to count as never there. */
export const LOOKBACK = { seconds: 7 * 86_400, range: '7d', text: 'the last 7 days' };

export function ruleRef(name: string): Ref {
  return { namespace: '', group: '', kind: 'AlertRule', name };
}

export function instant(world: World, expr: string): Series[] | undefined {
  return world.read({ type: 'promql', expr }).value;
}

export function history(world: World, expr: string): Series[] | undefined {
  return world.read({ type: 'promql', expr, range: { seconds: HISTORY.seconds, step: HISTORY.step } }).value;
}

export function valuesOf(world: World, label: string, match?: string): string[] | undefined {
  return world.read({ type: 'label-values', label, ...(match && { match }), seconds: LOOKBACK.seconds }).value;
}

/** Whether a series from `history` has a value at its end. */
export function isCurrent(world: World, { points }: Series): boolean {
  return world.now / SECOND - (points.at(-1)?.[0] ?? 0) < HISTORY.step / 2;
}

export function citeQuery(expr: string, excerpt: string): Citation {
  return { source: 'prometheus', query: oneLine(expr), excerpt };
}

export function labelText({ __name__, ...labels }: Record<string, string>): string {
  return promSelector(labels);
}

/** A time of Prometheus's, in seconds, for people. */
export function moment(seconds: number): string {
  return stamp(seconds * SECOND);
}
