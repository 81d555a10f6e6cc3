import type { Ref } from '../../domain/objects.ts';
import { compact } from '../collections.ts';
import type { Blame, ChangeFinder, Fault } from '../fault.ts';
import type { World } from '../world.ts';
import { creationChange, deletionChange, editChange } from './edits.ts';
import { trace } from './provenance.ts';
import { rolloutChange } from './rollout.ts';
import { scalingChange } from './scaling.ts';

const finders: ChangeFinder[] = [rolloutChange, scalingChange, editChange, deletionChange];

/** The change behind a fault, from which `affected` suffer. Being recent is not enough: it must touch what failed. */
export function findChange(fault: Fault, world: World, affected: readonly Ref[] = []): Blame | undefined {
  if (fault.severity === 'info' && !fault.change) return undefined;
  const blame = fault.change ?? likeliest(fault, world, affected);
  return blame && trace(blame, world);
}

function likeliest(fault: Fault, world: World, affected: readonly Ref[]): Blame | undefined {
  const found = compact<Blame>([...finders.map((find) => find(fault, world)), creationChange(fault, world, affected)]);
  return found.sort((a, b) => b.weight - a.weight || b.at - a.at)[0];
}
