import { messageOf } from '../domain/errors.ts';
import { describeRef, type Ref } from '../domain/objects.ts';
import { unknown } from '../domain/reads.ts';
import type { World } from './world.ts';

/** A malformed object costs one analyzer's answer, and shows as a gap. */
export function guarded<T>(world: World, ref: Ref, analyze: () => T[]): T[] {
  try {
    return analyze();
  } catch (error) {
    world.doubt(unknown('failed', `${describeRef(ref)} could not be fully examined: ${messageOf(error)}`));
    return [];
  }
}
