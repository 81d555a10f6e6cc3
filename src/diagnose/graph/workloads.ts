import { findBuiltIn } from '../../domain/kinds.ts';
import {
  type KubeObject,
  type LabelSelector,
  type Objects,
  type Pod,
  type PodTemplate,
  type Ref,
  refKey,
} from '../../domain/objects.ts';
import type { Severity } from '../../domain/report.ts';
import { groupBy } from '../collections.ts';
import { isTrue } from '../conditions.ts';
import type { World } from '../world.ts';
import { ownerOf } from './owners.ts';

/** The kinds that run pods from a template and that people edit. */
export const workloadKinds = ['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob', 'Job'] as const;

/** Whatever owns pods: a built-in controller, a custom resource, or a bare pod. */
export interface Workload {
  ref: Ref;
  /** Undefined when only its pods could be read. */
  object?: KubeObject;
  template?: PodTemplate;
  /** Including those that are finished or being deleted. */
  pods: Pod[];
  /** False when the pods could not be read. */
  podsKnown: boolean;
  /** How many pods should be ready. */
  desired: number;
  ready: number;
  /** Its pods run to completion. */
  batch: boolean;
}

interface WorkloadSpec {
  replicas?: number;
  selector?: LabelSelector;
  template?: PodTemplate;
  jobTemplate?: { spec?: { template?: PodTemplate } };
}

export function isWorkload(ref: Ref): boolean {
  const kinds: readonly string[] = [...workloadKinds, 'Pod', 'ReplicaSet', 'ReplicationController'];
  return findBuiltIn(ref) !== undefined && kinds.includes(ref.kind);
}

export function isReady(pod: Pod): boolean {
  return isTrue(pod, 'Ready') && !pod.metadata?.deletionTimestamp;
}

/** Neither finished nor being deleted. */
export function isActive(pod: Pod): boolean {
  return !pod.metadata?.deletionTimestamp && pod.status?.phase !== 'Succeeded' && pod.status?.phase !== 'Failed';
}

export function workloadAt(world: World, ref: Ref): Workload {
  return world.memo(`workload ${refKey(ref)}`, () => {
    const object = world.find(ref).value;
    const spec = object?.spec as WorkloadSpec | undefined;
    const found = ref.kind === 'Pod' ? object && [object as Pod] : podsOf(world, ref, spec?.selector);
    const pods = found ?? [];
    const status = object?.status as
      | { desiredNumberScheduled?: number; readyReplicas?: number; numberReady?: number }
      | undefined;
    const scaled = object !== undefined && ['Deployment', 'StatefulSet', 'ReplicaSet'].includes(ref.kind);
    return {
      ref,
      object,
      template:
        ref.kind === 'Pod' ? (object as Pod | undefined) : (spec?.template ?? spec?.jobTemplate?.spec?.template),
      pods,
      podsKnown: found !== undefined,
      desired: scaled ? (spec?.replicas ?? 1) : (status?.desiredNumberScheduled ?? pods.filter(isActive).length),
      ready: pods.length ? pods.filter(isReady).length : (status?.readyReplicas ?? status?.numberReady ?? 0),
      batch: ref.kind === 'Job' || ref.kind === 'CronJob',
    };
  });
}

export function workloadOf(world: World, pod: Pod): Workload {
  return workloadAt(world, ownerOf(world, pod));
}

/** The workload's own object, if it is of this kind and could be read. */
export function asKind<K extends (typeof workloadKinds)[number]>(workload: Workload, kind: K): Objects[K] | undefined {
  return workload.ref.kind === kind && isWorkload(workload.ref)
    ? (workload.object as Objects[K] | undefined)
    : undefined;
}

/** Critical when nothing is left to do the work. */
export function severityOf(workload: Workload): Severity {
  return workload.ready === 0 && !workload.batch ? 'critical' : 'warning';
}

function podsOf(world: World, ref: Ref, selector: LabelSelector | undefined): Pod[] | undefined {
  const key = refKey(ref);
  if (isWorkload(ref) && (selector?.matchLabels || selector?.matchExpressions)) {
    const selected = world.list('Pod', ref.namespace, { labels: selector }).value;
    return selected?.filter((pod) => refKey(ownerOf(world, pod)) === key);
  }
  // Without a selector the whole namespace must be listed, so wait to see whether there is one.
  if (world.isPending({ type: 'get', ...ref })) return undefined;
  const byOwner = world.memo(`pods by owner ${ref.namespace}`, () => {
    const pods = world.list('Pod', ref.namespace).value;
    return pods && groupBy(pods, (pod) => refKey(ownerOf(world, pod)));
  });
  return byOwner && (byOwner.get(key) ?? []);
}
