import { describeRef, nameOf, refOf } from '../../../domain/objects.ts';
import { editsOf } from '../../changes/history.ts';
import { innocentRollout } from '../../changes/rollout.ts';
import { compact, uniqueBy } from '../../collections.ts';
import type { Fault, Site } from '../../fault.ts';
import { HOUR, stamp } from '../../time.ts';
import type { World } from '../../world.ts';
import { configAt, hasConfigRoot } from './root.ts';

/** Names the recent changes that a person would suspect first, and that do not touch what failed. */
export function innocentChanges(fault: Fault, world: World): Fault {
  const { site } = fault;
  if (!site || fault.severity === 'info' || fault.confidence === 'low') return fault;
  const edits = hasConfigRoot(fault) ? [] : innocentEdits(world, site);
  const cleared = compact<string>([world.optional(() => innocentRollout(fault, world)), ...edits]);
  return cleared.length ? { ...fault, ruledOut: [...(fault.ruledOut ?? []), ...cleared] } : fault;
}

function innocentEdits(world: World, site: Site): string[] {
  if (!site.clues?.length) return [];
  const used = configAt(world, site).items.map(({ configMap }) => configMap);
  return uniqueBy(used, nameOf).flatMap((configMap) => {
    const edit = editsOf(world, refOf(configMap)).find(
      ({ action, at }) => action === 'changed' && world.now - at <= HOUR,
    );
    return edit
      ? `${describeRef(refOf(configMap))} was edited at ${stamp(edit.at)}, but the error does not point at that edit.`
      : [];
  });
}
