import type { Pod } from '../../../domain/objects.ts';
import { logsCommand } from '../../cite.ts';
import { finalLog } from '../../container-logs.ts';
import type { Fault } from '../../fault.ts';
import { citeStatus, containersOf, failingSince, isFailing } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { crashed } from './crashed.ts';
import type { Exit, ExitRule } from './exit.ts';
import { killedByProbe } from './killed-by-probe.ts';
import { oomKilled } from './oom-killed.ts';
import { failedToStart } from './start-error.ts';

/** The first that applies tells why. What was done to the container comes before what it did itself. */
const rules: ExitRule[] = [oomKilled, failedToStart, killedByProbe];

/** Containers that keep ending, or that ended a pod. */
export function exits(pod: Pod, workload: Workload, world: World): Fault[] {
  // The kubelet ended all of this pod's containers, and the pod's own reason says why.
  if (pod.status?.phase === 'Failed' && pod.status.reason) return [];
  return containersOf(pod)
    .filter((container) => isFailing(container, world.now))
    .map((container) => {
      const exit: Exit = { container, workload, world, log: finalLog(world, container) };
      const { fix, edit, evidence, ...reading } =
        rules.reduce<ReturnType<ExitRule>>((found, rule) => found ?? rule(exit), undefined) ?? crashed(exit);
      const restarting = pod.spec?.restartPolicy !== 'Never' || container.role === 'sidecar';
      const state = container.role === 'init' ? 'cannot initialize' : restarting ? 'is restarting' : 'failed';
      return inPod(pod, workload, {
        container: container.name,
        symptom: workload.batch ? 'is failing' : state,
        since: failingSince(container),
        ...reading,
        evidence: [...evidence, citeStatus(container)],
        remedy: { summary: fix, commands: [logsCommand(exit.log.query)], ...(edit && { edit }) },
      });
    });
}
