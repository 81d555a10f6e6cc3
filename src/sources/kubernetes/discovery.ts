import type { Kind } from '../../domain/kinds.ts';
import type { ReadContext } from '../../domain/ports.ts';
import { absent, mapRead, present, type Read, type Unknown, unknown } from '../../domain/reads.ts';
import { unlessAborted } from '../unless-aborted.ts';
import type { Client } from './client.ts';
import { type Fields, fieldsOf, itemsOf, textOf } from './kubeconfig.ts';
import { isName, versionPath } from './paths.ts';
import { notKubernetes, type Permission, readJson } from './replies.ts';

interface Catalogue {
  kinds: Kind[];
  /** Groups that may serve more than `kinds` shows. */
  unread: Map<string, Unknown>;
}

interface GroupVersion {
  group: string;
  version: string;
  resources: Read<Fields[]>;
}

const keepMs = 300_000;
const keepPartialMs = 30_000;
const aggregated = ['v2', 'v2beta1'].map(
  (v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`,
);
const accept = [...aggregated, 'application/json'].join(',');

export function isSecret({ group, kind }: { group: string; kind: string }): boolean {
  return group === '' && /^secrets?$/i.test(kind);
}

/** What the cluster serves. Concurrent callers share one reading, and a failed one is not kept. */
export class Discovery {
  readonly #client: Client;
  #reading: Promise<Read<Catalogue>> | undefined;
  #staleAt = 0;

  constructor(client: Client) {
    this.#client = client;
  }

  async kinds(context: ReadContext): Promise<Read<Kind[]>> {
    return mapRead(await this.#catalogue(context), ({ kinds }) => kinds);
  }

  async find(type: { group: string; kind: string }, context: ReadContext): Promise<Read<Kind>> {
    const read = await this.#catalogue(context);
    if (read.state !== 'present') return read;
    const found = read.value.kinds.find(({ group, kind }) => group === type.group && kind === type.kind);
    return found ? present(found) : (read.value.unread.get(type.group) ?? absent);
  }

  #catalogue({ signal, onCall }: ReadContext): Promise<Read<Catalogue>> {
    if (!this.#reading || Date.now() >= this.#staleAt) {
      this.#staleAt = Number.POSITIVE_INFINITY;
      // The reading has its own signal, since the caller that started it may give up before the others.
      this.#reading = readCatalogue(this.#client, { signal: new AbortController().signal, onCall }).then((read) => {
        this.#staleAt = read.value ? Date.now() + (read.value.unread.size ? keepPartialMs : keepMs) : 0;
        return read;
      });
    }
    return unlessAborted(this.#reading, signal).catch(() => unknown('failed', 'API discovery was cancelled.'));
  }
}

function permissionFor(path: string): Permission {
  return { verb: 'get', resource: `API discovery (${path})`, namespace: '' };
}

async function readCatalogue(client: Client, context: ReadContext): Promise<Read<Catalogue>> {
  const roots = await Promise.all(['/api', '/apis'].map((root) => readRoot(client, root, context)));
  const kinds = new Map<string, Kind>();
  const unread = new Map<string, Unknown>();
  for (const root of roots) {
    if (root.state !== 'present') return root;
    for (const { group, version, resources } of root.value) {
      if (resources.state === 'unknown') unread.set(group, resources);
      for (const kind of (resources.value ?? []).flatMap((resource) => kindOf(group, version, resource) ?? [])) {
        if (!kinds.has(`${group}/${kind.kind}`)) kinds.set(`${group}/${kind.kind}`, kind);
      }
    }
  }
  return present({ kinds: [...kinds.values()], unread });
}

/** Each group's versions, the preferred one first. */
async function readRoot(client: Client, path: string, context: ReadContext): Promise<Read<GroupVersion[]>> {
  const read = readJson(await client.get({ path, accept }, context), permissionFor(path));
  if (read.state === 'unknown') return read;
  const root = read.value ?? {};
  if (root.kind === 'APIGroupDiscoveryList') return present(itemsOf(root.items).map(fieldsOf).flatMap(fromAggregated));
  if (!('versions' in root || 'groups' in root)) return notKubernetes(permissionFor(path));
  const core = itemsOf(root.versions).map((version) => ({ group: '', version: String(version) }));
  const named = itemsOf(root.groups)
    .map(fieldsOf)
    .flatMap(({ name, preferredVersion, versions }) => {
      const names = [preferredVersion, ...itemsOf(versions)].flatMap((each) => textOf(fieldsOf(each).version) ?? []);
      return [...new Set(names)].map((version) => ({ group: String(name), version }));
    });
  const usable = [...core, ...named].filter(({ group, version }) => isName(group + version));
  return present(await Promise.all(usable.map((each) => readVersion(client, each, context))));
}

function fromAggregated({ metadata, versions }: Fields): GroupVersion[] {
  const group = textOf(fieldsOf(metadata).name) ?? '';
  return itemsOf(versions)
    .map(fieldsOf)
    .map(({ version, freshness, resources }) => ({
      group,
      version: String(version),
      resources:
        freshness === 'Stale'
          ? unknown('failed', `The API ${group}/${version} is registered but does not answer.`)
          : present(itemsOf(resources).map(fieldsOf)),
    }));
}

async function readVersion(
  client: Client,
  api: Pick<Kind, 'group' | 'version'>,
  context: ReadContext,
): Promise<GroupVersion> {
  const path = versionPath(api);
  const read = readJson(await client.get({ path }, context), permissionFor(path));
  if (read.state === 'absent') return { ...api, resources: unknown('failed', `The API at ${path} does not answer.`) };
  return { ...api, resources: mapRead(read, ({ resources }) => itemsOf(resources).map(fieldsOf)) };
}

/** Takes a resource in the aggregated or the per-group shape. Subresources and Secrets are left out. */
function kindOf(group: string, version: string, resource: Fields): Kind | undefined {
  const plural = textOf(resource.resource ?? resource.name) ?? '';
  const kind = textOf(fieldsOf(resource.responseKind).kind ?? resource.kind);
  if (!kind || !isName(plural) || !itemsOf(resource.verbs).includes('list') || isSecret({ group, kind })) {
    return undefined;
  }
  const namespaced = resource.scope === 'Namespaced' || resource.namespaced === true;
  return { group, version, kind, plural, namespaced, shortNames: itemsOf(resource.shortNames).map(String) };
}
