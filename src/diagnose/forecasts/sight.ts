import { type Ref, refKey } from '../../domain/objects.ts';
import { unknown } from '../../domain/reads.ts';
import type { Series, SignalQuery } from '../../domain/signals.ts';
import { ask } from '../analyzers/metrics/ask.ts';
import type { Fault } from '../fault.ts';
import type { World } from '../world.ts';

/** What each kind of forecast works from. */
export interface Sight {
  world: World;
  /** Empty for the whole cluster. */
  namespace: string;
  /** What the analyzers found, symptoms included. */
  found: readonly Fault[];
  /** The `topicOf` each finding that the previous sweep left open. */
  open: ReadonlySet<string>;
  /** Whether an open forecast rests on Prometheus, so that to have none is a gap. */
  needsMetrics: boolean;
}

export function topicOf({ object, cause }: { object: Ref; cause: string }): string {
  return `${refKey(object)} ${cause}`;
}

/** A partial answer is a gap, since what it lacks may be an earlier forecast. */
export function metrics({ world, needsMetrics }: Sight, question: Omit<Promql, 'type'>): Series[] {
  const query: Promql = { type: 'promql', ...question };
  const series = ask(world, query, needsMetrics) ?? [];
  const incomplete = series[0]?.incomplete;
  if (incomplete) world.optional(() => world.doubt(unknown('unavailable', incomplete), query));
  return series;
}

type Promql = Extract<SignalQuery, { type: 'promql' }>;
