import type { LogDigest, LogEntry } from '../domain/logs.ts';
import { nameOf, namespaceOf } from '../domain/objects.ts';
import type { LogsQuery } from '../domain/queries.ts';
import { unknown } from '../domain/reads.ts';
import type { Citation } from '../evidence/book.ts';
import { citeLog } from './cite.ts';
import type { PodContainer } from './graph/containers.ts';
import { tellingEntries } from './logs/telling.ts';
import type { World } from './world.ts';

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
  if (world.read(query).state === 'absent') {
    world.doubt(
      unknown('unavailable', `The log of container ${container.name} in pod ${query.namespace}/${query.pod} is gone.`),
    );
  }
  return interpret(query, undefined);
}
