import { nameOf, qualifiedName, refKey, refOf } from '../../../domain/objects.ts';
import { clip, count, duration } from '../../../domain/text.ts';
import { touching } from '../../changes/touches.ts';
import { citeCondition } from '../../cite.ts';
import { compact } from '../../collections.ts';
import type { Condition } from '../../conditions.ts';
import type { Fault } from '../../fault.ts';
import { failureOf, standingFailure } from '../../graph/jobs.ts';
import { isWorkload, type Workload, workloadAt } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** A failed run whose pods do not say why: they are gone, or the Job's deadline ended them. */
export function jobFailed(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  const job = workload.batch ? standingFailure(world, workload) : undefined;
  const failure = job && failureOf(job);
  if (!job || !failure) return [];
  const late = failure.reason === 'DeadlineExceeded';
  if (found.some(({ severity }) => severity !== 'info')) return [];
  const deadline = duration((job.spec?.activeDeadlineSeconds ?? 0) * SECOND);
  const attempts = count(job.status?.failed ?? 1, 'attempt');
  const byPolicy = failure.reason === 'PodFailurePolicy';
  const ending = byPolicy ? 'its podFailurePolicy ended it' : `it gave up after ${attempts}`;
  return [
    {
      cause: late ? 'job-deadline-exceeded' : 'job-failed',
      object: workload.ref,
      severity: 'warning',
      confidence: late ? 'high' : 'medium',
      title: `${qualifiedName(workload.ref)} failed: ${late ? `it ran past its deadline of ${deadline}` : ending}`,
      explanation: late
        ? `Job ${nameOf(job)} was still running after its activeDeadlineSeconds of ${deadline}, so its pods were stopped.`
        : `Job ${nameOf(job)} failed (${verdictOf(failure)}), and ${workload.podsKnown ? 'no pod is left to say why' : 'its pods could not be read'}.`,
      symptom: 'failed',
      evidence: [citeCondition(job, failure)],
      remedy: {
        summary: late
          ? 'Find what slows it down, or raise activeDeadlineSeconds.'
          : 'Run it again with restartPolicy: Never, which keeps the failed pods and their logs.',
        commands: [kubectlOn(refOf(job), 'describe')],
      },
      since: timeOf(job.status?.startTime),
      touches: touching([/\.(image|command|args|env)\b/, 1]),
    },
  ];
}

/** Adds the Job's own verdict to a fault that was found in one of its pods. */
export function jobVerdict(fault: Fault, world: World): Fault {
  const workload = isWorkload(fault.object) ? workloadAt(world, fault.object) : undefined;
  const job = workload?.batch ? standingFailure(world, workload) : undefined;
  const failure = job && failureOf(job);
  if (!job || !failure) return fault;
  const victims = compact([refKey(refOf(job)) !== refKey(fault.object) && { object: refOf(job), symptom: 'failed' }]);
  if (!fault.site) return { ...fault, victims };
  return {
    ...fault,
    victims: [...(fault.victims ?? []), ...victims],
    explanation: `${fault.explanation} Job ${nameOf(job)} has given up (${verdictOf(failure)}).`,
    evidence: [...fault.evidence, citeCondition(job, failure)],
  };
}

/** A pod failure policy's message names the container, the exit code and the rule. */
function verdictOf({ reason = 'Failed', message }: Condition): string {
  return reason === 'PodFailurePolicy' && message ? `${reason}: ${clip(message, 300)}` : reason;
}
