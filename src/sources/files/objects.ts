import { findBuiltIn } from '../../domain/kinds.ts';
import type { LogLine } from '../../domain/logs.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import { type GetQuery, isListedBy, type ListQuery, type LogsQuery, queryKey } from '../../domain/queries.ts';
import { absent, present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import { Catalog, pluralOf } from './catalog.ts';
import { newestTime } from './newest-time.ts';
import { asServed } from './shapes.ts';
import { describeScope, logLeftOut, type StoredLog, storedSource } from './stored.ts';

/** What some files hold, and how much their silence proves. */
export interface Snapshot {
  catalog: Catalog;
  /** By `queryKey`. A log is split into lines only when it is asked for. */
  logs: Map<string, () => StoredLog>;
  /** Whether the objects of this kind and namespace are plausibly all that there were. */
  isWhole(scope: GetQuery | ListQuery): boolean;
}

interface Options {
  name?: string;
  /** Whatever is not given is absent, instead of left out. */
  complete?: boolean;
  now?: number;
}

/** A cluster made of these objects and logs. */
export function sourceOf(
  objects: KubeObject[],
  options: Options & { logs?: { query: LogsQuery; lines: LogLine[] }[] } = {},
): ClusterSource {
  const catalog = new Catalog();
  for (const object of objects) catalog.add(asServed(object));
  const given = options.logs ?? [];
  const logs = new Map(given.map(({ query, lines }) => [queryKey(query), () => present({ lines })]));
  const newest = given
    .flatMap(({ lines }) => lines)
    .reduce((time, line) => Math.max(time, Date.parse(line.at ?? '') || 0), newestTime(catalog));
  return snapshotSource(
    { catalog, logs, isWhole: () => objects.length > 1 },
    { ...options, now: options.now ?? newest },
  );
}

export function snapshotSource(snapshot: Snapshot, options: Options & { now: number }): ClusterSource {
  const { catalog, logs, isWhole } = snapshot;
  const { name = 'file', complete = false, now } = options;

  function leftOut(query: GetQuery | ListQuery): Unknown {
    if (catalog.includes(query)) return unknown('left-out', `The file holds only some of the ${describeScope(query)}.`);
    const elsewhere = catalog.includes({ ...query, namespace: '' });
    return unknown('left-out', `The file holds no ${elsewhere ? describeScope(query) : pluralOf(query.kind)}.`);
  }

  function get(query: GetQuery): Read<KubeObject> {
    const object = catalog.find(query);
    if (object) return present(object);
    return complete || (catalog.includes(query) && isWhole(query)) ? absent : leftOut(query);
  }

  function list(query: ListQuery): Read<KubeObject[]> {
    const items = catalog.within(query).filter((object) => isListedBy(query, object));
    if (items.length > 0) return present(items);
    if (complete) return findBuiltIn(query) || catalog.includes({ ...query, namespace: '' }) ? present([]) : absent;
    return catalog.includes(query) && isWhole(query) ? present([]) : leftOut(query);
  }

  function log(query: LogsQuery): StoredLog {
    const held = logs.get(queryKey(query));
    if (held) return held();
    if (complete) return absent;
    return logs.size > 0 ? logLeftOut('file', query) : unknown('left-out', 'The file holds no logs.');
  }

  return storedSource({ name, now, get, list, logs: log, kinds: () => present(catalog.kinds()) });
}
