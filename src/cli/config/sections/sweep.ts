import { Cron } from 'croner';
import { z } from 'zod';
import { isTimeZone } from '../../../diagnose/time.ts';
import { mapping, text } from '../values.ts';

function isSchedule(pattern: string): boolean {
  // Croner also takes seconds and single dates, which a CronJob does not.
  if (!/^(@\w+|[^\s:]+(\s+[^\s:]+){4})$/.test(pattern.trim())) return false;
  try {
    return new Cron(pattern.trim()).nextRun() !== null;
  } catch {
    return false;
  }
}

export const sweepSection = mapping({
  schedule: text
    .refine(isSchedule, 'must be five cron fields that name a time that comes, such as "0 7 * * *".')
    .optional()
    .describe('When the server sweeps each cluster, as five cron fields. Default: only when an alert asks.'),
  timeZone: text
    .refine(isTimeZone, 'must be the name of a time zone, such as Europe/Berlin.')
    .optional()
    .describe("The schedule's time zone. Default: UTC."),
  quiet: z.boolean().default(false).describe('Send no message when nothing has changed.'),
});
