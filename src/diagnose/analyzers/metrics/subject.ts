import type { Alert } from '../../../domain/alerts.ts';
import { builtInKinds, matchKind } from '../../../domain/kinds.ts';
import { refKey } from '../../../domain/objects.ts';
import { subjectOf } from '../../../domain/subject.ts';
import { uniqueBy } from '../../collections.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service } from '../../graph/services.ts';
import { isWorkload, type Workload, workloadAt } from '../../graph/workloads.ts';
import type { World } from '../../world.ts';

export function workloadsBehind(service: Service, world: World): Workload[] {
  const owners = (podsBehind(world, service)?.value ?? []).map((pod) => ownerOf(world, pod));
  return uniqueBy(owners, refKey).map((ref) => workloadAt(world, ref));
}

/** The workload that the alert names, or that runs the pod or Service that it names. */
export function workloadOfAlert(alert: Alert, world: World): Workload | undefined {
  const target = subjectOf(alert);
  const kind = target?.type === 'object' ? matchKind(target.kind, builtInKinds) : undefined;
  if (target?.type !== 'object' || !kind || !target.namespace) return undefined;
  const ref = { group: kind.group, kind: kind.kind, namespace: target.namespace, name: target.name };
  const object = world.find(ref).value;
  if (object && ref.kind === 'Service') return workloadsBehind(object as Service, world)[0];
  return object && isWorkload(ref) ? workloadAt(world, ownerOf(world, object)) : undefined;
}
