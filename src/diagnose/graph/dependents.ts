import { type Ref, refOf } from '../../domain/objects.ts';
import { mentions } from '../changes/touches.ts';
import type { World } from '../world.ts';
import { configReferences } from './config-references.ts';
import { containerSpecs } from './containers.ts';
import { servicesOf } from './services.ts';
import { isWorkload, workloadAt } from './workloads.ts';

const MAX_NEIGHBOURS = 8;

/** The workloads whose pods read a ConfigMap. */
export function usersOf(world: World, { namespace, name }: Ref): Ref[] {
  return (['Deployment', 'StatefulSet', 'DaemonSet'] as const)
    .flatMap((kind) => world.list(kind, namespace).value ?? [])
    .filter(({ spec }) =>
      configReferences(spec?.template?.spec).some((used) => used.kind === 'ConfigMap' && used.name === name),
    )
    .map(refOf);
}

/** Objects that may suffer from a broken one. They are examined, and named only if their fault leads back to it. */
export function dependentsOf(world: World, ref: Ref): Ref[] {
  if (ref.kind === 'ConfigMap') return usersOf(world, ref).slice(0, MAX_NEIGHBOURS);
  const services = isWorkload(ref) ? servicesOf(world, workloadAt(world, ref)).map(refOf) : [];
  const names = (ref.kind === 'Service' ? [ref] : services).map(({ name }) => name);
  if (names.length === 0) return [];
  const neighbours = (['Deployment', 'StatefulSet'] as const)
    .flatMap((kind) => world.list(kind, ref.namespace).value ?? [])
    .filter(({ spec, status }) => {
      if ((status?.readyReplicas ?? 0) < (spec?.replicas ?? 1)) return true;
      const settings = containerSpecs(spec?.template?.spec).flatMap(({ env = [], command = [], args = [] }) => [
        ...env.map(({ value }) => value),
        ...command,
        ...args,
      ]);
      return names.some((name) => mentions(settings.join(' '), name));
    });
  return [...services, ...neighbours.slice(0, MAX_NEIGHBOURS).map(refOf)];
}
