import type { Morning } from './report.ts';
import { count, duration } from './text.ts';

function alertLine({ name, subject, severity, times, firingMs }: Morning['alerts'][number]): string {
  const where = subject === `Alert ${name}` ? '' : ` on ${subject}`;
  const long = firingMs >= 1000 ? [`${duration(firingMs)}${times > 1 ? ' in all' : ''}`] : [];
  return `${name}${where} (${[severity, ...(times > 1 ? [count(times, 'time')] : []), ...long].join(', ')})`;
}

function logLine({
  state,
  workload,
  text,
  count: entries,
  perHour,
  perHourBefore,
}: Morning['logErrors'][number]): string {
  if (state === 'new') return `New in ${workload}, ${count(entries, 'time')}: ${text}`;
  return `Surging in ${workload}, from ${perHourBefore} to ${perHour} an hour: ${text}`;
}

function andMore(omitted: number): string[] {
  return omitted > 0 ? [`and ${omitted} more`] : [];
}

/** Each entry in words, the same for people and for a model. */
export function morningLines(morning: Morning): Record<'alerts' | 'noisy' | 'logErrors', string[]> {
  const { alerts, noisy, logErrors, omitted } = morning;
  return {
    alerts: [...alerts.map(alertLine), ...andMore(omitted.alerts)],
    noisy: noisy.map(({ name, times, fix }) => `${name} fired ${count(times, 'time')}.${fix ? ` ${fix}` : ''}`),
    logErrors: [...logErrors.map(logLine), ...andMore(omitted.logErrors)],
  };
}
