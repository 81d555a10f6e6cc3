import { refTo } from '../../../domain/kinds.ts';
import { nameOf, type Pod } from '../../../domain/objects.ts';
import { duration } from '../../../domain/text.ts';
import { citeObject } from '../../cite.ts';
import { uniqueBy } from '../../collections.ts';
import type { Fault, Lead } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { looksFrozen, peekNode } from '../../graph/nodes.ts';
import { isActive, isReady, type Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { MINUTE } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { ailmentsOf } from './node-health.ts';
import { overdueBy, stuckDeletion } from './stuck-deletion.ts';

const MAX_NODES = 6;

export function toNode(name: string, link = `has a pod on ${name}`): Lead {
  return { link, to: refTo('Node', '', name) };
}

/** No container shows a fault of its own. */
function isBlameless(pod: Pod): boolean {
  return containersOf(pod).every(
    ({ role, status: { state } }) =>
      /^(ContainerCreating|PodInitializing|)$/.test(state?.waiting?.reason ?? '') &&
      (role === 'init' || !state?.terminated || /Unknown/.test(state.terminated.reason ?? '')),
  );
}

function isDisabled(world: World, pod: Pod): boolean {
  const name = pod.spec?.nodeName;
  return name !== undefined && ailmentsOf(peekNode(world, name).value)[0]?.disabling === true;
}

/** Pods that are out of service because of their node. Ready pods are doubted only when an alert fires. */
export function stranded(workload: Workload, world: World): Fault[] {
  const suspects = workload.pods
    .filter((pod) => pod.spec?.nodeName && (!isReady(pod) || world.alerts.length > 0))
    .filter((pod) => overdueBy(pod, world) > 0 || (isActive(pod) && isBlameless(pod)))
    .sort((a, b) => Number(looksFrozen(b)) - Number(looksFrozen(a)) || Number(isReady(a)) - Number(isReady(b)));
  return uniqueBy(suspects, (pod) => pod.spec?.nodeName ?? '')
    .slice(0, MAX_NODES)
    .filter((pod) => isDisabled(world, pod))
    .map((pod) => {
      const node = pod.spec?.nodeName ?? '';
      const { deletionTimestamp } = pod.metadata ?? {};
      return inPod(pod, workload, {
        cause: 'stranded-on-node',
        part: node,
        symptom: deletionTimestamp ? 'has a pod stuck terminating' : 'has a pod out of service',
        problem: `its node ${node} is not working`,
        explanation: `Pod ${nameOf(pod)} is on node ${node}, which is not working.`,
        evidence: [citeObject(pod, { nodeName: node, phase: pod.status?.phase, deletionTimestamp })],
        remedy: { summary: 'Repair or replace the node.', commands: [] },
        leads: [toNode(node)],
        onlySymptom: workload.ready >= workload.desired || isDaemon(workload),
      });
    });
}

/** A DaemonSet has pods on nodes that are joining or leaving, and that is no fault. */
function isDaemon({ ref }: Workload): boolean {
  return ref.kind === 'DaemonSet';
}

/** Leads any fault in a pod to its node, when the node's ailment accounts for it. */
export function blameNode(fault: Fault, world: World): Fault {
  const pod = fault.site?.pod;
  const name = pod?.spec?.nodeName;
  if (!pod || !name || fault.severity === 'info' || fault.object.kind === 'Node') return fault;
  if (fault.leads?.some((lead) => 'to' in lead && lead.to.kind === 'Node')) return fault;
  const told = [fault.explanation, ...(fault.site?.clues ?? [])].join('\n');
  const explains = ailmentsOf(peekNode(world, name).value).some(
    ({ echo, condition }) => echo.test(told) || (condition.type === 'Ready' && isBlameless(pod)),
  );
  return explains ? { ...fault, leads: [...(fault.leads ?? []), toNode(name)] } : fault;
}

/** The workload itself, or one of its pods on a working node, outlives its deletion. */
export function stuckTerminating(workload: Workload, world: World): Fault[] {
  const own = workload.object && workload.ref.kind !== 'Pod' ? stuckDeletion(workload.object, world) : [];
  if (own.length) return own;
  const pod = workload.pods.find((each) => overdueBy(each, world) > 0);
  if (!pod || isDisabled(world, pod)) return [];
  const held = stuckDeletion(pod, world);
  if (held.length) {
    return workload.object ? held.map((fault) => ({ ...fault, object: workload.ref, part: 'pod' })) : held;
  }
  if (pod.metadata?.finalizers?.length || overdueBy(pod, world) < 3 * MINUTE) return [];
  return [
    inPod(pod, workload, {
      cause: 'deletion-stuck',
      part: 'pod',
      severity: 'warning',
      confidence: 'medium',
      symptom: 'has a pod stuck terminating',
      problem: `the kubelet on ${pod.spec?.nodeName ?? 'its node'} has not stopped ${nameOf(pod)}`,
      explanation: `Its grace period ended ${duration(overdueBy(pod, world))} ago and no finalizer holds it, so the kubelet is silent, or cannot kill a container or unmount a volume.`,
      evidence: [citeObject(pod, { deletionTimestamp: pod.metadata?.deletionTimestamp, nodeName: pod.spec?.nodeName })],
      remedy: {
        summary:
          "Read the pod's events and the kubelet's log. Force the deletion only once its processes are known to be dead.",
        commands: [kubectlOn(refTo('Pod', workload.ref.namespace, nameOf(pod)), 'describe')],
      },
    }),
  ];
}
