import type { Pod } from '../domain/objects.ts';
import { uniqueBy } from './collections.ts';
import { conditionOf, isTrue } from './conditions.ts';
import { containersOf, isFailing } from './graph/containers.ts';
import { unsettledPods } from './graph/jobs.ts';
import { endedByKubelet, looksFrozen, peekNode } from './graph/nodes.ts';
import { controllerOf } from './graph/owners.ts';
import { isActive, type Workload } from './graph/workloads.ts';
import { timeOf } from './time.ts';
import type { World } from './world.ts';

const MAX_SAMPLE = 6;

function isTroubled(pod: Pod, now: number): boolean {
  if (pod.metadata?.deletionTimestamp || !pod.status?.phase || pod.status.phase === 'Succeeded') return false;
  if (!isTrue(pod, 'Ready')) return true;
  const restarted = [...(pod.status.containerStatuses ?? []), ...(pod.status.initContainerStatuses ?? [])].some(
    ({ restartCount }) => restartCount,
  );
  return restarted && containersOf(pod).some((container) => isFailing(container, now));
}

/** Its logs cannot be read and its status is stale. It is also put off while its node is still to be read. */
function isCutOff(world: World, pod: Pod): boolean {
  const name = pod.spec?.nodeName;
  if (!name || !looksFrozen(pod)) return false;
  const node = peekNode(world, name);
  if (node.state === 'unknown') return node.obstacle === 'over-budget';
  return ['Unknown', 'False'].includes(conditionOf(node.value, 'Ready')?.status ?? '');
}

/** Pods with the same look have the same fault, so one of them is enough to read. */
function look(pod: Pod): string {
  const containers = containersOf(pod).map(({ status, exit }) =>
    exit
      ? `${exit.reason} ${exit.exitCode}`
      : (status.state?.waiting?.reason?.replace(/.*Image.*/, 'Image') ?? status.ready),
  );
  const revision = pod.metadata?.labels?.['controller-revision-hash'] ?? controllerOf(pod)?.name;
  return [revision, pod.status?.phase, pod.status?.reason, Boolean(pod.spec?.nodeName), ...containers].join('|');
}

/** One pod for each way in which the workload's pods are in trouble now. The cost does not grow with its size. */
export function troubledSample(world: World, workload: Workload): Pod[] {
  // A controller replaces its failed pods; those that linger are history.
  const current = workload.batch
    ? unsettledPods(world, workload)
    : workload.pods.filter((pod) => workload.ref.kind === 'Pod' || isActive(pod));
  const troubled = current.filter((pod) => isTroubled(pod, world.now) && !endedByKubelet(pod) && !isCutOff(world, pod));
  const created = (pod: Pod): number => timeOf(pod.metadata?.creationTimestamp) ?? 0;
  // The oldest pod has the most history; of a Job's attempts, the last one counts.
  troubled.sort((a, b) => (workload.batch ? created(b) - created(a) : created(a) - created(b)));
  return uniqueBy(troubled, look).slice(0, MAX_SAMPLE);
}
