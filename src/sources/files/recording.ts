import { randomUUID } from 'node:crypto';
import { open, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { LookoutError, messageOf } from '../../domain/errors.ts';
import type { Kind } from '../../domain/kinds.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { ClusterSource, SignalSource } from '../../domain/ports.ts';
import {
  type GetQuery,
  isListedBy,
  isSignal,
  type ListQuery,
  type Query,
  queryKey,
  widerLists,
} from '../../domain/queries.ts';
import { absent, mapRead, present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import type { RecordedRead, Recording } from '../../domain/recording.ts';
import { formatSelector } from '../../domain/selectors.ts';
import { signalSources } from '../../domain/signals.ts';
import { compareText } from '../../domain/text.ts';
import { Catalog } from './catalog.ts';
import { typeKey } from './shapes.ts';
import { describeScope, logLeftOut, type StoredLog, storedSource } from './stored.ts';

type RecordedList = { query: ListQuery; read: Read<KubeObject[]> };

/** Replaces the file in one step, so that a failure leaves an earlier recording whole. */
export async function writeRecording(path: string, recording: Recording): Promise<void> {
  const text = serialize(recording);
  const content = /\.gz$/i.test(path) ? await promisify(gzip)(text) : text;
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  if (path === '-' || existing?.isFile() === false) throw unwritable(path, 'it is not a regular file');
  const draft = join(dirname(target), `.lookout-${randomUUID()}.tmp`);
  try {
    const file = await open(draft, 'wx', 0o600);
    try {
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw unwritable(path, writeFailures[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error));
  }
}

const writeFailures: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder does not exist',
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

function unwritable(path: string, why: string): LookoutError {
  return new LookoutError('input', {
    message: `Cannot write the recording ${JSON.stringify(path)}: ${why}.`,
    hint: 'Give --record a file in a folder that you can write to.',
  });
}

/** One read a line, in an order that does not depend on which answer came first, so that two recordings diff well. */
function serialize({ format, version, at, cluster, request, skipped, reads }: Recording): string {
  const lines = reads
    .map((entry) => ({ key: queryKey(entry.query), line: JSON.stringify({ query: entry.query, read: entry.read }) }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ line }) => line);
  const head = JSON.stringify({ format, version, at, cluster, request, skipped }).slice(0, -1);
  return `${head},"reads":[\n${lines.join(',\n')}\n]}\n`;
}

/** Answers each query as it was recorded, or else from a recorded read that holds the answer. */
export function replay(recording: Recording): ClusterSource {
  const exact = new Map(recording.reads.map(({ query, read }) => [queryKey(query), read]));
  const seen = new Catalog();
  const lists = new Map<string, RecordedList[]>();
  for (const entry of recording.reads) {
    if (isList(entry) && entry.read.state !== 'unknown') {
      const siblings = lists.get(scopeKey(entry.query)) ?? [];
      siblings.push(entry);
      lists.set(scopeKey(entry.query), siblings);
      for (const object of entry.read.value ?? []) seen.add(object);
    }
    if (entry.query.type === 'get' && entry.read.value) seen.add(entry.read.value as KubeObject);
  }

  function recorded<T>(query: Query): T | undefined {
    return exact.get(queryKey(query)) as T | undefined;
  }

  function widerRead(query: ListQuery): Read<KubeObject[]> | undefined {
    const candidates = widerLists(query).flatMap((wider) => lists.get(scopeKey(wider)) ?? []);
    return candidates.find((candidate) => filtersNoMore(candidate.query, query))?.read;
  }

  /** As for any file, a list of all namespaces is what it holds. */
  function everyNamespace(query: ListQuery): Read<KubeObject[]> | undefined {
    const whole = [...lists.values()]
      .flat()
      .filter((each) => typeKey(each.query) === typeKey(query) && !each.query.labels && !each.query.fields);
    return whole.length ? present(whole.flatMap(({ read }) => read.value ?? [])) : undefined;
  }

  function get(query: GetQuery): Read<KubeObject> {
    const object = seen.find(query);
    if (object) return present(object);
    const byName: ListQuery = { ...query, type: 'list', fields: { 'metadata.name': query.name } };
    return widerRead(byName) ? absent : leftOut(query);
  }

  function list(query: ListQuery): Read<KubeObject[]> {
    const wider = widerRead(query) ?? (query.namespace === '' ? everyNamespace(query) : undefined);
    return wider ? mapRead(wider, (items) => items.filter((item) => isListedBy(query, item))) : leftOut(query);
  }

  const source = storedSource({
    name: recording.cluster,
    now: Date.parse(recording.at),
    get: (query) => recorded<Read<KubeObject>>(query) ?? get(query),
    list: (query) => recorded<Read<KubeObject[]>>(query) ?? list(query),
    logs: (query) => recorded<StoredLog>(query) ?? logLeftOut('recording', query),
    kinds: () => recorded<Read<Kind[]>>({ type: 'kinds' }) ?? present(seen.kinds()),
  });
  const consulted = recording.reads.flatMap(({ query, read }) =>
    isSignal(query) && !(read.state === 'unknown' && read.obstacle === 'not-configured')
      ? [signalSources[query.type]]
      : [],
  );
  const signals: SignalSource = (query) => {
    const service = signalSources[query.type];
    if (!consulted.includes(service)) return undefined;
    return Promise.resolve(
      recorded<Read<unknown>>(query) ?? unknown('left-out', `The recording does not hold every answer of ${service}.`),
    );
  };
  const repositories = recording.reads.flatMap(({ query }) => ('repository' in query ? [query.repository] : []));
  return {
    ...source,
    signals,
    services: [...new Set(consulted)],
    repositories: [...new Set(repositories)],
    skipped: recording.skipped,
  };
}

function isList(entry: RecordedRead): entry is RecordedList {
  return entry.query.type === 'list';
}

function scopeKey(query: ListQuery): string {
  return `${typeKey(query)} ${query.namespace}`;
}

/** Whether each filter of `wide` is also one of `narrow`. */
function filtersNoMore(wide: ListQuery, narrow: ListQuery): boolean {
  const labels = formatSelector(wide.labels ?? {});
  if (labels !== '' && labels !== formatSelector(narrow.labels ?? {})) return false;
  return Object.entries(wide.fields ?? {}).every(([path, value]) => narrow.fields?.[path] === value);
}

function leftOut(query: GetQuery | ListQuery): Unknown {
  return unknown('left-out', `The recording does not hold all ${describeScope(query)}.`);
}
