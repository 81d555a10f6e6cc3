import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../domain/errors.ts';
import type { Kind } from '../../domain/kinds.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { Observer, ReadContext } from '../../domain/ports.ts';
import { present, type Read } from '../../domain/reads.ts';
import type { Client } from './client.ts';
import { Failure, quotable } from './failures.ts';
import { LineSplitter } from './lines.ts';
import { listObjects, permissionFor, typed } from './objects.ts';
import { resourcePath, withQuery } from './paths.ts';
import { failed, notRead } from './replies.ts';

interface WatchEvent {
  type?: string;
  object?: KubeObject & { code?: number; message?: string };
}

/** How far a watch has come. Without a version, the kind must be listed. */
interface Place {
  version?: string;
}

const watchSeconds = 300;
/** The server ends each watch, so a longer silence is a dead connection. */
export const watchTimeoutMs = (watchSeconds + 30) * 1000;
const firstPauseMs = 250;
const longestPauseMs = 60_000;
const forbiddenPauseMs = 300_000;
const limits = { lineBytes: 8 * 2 ** 20, headBytes: Number.POSITIVE_INFINITY, tailBytes: 0 };

/** Lists, then watches from there until the signal aborts. It lists again only when its place has expired (410). */
export async function watchKind(client: Client, kind: Kind, observer: Observer, context: ReadContext): Promise<void> {
  const { signal } = context;
  const place: Place = {};
  let pauseMs = firstPauseMs;
  while (!signal.aborted) {
    const startedAt = performance.now();
    const read = await listAndFollow(client, kind, place, observer, context).catch((error: unknown) =>
      failed(permissionFor({ type: 'watch', namespace: '' }, kind), quotable(messageOf(error))),
    );
    if (signal.aborted) return;
    if (read.state === 'unknown') observer.blind(read.reason, read.obstacle === 'forbidden');
    if (read.state === 'absent') observer.blind(`The cluster does not serve ${kind.plural}.`);
    // Only a watch that lasted shows that all is well: one that ends at once must not be repeated at once.
    pauseMs = performance.now() - startedAt > 10_000 ? firstPauseMs : Math.min(pauseMs * 2, longestPauseMs);
    const refused = read.state === 'absent' || (read.state === 'unknown' && read.obstacle === 'forbidden');
    const wait = (refused ? forbiddenPauseMs : pauseMs) * (0.5 + Math.random() / 2);
    await sleep(wait, undefined, { signal }).catch(() => {});
  }
}

async function listAndFollow(
  client: Client,
  kind: Kind,
  place: Place,
  observer: Observer,
  context: ReadContext,
): Promise<Read<unknown>> {
  if (place.version === undefined) {
    let version = '';
    const query = { type: 'list', group: kind.group, kind: kind.kind, namespace: '' } as const;
    observer.listing();
    const list = await listObjects(
      client,
      kind,
      query,
      (item) => observer.seen(item),
      context,
      (listed) => {
        version = listed;
      },
    );
    if (list.state !== 'present') return list;
    observer.listed();
    place.version = version;
  }
  return follow(client, kind, place, observer, context);
}

async function follow(
  client: Client,
  kind: Kind,
  place: Place,
  observer: Observer,
  context: ReadContext,
): Promise<Read<unknown>> {
  const permission = permissionFor({ type: 'watch', namespace: '' }, kind);
  const path = withQuery(resourcePath(kind, ''), {
    watch: 'true',
    allowWatchBookmarks: 'true',
    resourceVersion: place.version ?? '',
    timeoutSeconds: String(watchSeconds),
  });
  let outcome: Read<unknown> = present(true);
  const splitter = new LineSplitter((line) => {
    if (line.trim() === '' || place.version === undefined) return;
    const { type, object } = parseEvent(line);
    if (type === 'ERROR' || !object?.metadata) {
      if (object?.code !== 410) outcome = failed(permission, quotable(object?.message ?? 'an event could not be read'));
      place.version = undefined;
      return;
    }
    if (type === 'DELETED') observer.deleted(typed(object, kind));
    else if (type !== 'BOOKMARK') observer.seen(typed(object, kind));
    place.version = object.metadata.resourceVersion ?? place.version;
  }, limits);
  function stream(chunk: Buffer): void {
    splitter.write(chunk);
    if (place.version === undefined) throw new Failure('answer', 'the watch lost its place');
  }
  const reply = await client.get({ path, stream }, context);
  if (!(reply instanceof Failure) && reply.status === 410) place.version = undefined;
  if (place.version === undefined || (!(reply instanceof Failure) && reply.status === 200)) return outcome;
  return notRead(reply, permission);
}

function parseEvent(line: string): WatchEvent {
  try {
    return (JSON.parse(line) as WatchEvent | null) ?? {};
  } catch {
    return {};
  }
}
