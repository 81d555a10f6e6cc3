import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFields } from '../../domain/json.ts';
import { builtIn, findBuiltIn } from '../../domain/kinds.ts';
import { type BuiltIn, describeRef, type KubeObject, namespaceOf, refOf } from '../../domain/objects.ts';
import { queryKey } from '../../domain/queries.ts';
import { Catalog } from './catalog.ts';
import type { Contents } from './documents.ts';
import { dumpedLog } from './dumped-log.ts';
import { misfitOf } from './misfits.ts';
import { notAnObject } from './mistakes.ts';
import type { Snapshot } from './objects.ts';
import { adopt, isSecret, typeKey, typeOf } from './shapes.ts';

/** What `kubectl cluster-info dump` writes for each namespace, in its order: the file's name and the kind in it. */
const dumped = new Map<string, BuiltIn>([
  ['events', 'Event'],
  ['replication-controllers', 'ReplicationController'],
  ['services', 'Service'],
  ['daemonsets', 'DaemonSet'],
  ['deployments', 'Deployment'],
  ['replicasets', 'ReplicaSet'],
  ['pods', 'Pod'],
]);
const dumpOrder = [...dumped.values()];

/** One document's objects. */
interface Batch {
  objects: KubeObject[];
  /** `page` is a list that says more follows. */
  form: 'object' | 'list' | 'page';
  /** The kind of a typed list's items, if it is built in. */
  kind?: BuiltIn;
  /** What is wrong with the first entry that was meant as an object and is none. */
  misfit?: string | undefined;
}

/** Merges the contents of files into one snapshot. */
export class Gatherer {
  readonly #catalog = new Catalog();
  readonly #logs: Snapshot['logs'] = new Map();
  readonly #paged = new Set<string>();
  readonly #folders = new Map<string, Batch[]>();
  readonly #listed = new Set<string>();
  readonly #rivals = new Set<string>();
  #loose = 0;
  #objects = 0;

  get isEmpty(): boolean {
    return this.#objects === 0;
  }

  /** The objects that manifests declare in several ways, with no version to tell which holds. */
  get rivals(): string[] {
    return [...this.#rivals];
  }

  /** Returns whether the file held anything of a cluster, be it only an empty list or a Secret. Throws on a misfit. */
  add(path: string, { documents, logs }: Contents, label: string): boolean {
    const batches = documents.flatMap((document, at) => {
      const batch = batchOf(document);
      if (batch?.misfit) throw notAnObject(label, batch.misfit, documents.length > 1 ? at + 1 : undefined);
      return batch ?? [];
    });
    for (const batch of batches) this.#addBatch(batch);
    for (const log of logs) this.#logs.set(queryKey(log.query), () => dumpedLog(log));
    for (const start of batches.keys()) {
      if (dumpOrder.every((kind, step) => batches[start + step]?.kind === kind)) {
        this.#addDumpedNamespace(batches.slice(start, start + dumpOrder.length));
      }
    }
    const [only] = batches;
    if (only?.kind && batches.length === 1 && only.kind === dumped.get(basename(path).replace(/\..*/, ''))) {
      const folder = dirname(resolve(path));
      this.#folders.set(folder, [...(this.#folders.get(folder) ?? []), only]);
    }
    return logs.length > 0 || batches.length > 0;
  }

  finish(): Snapshot {
    for (const [folder, batches] of this.#folders) {
      this.#addDumpedNamespace(batches, batches.length === dumpOrder.length ? basename(folder) : undefined);
    }
    return { catalog: this.#catalog, logs: this.#logs, isWhole: (scope) => this.#isWhole(typeKey(scope)) };
  }

  #isWhole(type: string): boolean {
    return this.#listed.has(type) || (this.#loose > 1 && !this.#paged.has(type));
  }

  #addBatch({ objects, form, kind }: Batch): void {
    for (const object of objects) {
      if (!object.metadata?.resourceVersion) this.#noteRival(object);
      this.#catalog.add(object);
    }
    this.#objects += objects.length;
    if (form === 'object') this.#loose += objects.length;
    else for (const object of objects) (form === 'list' ? this.#listed : this.#paged).add(typeKey(typeOf(object)));
    if (form === 'list' && kind && !builtIn[kind].namespaced) this.#include(kind, '');
  }

  #noteRival(object: KubeObject): void {
    const ref = refOf(object);
    const held = this.#catalog.find({ type: 'get', ...ref });
    if (held && !held.metadata?.resourceVersion && !isDeepStrictEqual(held, object)) this.#rivals.add(describeRef(ref));
  }

  #include(kind: BuiltIn, namespace: string): void {
    this.#catalog.open({ ...builtIn[kind], namespace });
    this.#listed.add(typeKey(builtIn[kind]));
  }

  /** An empty list does not name its namespace, but the other lists of that namespace do, or else their folder. */
  #addDumpedNamespace(batches: Batch[], folder?: string): void {
    const namespaces = new Set(batches.flatMap(({ objects }) => objects.map(namespaceOf)));
    const [namespace = folder] = namespaces;
    if (!namespace || namespaces.size > 1) return;
    for (const { kind } of batches) if (kind) this.#include(kind, namespace);
  }
}

function batchOf(document: unknown): Batch | undefined {
  if (Array.isArray(document)) {
    const batches = document.flatMap((item) => batchOf(item) ?? []);
    if (batches.length === 0 && document.length > 0) return undefined;
    const misfit = batches.find((batch) => batch.misfit)?.misfit;
    return { form: 'list', objects: batches.flatMap(({ objects }) => objects), misfit };
  }
  if (!isFields(document)) return undefined;
  const { kind, apiVersion, items, metadata } = document;
  const named = isFields(metadata) && metadata.name !== undefined && metadata.name !== '';
  if (named || !('items' in document)) {
    const object = adopt(document);
    if (object) return { form: 'object', objects: withoutSecrets([object]) };
    const misfit = misfitOf(document);
    return misfit ? { form: 'object', objects: [], misfit } : undefined;
  }
  const form = isFields(metadata) && metadata.continue ? 'page' : 'list';
  const members: unknown[] = Array.isArray(items) ? items : [];
  if (typeof kind !== 'string' || !/.List$/.test(kind)) return { objects: [], ...batchOf(members), form };
  const type = {
    kind: kind.slice(0, -'List'.length),
    apiVersion: typeof apiVersion === 'string' ? apiVersion : undefined,
  };
  const adopted = members.map((member) => adopt(member, type));
  const objects = withoutSecrets(adopted.filter((object) => object !== undefined));
  const misfit = members.map((member, at) => (adopted[at] ? undefined : misfitOf(member, type))).find(Boolean);
  return { form, objects, misfit, kind: findBuiltIn(typeOf(type))?.kind as BuiltIn | undefined };
}

function withoutSecrets(objects: KubeObject[]): KubeObject[] {
  return objects.filter((object) => !isSecret(typeOf(object)));
}
