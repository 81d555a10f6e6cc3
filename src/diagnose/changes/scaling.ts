import { NOT_KNOWN } from '../../domain/field-paths.ts';
import { type KubeEvent, type KubeObject, nameOf } from '../../domain/objects.ts';
import type { Citation } from '../../evidence/book.ts';
import { citeEvents, citeObject } from '../cite.ts';
import { eventsOf, lastSeen } from '../events.ts';
import type { Blame, Fault } from '../fault.ts';
import { isWorkload, type Workload, workloadAt } from '../graph/workloads.ts';
import { kubectlOn } from '../kubectl.ts';
import { HOUR, MINUTE, SECOND, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { blameEdit, watchedEdits } from './history.ts';
import { managerOf } from './managers.ts';
import { revisionsOf } from './revisions.ts';

interface Scaling {
  at: number;
  from: string;
  evidence: Citation[];
}

const path = 'spec.replicas';

/** The last change of a workload's replicas, by a person or an autoscaler. */
export function scalingChange(fault: Fault, world: World): Blame | undefined {
  const { touches, site } = fault;
  const workload = site?.workload ?? (isWorkload(fault.object) ? workloadAt(world, fault.object) : undefined);
  if (!touches || !workload?.object || !['Deployment', 'StatefulSet'].includes(workload.ref.kind)) return undefined;
  const { ref, object } = workload;
  const to = String(workload.desired);
  const scaling = fromJournal(world, workload) ?? fromEvents(world, workload, object) ?? fromManager(fault, object);
  if (!scaling || (to !== '0' && (fault.since ?? world.now) - scaling.at > HOUR)) return undefined;
  const { at, from, evidence } = scaling;
  const weight = touches({ path, from, to });
  if (weight === 0) return undefined;
  const manager = managerOf(object, ['spec', 'replicas']);
  const autoscaler = manager?.manager === 'kube-controller-manager' ? autoscalerOf(world, workload) : undefined;
  const undoable = from !== NOT_KNOWN && !autoscaler;
  return {
    at,
    object: ref,
    via: 'scale',
    label: `scaling ${from === NOT_KNOWN ? '' : `from ${from} `}to ${to}`,
    author: autoscaler ? `HorizontalPodAutoscaler ${nameOf(autoscaler)}` : manager?.manager,
    fields: [{ path, from, to }],
    weight,
    evidence,
    undo: undoable ? kubectlOn(ref, 'scale', `--replicas=${from}`) : undefined,
  };
}

function autoscalerOf(world: World, { ref }: Workload): KubeObject | undefined {
  return world
    .list('HorizontalPodAutoscaler', ref.namespace)
    .value?.find(({ spec }) => spec?.scaleTargetRef?.kind === ref.kind && spec.scaleTargetRef.name === ref.name);
}

function fromJournal(world: World, { ref, desired }: Workload): Scaling | undefined {
  const [last] = watchedEdits(world, ref);
  const field = last?.fields.find((each) => each.path === path && each.to === String(desired));
  if (!last || !field?.from) return undefined;
  return { at: last.at, from: field.from, evidence: blameEdit(ref, last, [field], 0).evidence };
}

/** Kubernetes has written both "from 1 to 3" and "to 3 from 1". */
function readEvent({ message = '' }: KubeEvent): { set?: string; from?: string; to?: string } {
  const [set, from, to] = [/replica set (\S+)/, / from (\d+)/, / to (\d+)/].map((part) => part.exec(message)?.[1]);
  return { set, from, to };
}

/** A rollout scales too, but at its start or with two ReplicaSets at once. */
function fromEvents(world: World, workload: Workload, object: KubeObject): Scaling | undefined {
  if (workload.ref.kind !== 'Deployment') return undefined;
  const [current] = revisionsOf(world, workload);
  if (!current) return undefined;
  const events = eventsOf(world, object, 'ScalingReplicaSet');
  const isCurrent = (event: KubeEvent): boolean => readEvent(event).set === nameOf(current.record);
  const last = events.find((event) => isCurrent(event) && readEvent(event).to === String(workload.desired));
  if (!last) return undefined;
  const at = lastSeen(last);
  const { from = NOT_KNOWN } = readEvent(last);
  const atStart = at - (current.at ?? 0) < 2 * SECOND && (from === '0' || from === NOT_KNOWN);
  const rolling = events.some((event) => !isCurrent(event) && Math.abs(lastSeen(event) - at) < MINUTE);
  return workload.desired > 0 && (atStart || rolling) ? undefined : { at, from, evidence: citeEvents(last) };
}

/** The API server does not always date a write to the scale subresource. */
function fromManager({ since }: Fault, object: KubeObject): Scaling | undefined {
  const manager = managerOf(object, ['spec', 'replicas']);
  const stopped = (object.spec as { replicas?: number } | undefined)?.replicas === 0;
  const at = timeOf(manager?.time) ?? (stopped ? since : undefined);
  if (manager?.subresource !== 'scale' || at === undefined) return undefined;
  return { at, from: NOT_KNOWN, evidence: [citeObject(object, { 'replicas last set by': manager.manager })] };
}
