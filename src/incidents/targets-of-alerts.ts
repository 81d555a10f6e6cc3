import { maxBy, uniqueBy } from '../diagnose/collections.ts';
import { workloadKinds } from '../diagnose/graph/workloads.ts';
import type { World } from '../diagnose/world.ts';
import type { Alert } from '../domain/alerts.ts';
import { reasonFor } from '../domain/gap-kinds.ts';
import { builtIn, matchKind } from '../domain/kinds.ts';
import { type KubeObject, nameOf, type Objects } from '../domain/objects.ts';
import { unknown } from '../domain/reads.ts';
import type { Target } from '../domain/request.ts';
import { subjectOf } from '../domain/subject.ts';
import { resolveTarget, type Scope } from './targets.ts';

const MAX_SUBJECTS = 50;

/**
 * The subjects of the alerts. One that is gone is no error: its workload stands in, or else its namespace.
 * An alert about something outside the cluster has no subject in it, and is answered from its rule alone.
 */
export function scopesOfAlerts(world: World, alerts: readonly Alert[]): Scope[] {
  const firing = alerts.filter(({ status }) => status === 'firing');
  const placed = (firing.length ? firing : alerts).map((alert) => ({ alert, target: targetOf(world, alert) }));
  const outside = placed.filter(({ target }) => !target).map(({ alert }) => outsideScope(alert));
  const targets = distinct(placed.flatMap(({ target }) => target ?? []));
  const namespaces = targets.length <= MAX_SUBJECTS ? targets : distinct(targets.map(widened));
  const fewEnough: Target[] = namespaces.length <= MAX_SUBJECTS ? namespaces : [{ type: 'cluster' }];
  return [...fewEnough.map((target) => resolveSubject(world, target)), ...outside];
}

function distinct(targets: Target[]): Target[] {
  return uniqueBy(targets, (target) => JSON.stringify(target));
}

function outsideScope({ labels }: Alert): Scope {
  return { label: labels.instance ?? `alert ${labels.alertname ?? ''}`.trim(), objects: [], subjects: [] };
}

/** Hosts, services and apps also exist outside Kubernetes. Without a namespace, only the cluster can claim one. */
function targetOf(world: World, alert: Alert): Target | undefined {
  const target = subjectOf(alert);
  if (target?.type !== 'object' || target.namespace) return target;
  const { labels } = alert;
  const surelyInside = /^Kube/.test(labels.alertname ?? '') || 'node' in labels || 'deployment' in labels;
  if (target.kind === 'Node') {
    const node = nodeNamed(world, target.name);
    if (node === 'pending') return undefined;
    return node ? { ...target, name: node.name } : surelyInside ? target : undefined;
  }
  if (surelyInside || (target.kind !== 'Service' && target.kind !== 'Deployment')) return target;
  const { group, kind } = builtIn[target.kind];
  const named = world.peek({ type: 'list', group, kind, namespace: '', fields: { 'metadata.name': target.name } });
  return named.value?.length ? target : undefined;
}

/** By its name, or else by one of its addresses. */
function nodeNamed(world: World, host: string): { name: string } | 'pending' | undefined {
  const byName = { type: 'get', group: '', kind: 'Node', namespace: '', name: host } as const;
  const all = { type: 'list', group: '', kind: 'Node', namespace: '' } as const;
  if (world.peek(byName).value) return { name: host };
  if (world.isPending(byName) || world.isPending(all)) return 'pending';
  const nodes = (world.peek(all).value ?? []) as Objects['Node'][];
  const node = nodes.find(({ status }) => status?.addresses?.some(({ address }) => address?.toLowerCase() === host));
  return node && { name: nameOf(node) };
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
  if (!world.needs().length) world.doubt(unknown('unavailable', reasonFor('subject-gone', scope.missing.message)));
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
