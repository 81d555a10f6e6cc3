import { Cron } from 'croner';
import type { Objects } from '../../../domain/objects.ts';
import { managerOf } from '../../changes/managers.ts';
import { MINUTE, SECOND, timeOf } from '../../time.ts';

export type CronJob = Objects['CronJob'];

const MAX_COUNTED = 10;

/** The times, up to ten, at which a run was due since the last one. None when the schedule cannot be followed here. */
export function missedRuns(cron: CronJob, now: number): number[] {
  const { schedule, timeZone, suspend, startingDeadlineSeconds } = cron.spec ?? {};
  const last = timeOf(cron.status?.lastScheduleTime);
  const from = last ?? timeOf(cron.metadata?.creationTimestamp);
  if (!schedule || suspend || from === undefined || now - from < (last ? MINUTE : 0)) return [];
  try {
    const pattern = new Cron(schedule, timeZone ? { timezone: timeZone } : { utcOffset: 0 });
    const after = (time: number): number => pattern.nextRun(new Date(time))?.getTime() ?? now;
    // Without timeZone the controller's own zone counts. A last run off the UTC schedule shows that it is another.
    if (last && !timeZone && after(Math.floor(last / MINUTE) * MINUTE - SECOND) > last) return [];
    // A run that fell in a suspension is dropped for good when there is a deadline.
    const resumed = startingDeadlineSeconds ? timeOf(managerOf(cron, ['spec', 'suspend'])?.time) : undefined;
    const missed: number[] = [];
    let due = after(Math.max(from, resumed ?? 0));
    for (; due < now - 2 * SECOND && missed.length < MAX_COUNTED; due = after(due)) missed.push(due);
    return missed;
  } catch {
    // The API server accepts forms that croner does not, such as `@every 5m`.
    return [];
  }
}

export function describeMissed(missed: number[]): string {
  return missed.length === 1 ? '1 run' : `${missed.length}${missed.length === MAX_COUNTED ? ' or more' : ''} runs`;
}
