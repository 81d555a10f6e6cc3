import { nearest } from '../../../domain/near.ts';
import { nameOf, type Pod, refOf } from '../../../domain/objects.ts';
import { duration, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCommand, citeObject } from '../../cite.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { peekNode } from '../../graph/nodes.ts';
import type { Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { ageOf, HOUR, MINUTE, SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { blockedByClaims } from '../storage/pod-claims.ts';

/** Pending pods on which no scheduler has passed judgement. */
export function unplaced(pod: Pod, workload: Workload, world: World): Fault[] {
  if (pod.status?.phase !== 'Pending' || pod.status.containerStatuses?.length) return [];
  if (pod.spec?.nodeName) return pinnedToNothing(pod, pod.spec.nodeName, workload, world);
  const age = ageOf(pod.metadata?.creationTimestamp, world.now);
  if (age < 15 * SECOND) return [];
  if (pod.spec?.schedulingGates?.length) return [gated(pod, workload, age)];
  const scheduler = pod.spec?.schedulerName ?? 'default-scheduler';
  const custom = scheduler !== 'default-scheduler';
  if (conditionOf(pod, 'PodScheduled') || (!custom && (age < 2 * MINUTE || !pod.spec?.schedulerName))) return [];
  if (eventsOf(world, pod, 'FailedScheduling').length || blockedByClaims(pod, workload, world).length) return [];
  const near = nearest(scheduler, ['default-scheduler']);
  return [
    inPod(pod, workload, {
      cause: 'scheduler-absent',
      confidence: custom ? 'high' : 'medium',
      symptom: 'cannot be scheduled',
      problem: `no scheduler named ${scheduler} has looked at it`,
      explanation: `The pod asks for schedulerName ${scheduler}. After ${duration(age)} it has no node and no PodScheduled condition, so that scheduler is not running.${near ? ` The built-in one is ${near}.` : ''}`,
      evidence: [citeObject(pod, { schedulerName: scheduler, phase: 'Pending', conditions: 'none' })],
      remedy: {
        summary: custom ? `Remove or correct schedulerName, or start ${scheduler}.` : 'Restore kube-scheduler.',
        commands: [kubectl('kube-system', 'get', 'leases')],
      },
      touches: touching([/schedulerName/, 2]),
    }),
  ];
}

function gated(pod: Pod, workload: Workload, age: number): Fault {
  const gates = (pod.spec?.schedulingGates ?? []).map(({ name = '' }) => name);
  const queued = gates.every((gate) => gate.startsWith('kueue.x-k8s.io/')) && age < HOUR;
  return inPod(pod, workload, {
    cause: 'scheduling-gated',
    ...(queued && { severity: 'info' }),
    symptom: 'is not being scheduled',
    problem: `it is held by scheduling gate ${listOf(gates)}`,
    explanation: `The scheduler ignores a pod until its gates are removed, and nothing has removed ${listOf(gates)} in ${duration(age)}.`,
    evidence: [citeObject(pod, { schedulingGates: gates })],
    remedy: {
      summary: 'Check the controller that should lift the gate, or remove the gate.',
      commands: [kubectlOn(refOf(pod), 'describe')],
    },
    touches: touching([/schedulingGates/, 2]),
  });
}

function pinnedToNothing(pod: Pod, node: string, workload: Workload, world: World): Fault[] {
  if (workload.template?.spec?.nodeName !== node || peekNode(world, node).state !== 'absent') return [];
  const names = (world.optional(() => world.list('Node').value) ?? []).map(nameOf);
  const near = nearest(node, names);
  return [
    inPod(pod, workload, {
      cause: 'node-missing',
      symptom: 'cannot start',
      problem: `it is pinned to node ${node}, which does not exist`,
      explanation: `nodeName ${node} bypasses the scheduler, and no kubelet has that name.${names.length ? ` There is ${near ?? listOf(names)}.` : ''}`,
      evidence: [citeObject(pod, { nodeName: node }), citeCommand('', ['get', 'node', node], 'not found')],
      remedy: { summary: 'Remove nodeName, or name a node that exists.', commands: [kubectl('', 'get', 'nodes')] },
      touches: touching([/nodeName/, 2]),
    }),
  ];
}
