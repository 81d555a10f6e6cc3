import type { Kind } from '../../domain/kinds.ts';
import type { LogLine } from '../../domain/logs.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { GetQuery, ListQuery, LogsQuery } from '../../domain/queries.ts';
import { mapRead, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import { pluralOf } from './catalog.ts';
import { isSecret } from './shapes.ts';

export type StoredLog = Read<{ lines: LogLine[]; cut?: string }>;

interface Store {
  name: string;
  now: number;
  get(query: GetQuery): Read<KubeObject>;
  list(query: ListQuery): Read<KubeObject[]>;
  logs(query: LogsQuery): StoredLog;
  kinds(): Read<Kind[]>;
}

const noSecrets = unknown('left-out', 'Lookout never reads Secrets.');

/** Serves what is already in memory, so it makes no call and has no outage. */
export function storedSource(store: Store): ClusterSource {
  return {
    name: store.name,
    defaultNamespace: undefined,
    live: false,
    now: () => store.now,
    get: async (query) => (isSecret(query) ? noSecrets : store.get(query)),
    list: async (query, keep) =>
      isSecret(query) ? noSecrets : mapRead(store.list(query), (items) => items.map((item) => keep(item))),
    logs: async (query, onLine) =>
      mapRead(store.logs(query), ({ lines, cut }) => {
        for (const line of lines) onLine(line);
        return cut ? { cut } : {};
      }),
    kinds: async () => store.kinds(),
    outage: () => undefined,
    close: () => undefined,
  };
}

/** `Pods in namespace shop`, or `Nodes` */
export function describeScope({ kind, namespace }: Pick<ListQuery, 'kind' | 'namespace'>): string {
  return namespace ? `${pluralOf(kind)} in namespace ${namespace}` : pluralOf(kind);
}

export function logLeftOut(holder: 'file' | 'recording', { namespace, pod, container, previous }: LogsQuery): Unknown {
  const log = previous ? 'previous log' : 'log';
  return unknown('left-out', `The ${holder} holds no ${log} of container ${container} in Pod ${namespace}/${pod}.`);
}
