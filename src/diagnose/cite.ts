import { inline } from '../domain/field-paths.ts';
import type { LogEntry } from '../domain/logs.ts';
import { type KubeEvent, type KubeObject, refOf } from '../domain/objects.ts';
import type { LogsQuery } from '../domain/queries.ts';
import type { Citation } from '../evidence/book.ts';
import { compact } from './collections.ts';
import type { Condition } from './conditions.ts';
import { lastSeen, timesSeen } from './events.ts';
import { kubectl, kubectlOn } from './kubectl.ts';
import { stamp } from './time.ts';

export { inline };

/** Fields of an object, as `label: value` lines. Undefined values are left out. */
export function citeObject(object: KubeObject, fields: Record<string, unknown>, at?: string): Citation {
  const lines = Object.entries(fields).map(([label, value]) => value !== undefined && `${label}: ${inline(value)}`);
  return {
    source: 'kubernetes',
    query: kubectlOn(refOf(object), 'get', '-o', 'yaml'),
    at,
    excerpt: compact(lines).join('\n'),
  };
}

export function citeCondition(
  object: KubeObject,
  { type, status, reason, message, lastTransitionTime }: Condition,
): Citation {
  return citeObject(object, { [`${type}=${status}`]: compact([reason, message]).join(': ') }, lastTransitionTime);
}

/** What a `kubectl` command with these arguments shows. */
export function citeCommand(namespace: string, args: string[], excerpt: string): Citation {
  return { source: 'kubernetes', query: kubectl(namespace, ...args), excerpt };
}

/** Events of one object, as one citation; none when there are no events. */
export function citeEvents(...given: (KubeEvent | undefined)[]): Citation[] {
  const events = compact<KubeEvent>(given);
  const [first] = events;
  if (!first) return [];
  const lines = events.map((event) => {
    const times = timesSeen(event) > 1 ? ` (x${timesSeen(event)})` : '';
    return `${event.reason}${times}: ${event.message?.trim() ?? ''}`;
  });
  const args = ['get', 'events', '--field-selector', `involvedObject.name=${first.involvedObject?.name ?? ''}`];
  const at = lastSeen(first) ? stamp(lastSeen(first)) : undefined;
  return [{ ...citeCommand(first.metadata?.namespace ?? '', args, lines.join('\n')), at }];
}

export function logsCommand({ namespace, pod, container, previous }: LogsQuery): string {
  return kubectl(namespace, 'logs', pod, '-c', container, ...(previous ? ['--previous'] : []));
}

/** Entries of one log in the order they were written; none when there are no entries. */
export function citeLog(query: LogsQuery, entries: readonly LogEntry[], cut?: string): Citation[] {
  if (entries.length === 0) return [];
  const ordered = entries.toSorted((a, b) => a.line - b.line);
  const excerpt = compact([...ordered.map(({ text }) => text), cut && `[${cut}]`]).join('\n');
  return [{ source: 'kubernetes', query: logsCommand(query), at: entries[0]?.at, excerpt }];
}
