import { nameOf, type Objects, type Pod } from '../../domain/objects.ts';
import { type Condition, conditionOf, isTrue } from '../conditions.ts';
import { timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { controllerOf } from './owners.ts';
import { asKind, isActive, type Workload } from './workloads.ts';

export type Job = Objects['Job'];

/** The Job itself, or a CronJob's Jobs, newest first. */
export function jobsOf(world: World, workload: Workload): Job[] {
  const job = asKind(workload, 'Job');
  if (job || workload.ref.kind !== 'CronJob') return job ? [job] : [];
  const created = (run: Job): number => timeOf(run.metadata?.creationTimestamp) ?? 0;
  return (world.list('Job', workload.ref.namespace).value ?? [])
    .filter((run) => controllerOf(run)?.kind === 'CronJob' && controllerOf(run)?.name === workload.ref.name)
    .sort((a, b) => created(b) - created(a));
}

/** Conditions decide, not counts: a Job with failed attempts may still be complete. */
export function failureOf(job: Job): Condition | undefined {
  return ['Failed', 'FailureTarget'].map((type) => conditionOf(job, type)).find((found) => found?.status === 'True');
}

export function isComplete(job: Job): boolean {
  return isTrue(job, 'Complete') || isTrue(job, 'SuccessCriteriaMet');
}

/** The latest finished run, if it failed. An old failure with a newer success is over. */
export function standingFailure(world: World, workload: Workload): Job | undefined {
  const last = jobsOf(world, workload).find((job) => isComplete(job) || failureOf(job));
  const succeeded = timeOf(asKind(workload, 'CronJob')?.status?.lastSuccessfulTime) ?? 0;
  const failure = last && failureOf(last);
  return failure && (timeOf(failure.lastTransitionTime) ?? succeeded) >= succeeded ? last : undefined;
}

/** Neither finished nor suspended, newest first. */
export function runningJobs(world: World, workload: Workload): Job[] {
  return jobsOf(world, workload).filter((job) => !isComplete(job) && !failureOf(job) && !job.spec?.suspend);
}

export function podsOfJob(workload: Workload, job: Job): Pod[] {
  return workload.pods.filter((pod) => controllerOf(pod)?.name === nameOf(job));
}

/** The pods whose outcome still matters: those running, and the attempts of a run that failed or keeps failing. */
export function unsettledPods(world: World, workload: Workload): Pod[] {
  const jobs = jobsOf(world, workload);
  if (jobs.length === 0) {
    // Only the pods are known, so one that succeeded stands for the other attempts at the same piece of work.
    const piece = (pod: Pod): string => pod.metadata?.annotations?.['batch.kubernetes.io/job-completion-index'] ?? '';
    const done = new Set(workload.pods.filter((pod) => pod.status?.phase === 'Succeeded').map(piece));
    return workload.pods.filter((pod) => !done.has(piece(pod)));
  }
  const failed = standingFailure(world, workload);
  const retrying = jobs.filter((job) => !isComplete(job) && !failureOf(job) && (job.status?.failed ?? 0) >= 2);
  const attempts = [...(failed ? [failed] : []), ...retrying].flatMap((job) => podsOfJob(workload, job));
  return [...new Set([...workload.pods.filter(isActive), ...attempts])];
}
