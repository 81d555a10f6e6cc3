import { nameOf, qualifiedName, refOf } from '../../../domain/objects.ts';
import { clip, duration } from '../../../domain/text.ts';
import { managerOf } from '../../changes/managers.ts';
import { touching } from '../../changes/touches.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { compact } from '../../collections.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { isComplete, jobsOf, runningJobs } from '../../graph/jobs.ts';
import { asKind, type Workload } from '../../graph/workloads.ts';
import { kubectl, kubectlOn } from '../../kubectl.ts';
import { ageOf, isTimeZone, MINUTE, stamp, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { isAlertedOn } from './alerted.ts';
import { type CronJob, describeMissed, missedRuns } from './schedule.ts';

/** A CronJob that does not start its runs. */
export function cronJobIdle(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  const cron = asKind(workload, 'CronJob');
  if (!cron?.spec || found.some(({ severity }) => severity !== 'info')) return [];
  const { suspend, timeZone, concurrencyPolicy } = cron.spec;
  if (suspend) return [suspended(cron, world)];
  if (timeZone && !isTimeZone(timeZone)) return [badZone(cron, timeZone)];
  const missed = missedRuns(cron, world.now);
  if (missed.length === 0) return [];
  const waits = concurrencyPolicy === 'Forbid' && (cron.status?.active?.length || runningJobs(world, workload).length);
  return compact([waits ? blocked(cron, missed, workload, world) : late(cron, missed, world)]);
}

function about(cron: CronJob, problem: string): Omit<Fault, 'cause' | 'explanation' | 'remedy'> {
  const { schedule, timeZone, suspend, concurrencyPolicy, startingDeadlineSeconds } = cron.spec ?? {};
  const fields = { schedule, timeZone, suspend, concurrencyPolicy, startingDeadlineSeconds };
  return {
    object: refOf(cron),
    severity: 'warning',
    confidence: 'high',
    title: `${qualifiedName(refOf(cron))} ${problem}`,
    symptom: 'does not run',
    evidence: [citeObject(cron, { ...fields, lastScheduleTime: cron.status?.lastScheduleTime })],
  };
}

function lastRun({ status }: CronJob): string {
  return status?.lastScheduleTime ? `Its last run was scheduled at ${status.lastScheduleTime}.` : 'It has never run.';
}

function suspended(cron: CronJob, world: World): Fault {
  const manager = managerOf(cron, ['spec', 'suspend']);
  return {
    ...about(cron, 'is suspended, so it starts no runs'),
    cause: 'cronjob-suspended',
    severity: isAlertedOn(world, refOf(cron)) ? 'warning' : 'info',
    explanation: `spec.suspend is true${manager?.manager ? `, set by ${manager.manager}` : ''}. ${lastRun(cron)}`,
    remedy: {
      summary: 'Resume it unless it is held on purpose.',
      commands: [kubectlOn(refOf(cron), 'patch', '-p', '{"spec":{"suspend":false}}')],
    },
    since: timeOf(manager?.time),
    touches: touching([/^spec\.suspend$/, 3]),
  };
}

function badZone(cron: CronJob, timeZone: string): Fault {
  return {
    ...about(cron, `does not run: its time zone ${timeZone} does not exist`),
    cause: 'cronjob-schedule-invalid',
    explanation: `The controller starts no run of a CronJob whose timeZone it does not know. ${lastRun(cron)}`,
    remedy: { summary: 'Set timeZone to a name such as Europe/Berlin.', commands: [kubectlOn(refOf(cron), 'edit')] },
    touches: touching([/^spec\.timeZone$/, 3]),
  };
}

function blocked(cron: CronJob, missed: number[], workload: Workload, world: World): Fault {
  const job = runningJobs(world, workload).at(-1);
  const name = job ? nameOf(job) : (cron.status?.active?.[0]?.name ?? '');
  const age = ageOf(job?.status?.startTime ?? cron.status?.lastScheduleTime, world.now);
  const earlier = jobsOf(world, workload)
    .filter(isComplete)
    .map(({ status }) => ageOf(status?.startTime, timeOf(status?.completionTime) ?? 0));
  const usual = Math.max(0, ...earlier);
  // A long run is legitimate if earlier ones took about as long, or if a deadline allows for it.
  const overlong = earlier.length ? age > 3 * usual : missed.length >= 2 && !job?.spec?.activeDeadlineSeconds;
  const base = about(cron, `has skipped ${describeMissed(missed)}: Job ${name} is still active after ${duration(age)}`);
  return {
    ...base,
    cause: 'cronjob-blocked',
    severity: overlong || isAlertedOn(world, base.object) ? 'warning' : 'info',
    confidence: 'medium',
    explanation: `With concurrencyPolicy Forbid, no run starts until Job ${name} ends.${usual ? ` Earlier runs took at most ${duration(usual)}.` : ''}`,
    evidence: compact([
      ...base.evidence,
      job && citeObject(job, { startTime: job.status?.startTime, active: job.status?.active }),
    ]),
    remedy: {
      summary: `See what Job ${name} waits for. If it hangs, delete it, and set activeDeadlineSeconds.`,
      commands: [kubectl(base.object.namespace, 'logs', `job/${name}`, '--tail=20')],
    },
    since: missed[0],
    victims: job && [{ object: refOf(job), symptom: 'does not end' }],
    touches: touching([/\.(image|command|args|env)\b/, 1]),
  };
}

function late(cron: CronJob, missed: number[], world: World): Fault | undefined {
  const [due = world.now] = missed;
  const event = world.optional(() => eventsOf(world, cron, 'MissSchedule', 'TooManyMissedTimes', 'UnknownTimeZone'))[0];
  const deadline = cron.spec?.startingDeadlineSeconds;
  const ranSince = (timeOf(cron.status?.lastSuccessfulTime) ?? 0) > (missed.at(-1) ?? 0);
  if (!cron.status || ranSince || (!event && world.now - due < 2 * MINUTE)) return undefined;
  const tooShort = deadline !== undefined && deadline < 10;
  const why = tooShort ? `: startingDeadlineSeconds is only ${deadline}` : '';
  const base = about(cron, `has missed ${describeMissed(missed)} since ${stamp(due)}${why}`);
  return {
    ...base,
    cause: 'cronjob-missed-schedule',
    confidence: tooShort || event ? 'high' : 'medium',
    explanation: `Schedule "${cron.spec?.schedule}" was due and no Job was started. ${lastRun(cron)}${event ? ` The controller says "${clip(event.message ?? '')}".` : ''}`,
    evidence: [...base.evidence, ...citeEvents(event)],
    remedy: {
      summary:
        deadline === undefined ? 'Check that the controller manager is running.' : 'Raise startingDeadlineSeconds.',
      commands: [kubectlOn(base.object, 'describe')],
    },
    since: due,
    touches: touching([/^spec\.(schedule|startingDeadlineSeconds|timeZone)$/, 2]),
  };
}
