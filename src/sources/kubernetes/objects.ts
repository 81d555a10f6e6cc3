import { setImmediate as nextTurn } from 'node:timers/promises';
import { apiVersionOf, builtIn, type Kind } from '../../domain/kinds.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { ReadContext } from '../../domain/ports.ts';
import { formatFields, type GetQuery, type ListQuery } from '../../domain/queries.ts';
import { absent, present, type Read } from '../../domain/reads.ts';
import { formatSelector, selects } from '../../domain/selectors.ts';
import type { Client, Reply } from './client.ts';
import { Failure } from './failures.ts';
import { fieldsOf, itemsOf, textOf } from './kubeconfig.ts';
import { isName, isPlainSelector, resourcePath, withQuery } from './paths.ts';
import { lightened } from './pod-pages.ts';
import { failed, notKubernetes, type Permission, readJson } from './replies.ts';

const pageSize = 1000;
const maxStarts = 3;
/** Built-in lists put their token before their items, so the next page can be asked for before this one is parsed. */
const leadingToken = /^\{"kind":"\w+","apiVersion":"[\w./-]+","metadata":\{[^{}]*?"continue":"([\w+/=-]+)"/;

export function permissionFor(
  { type, namespace }: { type: Permission['verb']; namespace: string },
  kind: Kind,
): Permission {
  const resource = kind.group ? `${kind.plural}.${kind.group}` : kind.plural;
  return { verb: type, resource, namespace: kind.namespaced ? namespace : '' };
}

export function typed(object: KubeObject, kind: Kind): KubeObject {
  object.apiVersion ||= apiVersionOf(kind);
  object.kind ||= kind.kind;
  return object;
}

export async function getObject(
  client: Client,
  kind: Kind,
  query: GetQuery,
  context: ReadContext,
): Promise<Read<KubeObject>> {
  const permission = permissionFor(query, kind);
  if (kind.namespaced && query.namespace === '') return failed(permission, 'no namespace was given');
  if (!isName(query.name) || (kind.namespaced && !isName(query.namespace))) return absent;
  const read = readJson(
    await client.get({ path: resourcePath(kind, query.namespace, query.name) }, context),
    permission,
  );
  if (read.state !== 'present') return read;
  return fieldsOf(read.value.metadata).name ? present(typed(read.value, kind)) : notKubernetes(permission);
}

export async function listObjects<T>(
  client: Client,
  kind: Kind,
  query: ListQuery,
  keep: (item: KubeObject) => T,
  context: ReadContext,
  onVersion?: (resourceVersion: string) => void,
): Promise<Read<T[]>> {
  const permission = permissionFor(query, kind);
  if (permission.namespace && !isName(permission.namespace)) return present([]);
  const { labels = {} } = query;
  const plain = isPlainSelector(labels);
  const path = resourcePath(kind, query.namespace);
  const parameters = {
    labelSelector: plain ? formatSelector(labels) : '',
    fieldSelector: formatFields(query.fields),
    limit: String(pageSize),
  };
  function fetchPage(token: string): Promise<Reply | Failure> {
    return client.get({ path: withQuery(path, { ...parameters, continue: token }) }, context);
  }
  for (let start = 0; start < maxStarts; start++) {
    const kept: T[] = [];
    const end = await readPages(fetchPage, permission, onVersion, (item) => {
      if (plain || selects(labels, item.metadata?.labels)) kept.push(keep(typed(item, kind)));
    });
    if (end === 'complete') return present(kept);
    // Every cluster serves pods, so a 404 for them comes from a wrong address.
    if (end !== 'expired') return end.state === 'absent' && kind === builtIn.Pod ? notKubernetes(permission) : end;
  }
  return failed(permission, `the list expired ${maxStarts} times before its last page (410)`);
}

async function readPages(
  fetchPage: (token: string) => Promise<Reply | Failure>,
  permission: Permission,
  onVersion: ((resourceVersion: string) => void) | undefined,
  onItem: (item: KubeObject) => void,
): Promise<'complete' | 'expired' | Read<never>> {
  const tokens = new Set<string>();
  async function askAhead(token: string | undefined): Promise<{ page: Promise<Reply | Failure> } | undefined> {
    if (!token || tokens.has(token)) return undefined;
    tokens.add(token);
    const page = fetchPage(token);
    // One turn of the event loop sends the request, so the server works while this page is processed.
    await nextTurn();
    return { page };
  }
  for (let reply = await fetchPage(''), first = true; ; first = false) {
    if (!(reply instanceof Failure) && reply.status === 410) return 'expired';
    const hasPage = !(reply instanceof Failure) && reply.status === 200;
    const early = hasPage ? await askAhead(leadingToken.exec((reply as Reply).body)?.[1]) : undefined;
    const read = readJson(reply instanceof Failure ? reply : { ...reply, body: lightened(reply.body) }, permission);
    if (read.state === 'absent' && !first) return failed(permission, 'a later page was not found');
    if (read.state !== 'present') return read;
    const { items, metadata } = read.value;
    if (items !== null && !Array.isArray(items)) return notKubernetes(permission);
    onVersion?.(textOf(fieldsOf(metadata).resourceVersion) ?? '');
    const token = textOf(fieldsOf(metadata).continue);
    const next = early ?? (await askAhead(token));
    if (token && !next) return failed(permission, 'the server repeats a page');
    for (const item of itemsOf(items)) if (item && typeof item === 'object') onItem(item);
    if (!next) return 'complete';
    reply = await next.page;
  }
}
