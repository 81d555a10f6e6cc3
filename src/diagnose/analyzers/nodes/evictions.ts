import { refTo } from '../../../domain/kinds.ts';
import { type KubeEvent, nameOf, type Pod, type PodSpec } from '../../../domain/objects.ts';
import { clip, count, duration, sentence } from '../../../domain/text.ts';
import type { Citation } from '../../../evidence/book.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { groupBy, maxBy } from '../../collections.ts';
import { lastSeen } from '../../events.ts';
import type { Fault, Lead } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { unsettledPods } from '../../graph/jobs.ts';
import { endedByKubelet, peekNode } from '../../graph/nodes.ts';
import { controllerOf } from '../../graph/owners.ts';
import { isActive, type Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { ageOf, HOUR, MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { ailmentsOf, pressures } from './node-health.ts';
import { toNode } from './stranded.ts';

/** A pod that the kubelet evicted or refused. */
interface Ending {
  /** The pod itself, or its successor if only an event is left. */
  pod: Pod;
  reason: string;
  message: string;
  node: string;
  at: number;
  evidence: Citation[];
}

const overLimit = /ephemeral local storage usage exceeds|local ephemeral storage limit|Usage of EmptyDir/i;

/** Evicted and refused pods linger for days, so they count only while their cause stands. */
export function evictions(workload: Workload, world: World): Fault[] {
  const ended = workload.pods.some(endedByKubelet)
    ? (workload.batch ? unsettledPods(world, workload) : workload.pods).filter(endedByKubelet).map(fromPod)
    : fromEvents(workload, world);
  const kinds = groupBy(ended, ({ reason, message, node }) =>
    reason !== 'Evicted' ? reason : overLimit.test(message) ? 'limit' : `pressure ${node}`,
  );
  return [...kinds].flatMap(([kind, all]) => {
    const last = maxBy(all, ({ at }) => at) as Ending;
    if (kind === 'limit') return pastLimit(last, all.length, workload, world);
    return last.reason === 'Evicted' ? underPressure(last, all, workload, world) : refused(last, workload, world);
  });
}

/** The namespace's events of this reason about the workload's pods, those that are gone included. */
export function podEvents(workload: Workload, reason: string, world: World): KubeEvent[] {
  const { namespace, name, kind } = workload.ref;
  const suffix = kind === 'Deployment' || kind === 'CronJob' ? /^-\w+-\w{5}$/ : /^(-\d+|-\w{5})?$/;
  return (world.optional(() => world.list('Event', namespace, { fields: { reason } }).value) ?? []).filter(
    ({ involvedObject: about }) =>
      about?.kind === 'Pod' && about.name?.startsWith(name) && suffix.test(about.name.slice(name.length)),
  );
}

function fromPod(pod: Pod): Ending {
  const { reason = '', message = '', conditions = [], startTime } = pod.status ?? {};
  const times = [
    ...conditions.map(({ lastTransitionTime }) => lastTransitionTime),
    ...containersOf(pod).map(({ exit }) => exit?.finishedAt),
    startTime,
    pod.metadata?.creationTimestamp,
  ];
  const at = Math.max(...times.map((time) => timeOf(time) ?? 0));
  const node = pod.spec?.nodeName ?? '';
  return { pod, reason, message, node, at, evidence: [citeObject(pod, { reason, message, nodeName: node })] };
}

/** StatefulSets and DaemonSets delete their failed pods. A pod much younger than its owner may be a replacement. */
function fromEvents(workload: Workload, world: World): Ending[] {
  if (workload.ref.kind !== 'StatefulSet' && workload.ref.kind !== 'DaemonSet') return [];
  const owned = ageOf(workload.object?.metadata?.creationTimestamp, world.now);
  const limit = Math.min(15 * MINUTE, owned - 10 * SECOND);
  const pod = workload.pods.find((each) => ageOf(each.metadata?.creationTimestamp, world.now) < limit);
  if (!pod) return [];
  return podEvents(workload, 'Evicted', world).map((event) => ({
    pod,
    reason: 'Evicted',
    message: event.message ?? '',
    node: event.source?.host ?? event.reportingInstance ?? pod.spec?.nodeName ?? '',
    at: lastSeen(event),
    evidence: citeEvents(event),
  }));
}

function isUnreplaced({ batch, ref, pods, desired }: Workload): boolean {
  return batch || ref.kind === 'Pod' || pods.filter(isActive).length < desired;
}

function storageLimits(spec: PodSpec | undefined): string {
  return JSON.stringify([
    spec?.containers?.map(({ resources }) => resources?.limits?.['ephemeral-storage']),
    spec?.volumes?.flatMap(({ emptyDir }) => emptyDir?.sizeLimit ?? []),
  ]);
}

function pastLimit(last: Ending, times: number, workload: Workload, world: World): Fault[] {
  const { pod, message, at } = last;
  const active = workload.pods.filter(isActive);
  const unchanged = active.some(
    (each) =>
      controllerOf(each)?.name === controllerOf(pod)?.name && storageLimits(each.spec) === storageLimits(pod.spec),
  );
  // The replacement is taken to fill up as fast as its predecessor did.
  const lived = at - (timeOf(pod.metadata?.creationTimestamp) ?? at);
  const recent = world.now - at < Math.max(HOUR, times > 1 ? Math.min(2 * lived, 24 * HOUR) : 0);
  if (!(unchanged && recent) && !(active.length === 0 && isUnreplaced(workload))) return [];
  return [
    inPod(pod, workload, {
      cause: 'ephemeral-storage-exceeded',
      symptom: 'is being evicted',
      problem: clip(message, 140).replace(/\.$/, ''),
      explanation: `The kubelet evicted ${count(times, 'pod')} for writing past the pod's own storage limit, the last ${duration(world.now - at)} ago: ${sentence(clip(message, 300))}${unchanged ? ' The replacement has the same limit.' : ''}`,
      evidence: last.evidence,
      remedy: {
        summary: 'Make it write less or clean up, raise the limit, or give it a persistent volume.',
        commands: [kubectlOn(workload.ref, 'describe')],
      },
      touches: touching([/ephemeral-storage|emptyDir/, 2], [/\.(env|image|command|args)\b/, 1]),
    }),
  ];
}

function underPressure(last: Ending, all: Ending[], workload: Workload, world: World): Fault[] {
  const { pod, node, message, at, evidence } = last;
  const type = /resource: memory|MemoryPressure/.test(message)
    ? 'MemoryPressure'
    : /resource: pids|PIDPressure/.test(message)
      ? 'PIDPressure'
      : /ephemeral-storage|inodes|nodefs|imagefs|DiskPressure/.test(message)
        ? 'DiskPressure'
        : undefined;
  const pressure = type && pressures[type];
  if (!pressure || !node) return [];
  const read = peekNode(world, node);
  const standing = ailmentsOf(read.value).some(({ cause }) => cause === pressure.cause);
  const lately = all.filter((each) => world.now - each.at < 30 * MINUTE).length;
  const felt = lately > 1 || world.alerts.length > 0 || read.state === 'unknown' || workload.ready < workload.desired;
  if (!standing && !(lately && felt) && !workload.batch && workload.ref.kind !== 'Pod') return [];
  if (!standing && workload.ref.kind === 'Pod' && world.now - at > HOUR) return [];
  const link = `was evicted from ${node}`;
  const explanation = `The kubelet on ${node} evicted ${count(all.length, 'pod')} of ${workload.ref.name}, the last ${duration(world.now - at)} ago: ${sentence(clip(message, 400))}`;
  const remedy = { summary: pressure.fix, commands: [kubectl('', 'describe', 'node', node)] };
  const episode: Fault = {
    cause: pressure.cause,
    object: refTo('Node', '', node),
    severity: 'warning',
    confidence: 'medium',
    title: `Node ${node} evicted pods under ${type}`,
    explanation: `${explanation}${read.value ? ' The pressure has eased for now.' : ''}`,
    symptom: pressure.state,
    since: at,
    evidence,
    remedy,
  };
  const lead: Lead = standing ? { ...toNode(node, link), evidence } : { link, fault: episode };
  const fault = { cause: 'evicted', part: node, symptom: 'is being evicted', problem: `${node} ${pressure.state}` };
  return [inPod(pod, workload, { ...fault, explanation, evidence, remedy, leads: [lead] })];
}

function refused({ pod, reason, message, node, at, evidence }: Ending, workload: Workload, world: World): Fault[] {
  const looping = workload.ready < workload.desired && world.now - at < 5 * MINUTE;
  if (!looping && !isUnreplaced(workload)) return [];
  const pinned = workload.ref.kind !== 'Pod' && workload.template?.spec?.nodeName;
  return [
    inPod(pod, workload, {
      cause: 'kubelet-rejected',
      symptom: 'cannot start',
      problem: `node ${node} rejects its pods (${reason})`,
      explanation: `The kubelet refused ${nameOf(pod)}: ${sentence(clip(message || reason, 300))}${pinned ? ` The template sets nodeName ${pinned}, which bypasses the scheduler's checks.` : ''}`,
      evidence,
      remedy: {
        summary: pinned
          ? 'Remove nodeName, or make the pod fit that node.'
          : "Correct what the kubelet's message names, in the pod or on the node.",
        commands: [kubectl('', 'describe', 'node', node)],
      },
      touches: touching([/nodeName|nodeSelector|nodeAffinity|resources|sysctls|hostPort|appArmor/i, 2]),
    }),
  ];
}
