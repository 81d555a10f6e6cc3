import { type KubeObject, type LabelSelector, nameOf, type Pod, type PodTemplate } from '../../domain/objects.ts';
import { isComplete, jobsOf, podsOfJob } from '../graph/jobs.ts';
import { controllerOf } from '../graph/owners.ts';
import { isReady, isWorkload, type Workload } from '../graph/workloads.ts';
import { earliest, timeOf } from '../time.ts';
import type { World } from '../world.ts';

/** One version of a workload's pod template. */
export interface Revision {
  /** Undefined for a CronJob, whose history is its Jobs. */
  number?: number;
  /** The ReplicaSet, ControllerRevision or Job that holds it. */
  record: KubeObject;
  template: PodTemplate;
  /** When it was rolled out. */
  at?: number;
  rollback: boolean;
  pods: Pod[];
  /** It is known to work: it has a ready pod, or it is a Job that completed. */
  works: boolean;
}

/** Newest first. */
export function revisionsOf(world: World, workload: Workload): Revision[] {
  const { kind } = workload.ref;
  if (kind === 'CronJob') return fromJobs(world, workload);
  const labels = (workload.object?.spec as { selector?: LabelSelector } | undefined)?.selector;
  if (!isWorkload(workload.ref) && !labels?.matchLabels) return [];
  if (['Pod', 'Job', 'ReplicaSet', 'ReplicationController'].includes(kind)) return [];
  const history = kind === 'StatefulSet' || kind === 'DaemonSet' ? fromControllerRevisions : fromReplicaSets;
  return history(world, workload, labels).sort((a, b) => (b.number ?? 0) - (a.number ?? 0));
}

function ownedBy({ ref }: Workload): (record: KubeObject) => boolean {
  return (record) => controllerOf(record)?.name === ref.name && controllerOf(record)?.kind === ref.kind;
}

function created(object: KubeObject): number | undefined {
  return timeOf(object.metadata?.creationTimestamp);
}

/** A rollback re-uses the old record, so its age says nothing; its pods are as old as the rollback, unless they are leaving. */
function revision(
  record: KubeObject,
  number: number,
  template: PodTemplate | undefined,
  pods: Pod[],
  rollback: boolean,
): Revision {
  const touched = record.metadata?.managedFields
    ?.map(({ time }) => timeOf(time))
    .sort()
    .at(-1);
  const staying = pods.filter(({ metadata }) => !metadata?.deletionTimestamp);
  const at =
    (rollback ? (earliest((staying.length > 0 ? staying : pods).map(created)) ?? touched) : undefined) ??
    created(record);
  return { number, record, template: template ?? {}, at, rollback, pods, works: pods.some(isReady) };
}

function fromReplicaSets(world: World, workload: Workload, labels: LabelSelector | undefined): Revision[] {
  const sets = world.list('ReplicaSet', workload.ref.namespace, { labels }).value ?? [];
  return sets.filter(ownedBy(workload)).map((set) => {
    const annotations = Object.entries(set.metadata?.annotations ?? {});
    const number = Number(annotations.find(([key]) => key.endsWith('/revision'))?.[1] ?? 0);
    const pods = workload.pods.filter((pod) => controllerOf(pod)?.name === nameOf(set));
    return revision(
      set,
      number,
      set.spec?.template,
      pods,
      annotations.some(([key]) => key.endsWith('/revision-history')),
    );
  });
}

function fromControllerRevisions(world: World, workload: Workload, labels: LabelSelector | undefined): Revision[] {
  const records = (world.list('ControllerRevision', workload.ref.namespace, { labels }).value ?? []).filter(
    ownedBy(workload),
  );
  return records.map((record) => {
    const number = record.revision ?? 0;
    // A StatefulSet labels its pods with the revision's name, a DaemonSet with the hash at the end of that name.
    const pods = workload.pods.filter((pod) =>
      nameOf(record).endsWith(pod.metadata?.labels?.['controller-revision-hash'] ?? '?'),
    );
    const rollback = records.some(
      (other) => (other.revision ?? 0) < number && (created(other) ?? 0) > (created(record) ?? 0),
    );
    return revision(record, number, record.data?.spec?.template, pods, rollback);
  });
}

function fromJobs(world: World, workload: Workload): Revision[] {
  return jobsOf(world, workload).map((job) => ({
    record: job,
    template: job.spec?.template ?? {},
    at: created(job),
    rollback: false,
    pods: podsOfJob(workload, job),
    works: isComplete(job),
  }));
}
