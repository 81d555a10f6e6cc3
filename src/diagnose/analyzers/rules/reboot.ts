import type { Series } from '../../../domain/signals.ts';
import type { Citation } from '../../../evidence/book.ts';
import { maxBy } from '../../collections.ts';
import { formatMatcher } from '../../promql/selectors.ts';
import { SECOND } from '../../time.ts';
import type { World } from '../../world.ts';
import { citeQuery, HISTORY, history, isCurrent, moment } from './queries.ts';

/** Metrics that tell when a machine started: as a time, or as its age in seconds or, over SNMP, in hundredths. */
const bootTimes = ['node_boot_time_seconds', 'windows_system_boot_time_timestamp', 'windows_system_system_up_time'];
const ageInTicks = ['sysUpTime', 'sysUpTimeInstance', 'hrSystemUptime'];
const ageInSeconds = ['system_uptime', 'snmpEngineTime', '.+_uptime_seconds', '.+_system_uptime'];
const clocks = [...bootTimes, ...ageInTicks, ...ageInSeconds].join('|');
const clock = new RegExp(`^(${clocks})$`);
/** Clock corrections and the scrape interval move a computed boot time by less than this. */
const JITTER_SECONDS = 180;

export interface Reboot {
  /** Seconds since the epoch. */
  at: number;
  /** How many there were in the history. */
  times: number;
  evidence: Citation;
}

export function tellsUptime(metric: string | undefined): boolean {
  return clock.test(metric ?? '');
}

function bootsOf({ labels, points }: Series): number[] {
  const name = labels.__name__ ?? '';
  const boots: number[] = [];
  let previous: number | undefined;
  for (const [time, text] of points) {
    const value = Number(text);
    const boot = bootTimes.includes(name) ? value : time - value / (ageInTicks.includes(name) ? 100 : 1);
    const restarted =
      previous === undefined || (bootTimes.includes(name) ? value - previous > JITTER_SECONDS : value < previous);
    if (restarted) boots.push(boot);
    previous = value;
  }
  return boots;
}

/** The latest start of a machine that is reporting now, if it lies in the history. */
export function lastReboot(world: World, instance: string | undefined): Reboot | undefined {
  if (!instance) return undefined;
  const now = world.now / SECOND;
  const expr = `{__name__=~"${clocks}",${formatMatcher({ label: 'instance', op: '=', value: instance })}}`;
  const reporting = (history(world, expr) ?? []).filter((series) => isCurrent(world, series));
  const recent = reporting.map((series) => ({
    name: series.labels.__name__,
    boots: bootsOf(series).filter((boot) => boot > now - HISTORY.seconds),
  }));
  const { name, boots = [] } = maxBy(recent, (each) => each.boots.length) ?? {};
  const at = boots.at(-1);
  if (at === undefined) return undefined;
  const starts = boots.slice(-5).map(moment).join(', ');
  return { at, times: boots.length, evidence: citeQuery(expr, `${name}: started at ${starts}`) };
}
