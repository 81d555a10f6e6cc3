import { isActive, isReady, isWorkload, type Workload, workloadAt } from '../../diagnose/graph/workloads.ts';
import { MINUTE, timeOf } from '../../diagnose/time.ts';
import type { World } from '../../diagnose/world.ts';
import { describeRef, type Pod, refKey } from '../../domain/objects.ts';
import type { Finding } from '../../domain/report.ts';
import { clip, listOf, sentence } from '../../domain/text.ts';
import type { Gate } from '../../evidence/gate.ts';
import { inquire } from '../investigate.ts';
import type { Sign } from './signs.ts';
import type { Subject } from './subject.ts';

/** A rollout's default progress deadline. The kubelet's longest back-off passes within it too. */
const takesEffectMs = 10 * MINUTE;
const startingUp = ['ContainerCreating', 'PodInitializing'];

/** For a workload that runs to completion, only the pods that have run with the fix. */
export function workloadsOf(world: World, { objects, mergedAt }: Subject): Workload[] {
  return objects.filter(isWorkload).map((ref) => {
    const workload = workloadAt(world, ref);
    return workload.batch ? { ...workload, pods: workload.pods.filter((pod) => isSince(pod, mergedAt)) } : workload;
  });
}

function isSince(pod: Pod, time: number): boolean {
  return (timeOf(pod.metadata?.creationTimestamp) ?? 0) >= time - 1000;
}

function hasFailed({ status }: Pod): boolean {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  const stuck = containers.some(
    ({ restartCount, state }) => restartCount || (state?.waiting && !startingUp.includes(state.waiting.reason ?? '')),
  );
  return stuck || status?.phase === 'Failed';
}

function isRolledOut({ object, pods, desired }: Workload): boolean {
  const status = (object?.status ?? {}) as { updatedReplicas?: number; updatedNumberScheduled?: number };
  const updated = status.updatedReplicas ?? status.updatedNumberScheduled ?? desired;
  const active = pods.filter(isActive);
  return updated >= desired && active.length >= desired && active.every(isReady);
}

/** A fault may be that of pods from before the fix, until a pod from after it fails. */
function graceFor(workloads: readonly Workload[], { mergedAt }: Subject): number {
  const failedAgain = workloads.some(({ pods }) => pods.some((pod) => isSince(pod, mergedAt) && hasFailed(pod)));
  return failedAgain || workloads.every(isRolledOut) ? 0 : takesEffectMs;
}

function signOf(workload: Workload, { proposal }: Subject): Sign[] {
  const { ref, object, pods, podsKnown, desired, ready, batch } = workload;
  const name = describeRef(ref);
  const unknown = (reason: string, lasting = false): Sign[] => [{ state: 'unknown', reason, lasting }];
  if (!object || !podsKnown) return unknown(`${name} is gone or cannot be read, which is not recovery.`);
  // A person may have asked for just that.
  if (proposal.cause === null && (batch || desired === 0)) return [];
  if (batch) {
    const ran = pods.some(({ status }) => status?.phase === 'Succeeded');
    return ran ? [] : unknown(`${name} has not completed a run since the merge.`);
  }
  if (desired === 0) return unknown(`${name} is scaled to zero, which is not recovery.`, true);
  return isRolledOut(workload) ? [] : unknown(`${name} has not finished rolling out: ${ready} of ${desired} ready.`);
}

function faultSign(finding: Finding, subject: Subject, graceMs: number): Sign {
  const title = sentence(clip(finding.title, 300));
  const { proposal, objects } = subject;
  if (finding.fingerprint === proposal.fingerprint) {
    return { state: 'ill', reason: `The cause is still there: ${title}`, graceMs };
  }
  const own = [...objects.slice(0, 1), ...proposal.patch.effects.map(({ object }) => object)].map(refKey);
  if (own.includes(refKey(finding.object))) return { state: 'ill', reason: `There is a new fault: ${title}`, graceMs };
  return { state: 'unknown', reason: `A fault elsewhere hides the outcome: ${title}` };
}

/** Diagnoses the subject's objects again. `present` are those that exist. */
export async function healthSigns(
  gate: Gate,
  subject: Subject,
  { present, workloads }: { present: Subject['objects']; workloads: readonly Workload[] },
): Promise<Sign[]> {
  const running = workloads.flatMap((workload) => signOf(workload, subject));
  const targets = present.map(({ kind, name, namespace }) => ({ type: 'object', kind, name, namespace }) as const);
  if (targets.length === 0) return [...running, { state: 'well', basis: 'there is no object to diagnose' }];
  const { report, blindspots } = await inquire(gate, { targets, alerts: [] });
  const idle = workloads.filter(({ batch, pods }) => batch && pods.length === 0).map(({ ref }) => refKey(ref));
  const faults = report.findings
    .filter(({ severity, fingerprint }) => severity !== 'info' && !subject.earlier.includes(fingerprint))
    .filter(({ object }) => !idle.includes(refKey(object)))
    .map((finding) => faultSign(finding, subject, graceFor(workloads, subject)));
  const gaps = blindspots
    .filter(({ essential, read }) => read.obstacle === 'failed' || (essential && read.obstacle !== 'not-configured'))
    .map(({ read }): Sign => ({ state: 'unknown', reason: `The diagnosis has a gap: ${sentence(read.reason)}` }));
  const basis = `a new diagnosis of ${listOf(present.map(describeRef), 2)} finds ${subject.proposal.cause ? 'the cause gone and ' : ''}no new fault`;
  return [...faults, ...running, ...gaps, { state: 'well', basis }];
}
