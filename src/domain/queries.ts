import type { Kind } from './kinds.ts';
import type { LogDigest, LogMatches } from './logs.ts';
import type { KubeObject, LabelSelector } from './objects.ts';
import { formatSelector, selects } from './selectors.ts';
import { type SignalAnswers, type SignalQuery, signalSources } from './signals.ts';

export interface GetQuery {
  type: 'get';
  group: string;
  kind: string;
  /** Empty for a cluster-scoped kind. */
  namespace: string;
  name: string;
}

export interface ListQuery {
  type: 'list';
  group: string;
  kind: string;
  /** Empty for all namespaces, or for a cluster-scoped kind. */
  namespace: string;
  labels?: LabelSelector;
  /** Field selector equalities, such as `involvedObject.name` or `spec.nodeName`. */
  fields?: Record<string, string>;
}

export interface LogsQuery {
  type: 'logs';
  namespace: string;
  pod: string;
  container: string;
  previous: boolean;
}

/** The lines of a log that hold `text`, in any letter case, once they are redacted. It is recorded as the whole log. */
export interface LogSearchQuery extends Omit<LogsQuery, 'type'> {
  type: 'log-search';
  text: string;
}

/** API discovery: every kind that the cluster serves and that can be listed. */
export interface KindsQuery {
  type: 'kinds';
}

/** The API server's own version, as `v1.34.1-eks-5d2`. */
interface VersionQuery {
  type: 'version';
}

export type Query = GetQuery | ListQuery | LogsQuery | LogSearchQuery | KindsQuery | VersionQuery | SignalQuery;

/** What each type of query yields once it has passed the gate. */
export interface Answers extends SignalAnswers {
  get: KubeObject;
  list: KubeObject[];
  logs: LogDigest;
  'log-search': LogMatches;
  kinds: Kind[];
  version: string;
}

export type Answer<Q extends Query> = Answers[Q['type']];

export function isSignal(query: Query): query is SignalQuery {
  return query.type in signalSources;
}

export function formatFields(fields: Record<string, string> = {}): string {
  const pairs = Object.entries(fields).map(([path, value]) => `${path}=${value.replace(/[\\,=]/g, '\\$&')}`);
  return pairs.sort().join(',');
}

/** Equal for queries that ask the same thing. */
export function queryKey(query: Query): string {
  switch (query.type) {
    case 'get':
      return `get ${query.group}/${query.kind} ${query.namespace}/${query.name}`;
    case 'list':
      return `list ${query.group}/${query.kind} ${query.namespace} ${formatSelector(query.labels ?? {})} ${formatFields(query.fields)}`;
    case 'logs':
      return `logs ${query.namespace}/${query.pod}/${query.container} ${query.previous}`;
    case 'kinds':
      return 'kinds';
    default:
      return JSON.stringify(query, ['type', ...Object.keys(query).sort(), 'seconds', 'step']);
  }
}

/** The unfiltered lists whose result holds the answer to this query: its namespace's, then the whole cluster's. */
export function widerLists({ group, kind, namespace }: GetQuery | ListQuery): ListQuery[] {
  return [...new Set([namespace, ''])].map((scope) => ({ type: 'list', group, kind, namespace: scope }));
}

export function fieldAt(object: unknown, path: string): unknown {
  return path.split('.').reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], object);
}

/** Whether the API server would return this object, already known to be of the right kind, for the query. */
export function isListedBy(query: ListQuery, object: KubeObject): boolean {
  if (query.namespace && object.metadata?.namespace !== query.namespace) return false;
  if (query.labels && !selects(query.labels, object.metadata?.labels)) return false;
  for (const path in query.fields) if (String(fieldAt(object, path) ?? '') !== query.fields[path]) return false;
  return true;
}
