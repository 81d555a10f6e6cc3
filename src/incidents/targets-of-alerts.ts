import { maxBy, uniqueBy } from '../diagnose/collections.ts';
import { workloadKinds } from '../diagnose/graph/workloads.ts';
import type { World } from '../diagnose/world.ts';
import type { Alert } from '../domain/alerts.ts';
import { builtIn, matchKind } from '../domain/kinds.ts';
import { type KubeObject, nameOf } from '../domain/objects.ts';
import { unknown } from '../domain/reads.ts';
import type { Target } from '../domain/request.ts';
import { subjectOf } from '../domain/subject.ts';
import { resolveTarget, type Scope } from './targets.ts';

const MAX_SUBJECTS = 50;

/** The subjects of the alerts. One that is gone is no error: its workload stands in, or else its namespace. */
export function scopesOfAlerts(world: World, alerts: readonly Alert[]): Scope[] {
  const firing = alerts.filter(({ status }) => status === 'firing');
  const subjects = (firing.length ? firing : alerts).map((alert): Target => subjectOf(alert) ?? { type: 'cluster' });
  const targets = uniqueBy(subjects, (target) => JSON.stringify(target));
  if (targets.length <= MAX_SUBJECTS) return targets.map((target) => resolveSubject(world, target));
  const namespaces = uniqueBy(targets.map(widened), (target) => JSON.stringify(target));
  return (namespaces.length <= MAX_SUBJECTS ? namespaces : [{ type: 'cluster' } as const]).map((target) =>
    resolveSubject(world, target),
  );
}

function widened(target: Target): Target {
  return target.type !== 'cluster' && target.namespace
    ? { type: 'namespace', namespace: target.namespace }
    : { type: 'cluster' };
}

function resolveSubject(world: World, target: Target): Scope {
  const scope = resolveTarget(world, target);
  if (!scope.missing) return scope;
  const workload =
    target.type === 'object' && target.namespace ? workloadNamed(world, target.namespace, target) : undefined;
  if (workload && target.type === 'object') {
    return resolveTarget(world, { ...target, kind: workload.kind ?? '', name: nameOf(workload) });
  }
  if (!world.needs().length)
    world.doubt(unknown('unavailable', `The alert's subject was not found. ${scope.missing.message}`));
  const around = target.type === 'object' && target.namespace ? resolveTarget(world, widened(target)) : undefined;
  return around && !around.missing ? around : scope;
}

/** Pods and Jobs are named after their workload, and so, often, is whatever else a label names. */
function workloadNamed(
  world: World,
  namespace: string,
  { kind, name }: { kind: string; name: string },
): KubeObject | undefined {
  const generated = matchKind(kind, [builtIn.Pod, builtIn.Job, builtIn.ReplicaSet]) !== undefined;
  const workloads = workloadKinds.flatMap((each): KubeObject[] => world.list(each, namespace).value ?? []);
  const named = workloads.filter((workload) => {
    const rest = name.startsWith(nameOf(workload)) ? name.slice(nameOf(workload).length) : undefined;
    return rest === '' || (generated && /^(-[a-z0-9]{6,10})?-([a-z0-9]{5}|\d+)$|^-[a-z0-9]{6,10}$/.test(rest ?? ''));
  });
  return maxBy(named, (workload) => nameOf(workload).length);
}
