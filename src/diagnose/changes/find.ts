import { compact } from '../collections.ts';
import type { Blame, ChangeFinder, Fault } from '../fault.ts';
import type { World } from '../world.ts';
import { rolloutChange } from './rollout.ts';

const finders: ChangeFinder[] = [rolloutChange];

/** The change behind a fault. Being recent is not enough: it must touch what failed. */
export function findChange(fault: Fault, world: World): Blame | undefined {
  if (fault.change || fault.severity === 'info') return fault.change;
  const found = compact<Blame>(finders.map((find) => find(fault, world)));
  return found.sort((a, b) => b.weight - a.weight || b.at - a.at)[0];
}
