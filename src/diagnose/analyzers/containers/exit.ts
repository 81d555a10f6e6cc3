import type { RemedyEdit } from '../../../domain/report.ts';
import type { ContainerLog } from '../../container-logs.ts';
import type { PodContainer } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import type { World } from '../../world.ts';
import type { PodFault } from '../pods/in-pod.ts';

/** A container's run that ended badly. */
export interface Exit {
  container: PodContainer;
  workload: Workload;
  world: World;
  /** The log of that run. */
  log: ContainerLog;
}

/** Why it ended. The container's status is cited after `evidence`. */
export type ExitReading = Omit<PodFault, 'symptom' | 'remedy' | 'container'> & { fix: string; edit?: RemedyEdit };

export type ExitRule = (exit: Exit) => ExitReading | undefined;
