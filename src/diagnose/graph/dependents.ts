import { type Ref, refOf } from '../../domain/objects.ts';
import type { World } from '../world.ts';
import { servicesOf } from './services.ts';
import { isWorkload, workloadAt } from './workloads.ts';

const MAX_NEIGHBOURS = 8;

/** Objects that may suffer from a broken one. They are examined, and named only if their fault leads back to it. */
export function dependentsOf(world: World, ref: Ref): Ref[] {
  const services = isWorkload(ref) ? servicesOf(world, workloadAt(world, ref)).map(refOf) : [];
  if (services.length === 0 && ref.kind !== 'Service') return [];
  const shortOfPods = (['Deployment', 'StatefulSet'] as const)
    .flatMap((kind) => world.list(kind, ref.namespace).value ?? [])
    .filter(({ spec, status }) => (status?.readyReplicas ?? 0) < (spec?.replicas ?? 1));
  return [...services, ...shortOfPods.slice(0, MAX_NEIGHBOURS).map(refOf)];
}
