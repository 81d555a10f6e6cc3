import type { KubeEvent, KubeObject } from '../../../domain/objects.ts';
import type { Citation } from '../../../evidence/book.ts';
import { revisionsOf } from '../../changes/revisions.ts';
import { citeCondition, citeEvents } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { conditionOf } from '../../conditions.ts';
import { eventsOf, firstSeen, lastSeen } from '../../events.ts';
import { podsOfJob, runningJobs } from '../../graph/jobs.ts';
import { asKind, isActive, type Workload } from '../../graph/workloads.ts';
import { timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { missedRuns } from './schedule.ts';

/** The API server's answer to a controller that tried to create a pod or a Job. */
export interface Refusal {
  message: string;
  evidence: Citation[];
  since?: number;
}

export function refusalOf(workload: Workload, world: World): Refusal | undefined {
  const { object, ref } = workload;
  if (!object || ref.kind === 'Pod') return undefined;
  const condition = conditionOf(object, 'ReplicaFailure');
  if (condition?.status === 'True' && condition.reason !== 'FailedDelete') {
    return {
      message: condition.message ?? '',
      evidence: [citeCondition(object, condition)],
      since: timeOf(condition.lastTransitionTime),
    };
  }
  const [event] = compact<KubeEvent>(
    creatorsFallingShort(workload, world).map((creator) => eventsOf(world, creator, 'FailedCreate')[0]),
  );
  // A refusal from before the newest pod was created is over.
  const isOver = (refused: number): boolean =>
    workload.pods.some(({ metadata }) => (timeOf(metadata?.creationTimestamp) ?? 0) > refused);
  return event && !isOver(lastSeen(event))
    ? { message: event.message ?? '', evidence: citeEvents(event), since: firstSeen(event) }
    : undefined;
}

function creatorsFallingShort(workload: Workload, world: World): KubeObject[] {
  if (workload.batch) {
    const cron = asKind(workload, 'CronJob');
    const idle = runningJobs(world, workload).filter((job) => !podsOfJob(workload, job).some(isActive));
    return cron && missedRuns(cron, world.now).length ? [...idle, cron] : idle;
  }
  const existing = workload.podsKnown ? workload.pods.filter(isActive).length : workload.ready;
  if (existing >= workload.desired) return [];
  return compact([workload.ref.kind === 'Deployment' ? revisionsOf(world, workload)[0]?.record : workload.object]);
}
