import { nameOf, refKey } from '../../../domain/objects.ts';
import { clip, count, duration, listOf } from '../../../domain/text.ts';
import { namedIn, touchingContainer } from '../../changes/touches.ts';
import { citeLog, logsCommand } from '../../cite.ts';
import { compact, groupBy, maxBy, uniqueBy } from '../../collections.ts';
import { logQuery } from '../../container-logs.ts';
import type { Fault, Touches } from '../../fault.ts';
import { describeContainer } from '../../graph/containers.ts';
import type { Workload } from '../../graph/workloads.ts';
import { headline } from '../../logs/telling.ts';
import { earliest, HOUR, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';
import { inPod } from '../pods/in-pod.ts';
import { lostStart, type Replica, replicasOf, revisionOf } from './replicas.ts';
import { type Trouble, troublesIn } from './troubles.ts';

interface Sighting {
  replica: Replica;
  trouble: Trouble;
}

/** What was last seen longer ago than this is history. */
const RECENT = 6 * HOUR;
const MAX_TROUBLES = 3;

/** Pods that are running and ready, and whose logs show that they fail their work. */
export function failingWork(workload: Workload, world: World, found: readonly Fault[]): Fault[] {
  if (world.skimmed.has(refKey(workload.ref))) return [];
  const settled = (container: string): boolean =>
    found.some(({ severity, site }) => severity !== 'info' && site?.container === container);
  return replicasOf(world, workload, settled).flatMap((replicas) => {
    const sightings = replicas.flatMap((replica) => {
      const siblings = replicas.filter((other) => other !== replica).map(({ log }) => log);
      return troublesIn(replica.log, siblings, world.now).map((trouble) => ({ replica, trouble }));
    });
    const groups = [...groupBy(sightings, ({ trouble }) => trouble.kind).values()];
    const lasting = (group: Sighting[]): number => Number(group.some(({ trouble }) => trouble.cause !== 'error-burst'));
    return groups
      .sort((a, b) => lasting(b) - lasting(a))
      .slice(0, MAX_TROUBLES)
      .map((group) => faultOf(group, replicas, workload, world));
  });
}

function faultOf(group: Sighting[], replicas: Replica[], workload: Workload, world: World): Fault {
  const lasting = group.filter(({ trouble }) => trouble.cause !== 'error-burst');
  const best = lasting.length
    ? maxBy(lasting, ({ trouble }) => trouble.weight)
    : maxBy(group, ({ trouble }) => trouble.entries[0]?.line ?? 0);
  const { replica, trouble } = best as Sighting;
  const { container, query, log } = replica;
  const { trigger, entries, until = world.now } = trouble;
  const failing = uniqueBy(group, (each) => each.replica.query.pod).map((each) => each.replica);
  const spared = replicas.filter((other) => !failing.includes(other) && !trouble.isIn?.(other.log));
  const older = spared.length > 0 && spared.every((other) => isOlder(other, failing));
  const old = world.now - until > RECENT;
  const several = (container.pod.spec?.containers?.length ?? 0) > 1 || container.role === 'sidecar';
  const alone = failing.length === 1 && spared.length > 0 && !older;
  const shown = uniqueBy(compact([...entries, trigger, ...trouble.context]), ({ line }) => `${line}`);
  const clues = entries.map(({ text }) => text);
  return inPod(container.pod, workload, {
    cause: trouble.cause,
    container: container.name,
    part: `${container.name} ${trouble.kind}`,
    severity: old ? 'info' : 'warning',
    confidence: trouble.cause === 'errors-in-log' ? 'high' : 'medium',
    symptom: trouble.symptom,
    problem: compact([
      several && `${describeContainer(container)}: `,
      trouble.problem,
      trigger && `, after "${clip(headline(trigger), 80)}"`,
      alone && ` (only pod ${query.pod})`,
    ]).join(''),
    explanation: compact([
      `Pod ${query.pod} is ready, so only the log of ${describeContainer(container)} shows this.`,
      ...trouble.sentences,
      trigger && `Just before it began, line ${trigger.line} says "${headline(trigger)}".`,
      old && `That was ${duration(world.now - until)} ago.`,
      compared(failing, spared, older),
      inPreviousRun(replica, trouble, world),
      trouble.fromStart && lostStart(replica),
    ]).join(' '),
    clues,
    evidence: citeLog(query, shown, log.digest.cut),
    remedy: {
      summary: trigger
        ? `Check what line ${trigger.line} reports, and undo it if it is the cause. ${trouble.fix}`
        : trouble.fix,
      commands: [logsCommand(query)],
    },
    since: earliest(group.map((each) => each.trouble.since)) ?? timeOf(container.status.state?.running?.startedAt),
    touches: touchesOf(container.name, clues, older || (!trigger && !alone && trouble.cause !== 'error-burst')),
  });
}

function isOlder({ container: { pod } }: Replica, failing: readonly Replica[]): boolean {
  const created = timeOf(pod.metadata?.creationTimestamp) ?? Infinity;
  return failing.every(
    ({ container }) =>
      revisionOf(container.pod) !== revisionOf(pod) &&
      created < (timeOf(container.pod.metadata?.creationTimestamp) ?? 0),
  );
}

function compared(failing: readonly Replica[], spared: readonly Replica[], older: boolean): string | undefined {
  const names = (replicas: readonly Replica[]): string =>
    listOf(replicas.map(({ container }) => nameOf(container.pod)));
  if (spared.length === 0)
    return failing.length > 1 ? `It shows in ${count(failing.length, 'pod')} that were read.` : undefined;
  if (older) return `The older revision (${names(spared)}) does not show it.`;
  return `It shows in ${names(failing)}, but not in ${names(spared)}.`;
}

function inPreviousRun({ container }: Replica, { isIn }: Trouble, world: World): string | undefined {
  const digest = isIn && container.restarts > 0 && world.optional(() => world.peek(logQuery(container, true)).value);
  if (!digest || digest.lines === 0) return undefined;
  return isIn({ digest })
    ? 'Its previous run logged the same, so a restart did not help.'
    : 'Its previous run did not log this.';
}

/** When the log itself offers a reason, or other replicas are well, only a change that the errors name is blamed. */
function touchesOf(container: string, clues: readonly string[], anyChange: boolean): Touches {
  const fields = /\.(image|command|args|env|envFrom|volumeMounts|securityContext)\b|\.volumes\b|serviceAccountName/;
  const touches = namedIn(clues.join('\n'), touchingContainer(container, [fields, 1]));
  return (field) => (anyChange || touches(field) > 1 ? touches(field) : 0);
}
