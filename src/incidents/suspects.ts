import type { Claim, Job, Queue } from '../domain/work.ts';

/** More than a job gets for failing with an error, so only crashes lead here. */
const attemptsInCompany = 4;
const postponeMs = 1000;

/** Whether the process has died so often during this job that the job may be the reason. */
export function isSuspect({ attempt }: Job): boolean {
  return attempt > attemptsInCompany;
}

/**
 * Claims jobs so that a process runs one suspect at a time. A crash counts against every running job, and the same
 * ones are claimed after each start, so one that is poison would otherwise have all the others given up with it.
 */
export async function claimSuspectsApart(queue: Queue, claim: Claim, suspectIsRunning: boolean): Promise<Job[]> {
  const jobs = await queue.claim(claim);
  const suspects = jobs.filter(isSuspect).sort((a, b) => a.attempt - b.attempt);
  const postponed = suspects.slice(suspectIsRunning ? 0 : 1);
  for (const job of postponed) await queue.release(job, claim.now + postponeMs);
  return jobs.filter((job) => !postponed.includes(job));
}
