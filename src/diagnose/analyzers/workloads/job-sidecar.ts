import { nameOf, type Pod, qualifiedName, refOf } from '../../../domain/objects.ts';
import { duration, listOf } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeObject } from '../../cite.ts';
import type { Fault } from '../../fault.ts';
import { citeStatus, containersOf, type PodContainer } from '../../graph/containers.ts';
import { asKind, isActive, type Workload } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

const serves =
  /proxy|sidecar|envoy|istio|linkerd|agent|fluent|vector|filebeat|promtail|otel|shipper|forwarder|tunnel|daprd|\blog(s|ger)?\b/;

/** A Job's work is done, but an ordinary container that only served it keeps the pod running. */
export function jobSidecarRunning(workload: Workload, world: World): Fault[] {
  if (!workload.batch) return [];
  return workload.pods
    .filter(isActive)
    .slice(0, 20)
    .flatMap((pod) => outlived(pod, workload, world) ?? []);
}

function isHelper({ name, spec }: PodContainer): boolean {
  return serves.test(`${name} ${spec.image?.split('/').at(-1)}`);
}

function outlived(pod: Pod, workload: Workload, world: World): Fault | undefined {
  const containers = containersOf(pod).filter(({ role }) => role === 'app');
  const done = containers.find((each) => each.status.state?.terminated?.exitCode === 0 && !isHelper(each));
  const alive = containers.filter(({ status }) => status.state?.running);
  if (!done || alive.length === 0) return undefined;
  const idle = ageOf(done.exit?.finishedAt, world.now);
  const helpers = alive.every(isHelper);
  // Any other container may be a second worker that takes longer.
  if (helpers ? idle < 15 * SECOND : done !== containers[0] || idle < 10 * MINUTE) return undefined;
  const names = listOf(alive.map(({ name }) => name));
  const forbids = asKind(workload, 'CronJob')?.spec?.concurrencyPolicy === 'Forbid';
  return {
    cause: 'job-sidecar-running',
    object: workload.ref,
    severity: 'warning',
    confidence: helpers ? 'high' : 'medium',
    title: `${qualifiedName(workload.ref)} never completes: container ${done.name} has finished, but sidecar ${names} keeps running`,
    explanation: `In pod ${nameOf(pod)}, ${done.name} exited with code 0 ${duration(idle)} ago. A Job completes only when every ordinary container has exited.${forbids ? ' With concurrencyPolicy Forbid, no later run starts.' : ''}`,
    symptom: 'never completes',
    evidence: [citeStatus(done), citeObject(pod, { 'still running': names })],
    remedy: {
      summary: `Make ${names} a native sidecar (an init container with restartPolicy: Always), then delete the stuck Job.`,
      commands: [kubectlOn(refOf(pod), 'describe')],
    },
    since: timeOf(done.exit?.finishedAt),
    touches: touching([/\.containers\[[^\]]+\]$/, 2]),
  };
}
