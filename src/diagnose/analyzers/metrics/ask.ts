import type { Answer } from '../../../domain/queries.ts';
import { unknown } from '../../../domain/reads.ts';
import type { Series, SignalQuery } from '../../../domain/signals.ts';
import { groupBy } from '../../collections.ts';
import type { Fault } from '../../fault.ts';
import type { World } from '../../world.ts';

const STEPS = 120;

/** A failing service is a gap. One that is not there is none, unless its answer is `missed`. */
export function ask<Q extends SignalQuery>(world: World, query: Q, missed = false): Answer<Q> | undefined {
  return world.optional(() => {
    const read = world.peek(query);
    const quiet = read.state === 'unknown' && ['not-configured', 'left-out'].includes(read.obstacle);
    return quiet && !missed ? undefined : world.read(query).value;
  });
}

export function instant(world: World, expr: string, missed = false): Series[] {
  return ask(world, { type: 'promql', expr }, missed) ?? [];
}

export function history(world: World, expr: string, seconds: number, missed = false): Series[] {
  const range = { seconds, step: Math.max(5, Math.ceil(seconds / STEPS)) };
  return ask(world, { type: 'promql', expr, range }, missed) ?? [];
}

/** Runs several expressions as one query. Each keeps only what is past its threshold, so a healthy answer is empty. */
export function screen<Name extends string>(
  world: World,
  expressions: Record<Name, string>,
): Partial<Record<Name, Series[]>> {
  const parts = Object.entries(expressions).map(([name, expr]) => `label_replace(${expr}, "check", "${name}", "", "")`);
  const expr = parts.join(' or ');
  const found = instant(world, expr);
  const incomplete = found[0]?.incomplete;
  if (incomplete) world.optional(() => world.doubt(unknown('unavailable', incomplete), { type: 'promql', expr }));
  const groups = [...groupBy(found, ({ labels }) => labels.check ?? '')].map(([name, group]) => [
    name,
    group.map(({ labels: { check: _, ...labels }, ...series }) => ({ ...series, labels })),
  ]);
  return Object.fromEntries(groups);
}

/** All that is said of a fault, by its analyzer and by its container. */
export function toldOf({ title, explanation, site }: Fault): string {
  return [title, explanation, ...(site?.clues ?? [])].join('\n');
}
