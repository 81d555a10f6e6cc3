import type { KubeObject, Pod } from '../../../domain/objects.ts';
import { duration } from '../../../domain/text.ts';
import { conditionOf } from '../../conditions.ts';
import type { Fault } from '../../fault.ts';
import { containersOf } from '../../graph/containers.ts';
import { failureOf, type Job } from '../../graph/jobs.ts';
import { HOUR, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** Long enough that what failed on a Friday is still reported on Monday. */
const HISTORY = 72 * HOUR;

/** When something that runs once came to its end. */
function endOf(object: KubeObject): number | undefined {
  if (object.kind === 'Job') return timeOf(failureOf(object as Job)?.lastTransitionTime);
  if (object.kind === 'Pod') {
    const ended = (object as Pod).status?.phase === 'Failed';
    return ended ? timeOf(containersOf(object as Pod).find(({ exit }) => exit)?.exit?.finishedAt) : undefined;
  }
  const status = (object.status ?? {}) as Record<string, string | undefined>;
  const task = conditionOf(object, 'Succeeded');
  return timeOf(status.finishedAt ?? status.completionTime ?? status.completionTimestamp ?? task?.lastTransitionTime);
}

/** A one-off that failed days ago and was never cleaned up is history, unless an alert asks about it. */
export function longOver(fault: Fault, world: World): Fault {
  const { object } = fault;
  const once = ['Job', 'Pod'].includes(object.kind) || object.group.includes('.');
  if (!once || fault.severity === 'info' || world.alerts.length > 0) return fault;
  const found = world.peek({ type: 'get', ...object }).value;
  const age = world.now - ((found && endOf(found)) ?? world.now);
  return age > HISTORY ? { ...fault, severity: 'info', title: `${fault.title} (${duration(age)} ago)` } : fault;
}
