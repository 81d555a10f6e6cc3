import type { LogDigest } from '../../../domain/logs.ts';
import { nameOf, type Pod, qualifiedName } from '../../../domain/objects.ts';
import type { LogsQuery } from '../../../domain/queries.ts';
import { unknown } from '../../../domain/reads.ts';
import { duration } from '../../../domain/text.ts';
import { groupBy } from '../../collections.ts';
import { logQuery } from '../../container-logs.ts';
import { containersOf, type PodContainer } from '../../graph/containers.ts';
import { controllerOf } from '../../graph/owners.ts';
import { isActive, isReady, type Workload } from '../../graph/workloads.ts';
import { type Reading, readLog } from '../../logs/streaks.ts';
import { MINUTE, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** The log of one container of one ready pod. */
export interface Replica {
  container: PodContainer;
  query: LogsQuery;
  log: Reading;
}

const MAX_PODS = 5;
/** Analyzers run once a round, and a digest never changes. */
const readings = new WeakMap<LogDigest, Reading>();

export function revisionOf(pod: Pod): string {
  return pod.metadata?.labels?.['controller-revision-hash'] ?? controllerOf(pod)?.name ?? '';
}

/** A few ready pods, spread over revisions first and nodes second. */
function sampleOf({ pods }: Workload): Pod[] {
  const inTurn = (items: Pod[], keyOf: (pod: Pod) => string): Pod[] =>
    [...groupBy(items, keyOf).values()]
      .flatMap((group) => group.slice(0, MAX_PODS).map((pod, turn) => ({ pod, turn })))
      .sort((a, b) => a.turn - b.turn)
      .map(({ pod }) => pod);
  const ready = pods.filter((pod) => isReady(pod) && isActive(pod));
  const kinds = inTurn(ready, (pod) => `${revisionOf(pod)} ${pod.spec?.nodeName}`);
  return inTurn(kinds, revisionOf).slice(0, MAX_PODS);
}

/** The sampled logs that hold anything, one list for each container that is not `settled`. */
export function replicasOf(world: World, workload: Workload, settled: (container: string) => boolean): Replica[][] {
  const containers = sampleOf(workload)
    // A search too wide to read every workload does not compare replicas either.
    .slice(0, world.skimmed.size > 0 ? 1 : MAX_PODS)
    .flatMap(containersOf)
    .filter(({ role, name, status }) => role !== 'init' && status.state?.running && !settled(name));
  const logs = containers.map((container) => {
    const query = logQuery(container, false);
    return { container, query, digest: world.read(query).value };
  });
  if (world.skimmed.size === 0 && logs.length > 0 && logs.every(({ digest }) => digest?.lines === 0)) {
    const reason = `The log of ${qualifiedName(workload.ref)} is empty: it writes none, or it was just rotated away.`;
    world.optional(() => world.doubt(unknown('unavailable', reason)));
  }
  const replicas = logs.flatMap(({ container, query, digest }) => {
    if (!digest?.lines) return [];
    const log = readings.get(digest) ?? readLog(digest);
    readings.set(digest, log);
    return [{ container, query, log }];
  });
  const short = replicas.find((replica) => lostStart(replica) && world.now - (beginning(replica) ?? 0) < 10 * MINUTE);
  if (short && world.skimmed.size === 0)
    world.optional(() => world.doubt(unknown('unavailable', lostStart(short) ?? '')));
  return [...groupBy(replicas, ({ container }) => container.name).values()];
}

function beginning({ log }: Replica): number | undefined {
  return timeOf(log.timeline.spans[0]?.at);
}

/** A sentence, if the log begins long after its container did. */
export function lostStart(replica: Replica): string | undefined {
  const { pod, name, status } = replica.container;
  const missing = (beginning(replica) ?? 0) - (timeOf(status.state?.running?.startedAt) ?? Infinity);
  if (missing < 15 * MINUTE) return undefined;
  return `The log of container ${name} in pod ${nameOf(pod)} begins ${duration(missing)} after its start: earlier lines, if any, were rotated away.`;
}
