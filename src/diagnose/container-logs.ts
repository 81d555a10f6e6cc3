import type { LogDigest, LogEntry } from '../domain/logs.ts';
import { nameOf, namespaceOf } from '../domain/objects.ts';
import type { LogsQuery } from '../domain/queries.ts';
import { unknown } from '../domain/reads.ts';
import type { SignalQuery } from '../domain/signals.ts';
import type { Citation } from '../evidence/book.ts';
import { citeLog } from './cite.ts';
import type { PodContainer } from './graph/containers.ts';
import { tellingEntries } from './logs/telling.ts';
import { HOUR, timeOf } from './time.ts';
import type { World } from './world.ts';

type ArchiveQuery = Extract<SignalQuery, { type: 'archived-logs' }>;

const MAX_ARCHIVE_HOURS = 7 * 24;

export interface ContainerLog {
  query: LogsQuery;
  /** Undefined when the log could not be read. */
  digest?: LogDigest;
  /** The entries that say what went wrong, the most telling first. */
  telling: LogEntry[];
  /** The telling entries, or else the last ones. */
  evidence: Citation[];
}

export function logQuery({ pod, name }: Pick<PodContainer, 'pod' | 'name'>, previous: boolean): LogsQuery {
  return { type: 'logs', namespace: namespaceOf(pod), pod: nameOf(pod), container: name, previous };
}

function interpret(query: LogsQuery, digest: LogDigest | undefined): ContainerLog {
  const telling = digest ? tellingEntries(digest) : [];
  const shown = telling.length ? telling : (digest?.tail.slice(-5) ?? []);
  return { query, digest, telling, evidence: citeLog(query, shown, digest?.cut) };
}

export function currentLog(world: World, container: Pick<PodContainer, 'pod' | 'name'>): ContainerLog {
  const query = logQuery(container, false);
  return interpret(query, world.read(query).value);
}

/** What Loki kept of a log that the cluster no longer has, back to `since`. Undefined if it kept nothing. */
export function archivedLog(
  world: World,
  of: Pick<ArchiveQuery, 'namespace' | 'pod' | 'prefix' | 'container'>,
  since: number | undefined,
): Omit<ContainerLog, 'query'> | undefined {
  const hours = Math.ceil((world.now - (since ?? world.now - 23 * HOUR)) / HOUR) + 1;
  const query: ArchiveQuery = { type: 'archived-logs', ...of, seconds: Math.min(hours, MAX_ARCHIVE_HOURS) * 3600 };
  // Having no Loki is no gap; having one that fails is.
  const read = world.optional(() => world.peek(query));
  if (read.state === 'unknown' && !['not-configured', 'left-out'].includes(read.obstacle)) {
    world.optional(() => world.read(query));
  }
  if (!read.value?.lines) return undefined;
  const { namespace, pod, prefix, container } = of;
  const log = interpret({ type: 'logs', namespace, pod, container: container ?? '', previous: false }, read.value);
  const labels = [
    `namespace=${JSON.stringify(namespace)}`,
    prefix ? `pod=~${JSON.stringify(`${pod}.*`)}` : `pod=${JSON.stringify(pod)}`,
    ...(container ? [`container=${JSON.stringify(container)}`] : []),
  ];
  const evidence = log.evidence.map((cited) => ({ ...cited, source: 'loki', query: `{${labels.join(', ')}}` }));
  return { digest: log.digest, telling: log.telling, evidence };
}

/**
 * The log of the run that ended. Between two runs it is the current log, once the next has started the previous one,
 * and the container may cross that line while it is being read. So both are read, and either will do.
 */
export function finalLog(world: World, container: PodContainer): ContainerLog {
  const running = container.status.state?.running !== undefined;
  const order = container.restarts === 0 && !running ? [false] : [running, !running];
  const reads = order.map((previous) => {
    const query = logQuery(container, previous);
    return { query, read: world.peek(query) };
  });
  const logs = reads.filter(({ read }) => read.value).map(({ query, read }) => interpret(query, read.value));
  const log = logs.find(({ telling }) => telling.length) ?? logs.find(({ digest }) => digest?.lines) ?? logs[0];
  if (log) return log;
  const query = logQuery(container, running);
  const awaited = reads.some((each) => world.isPending(each.query));
  const { namespace, pod } = query;
  const since = timeOf(container.pod.metadata?.creationTimestamp);
  const archived = !awaited && archivedLog(world, { namespace, pod, container: container.name }, since);
  if (archived) return { query, ...archived };
  if (world.read(query).state === 'absent') {
    world.doubt(
      unknown('unavailable', `The log of container ${container.name} in pod ${query.namespace}/${query.pod} is gone.`),
    );
  }
  return interpret(query, undefined);
}
