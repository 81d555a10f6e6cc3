import type { Alert } from '../domain/alerts.ts';
import { builtIn } from '../domain/kinds.ts';
import type { BuiltIn, KubeObject, Objects, Ref } from '../domain/objects.ts';
import { type Answer, type GetQuery, type ListQuery, type Query, queryKey } from '../domain/queries.ts';
import { absent, present, type Read, type Unknown, unknown } from '../domain/reads.ts';
import { ListIndex } from './list-index.ts';

type Filter = Pick<ListQuery, 'labels' | 'fields'>;

/** A read that an analyzer asked for and could not have. */
export interface Blindspot {
  query?: Query;
  read: Unknown;
  /** Without it, "nothing is wrong" cannot be said. */
  essential: boolean;
}

/** What is held of one kind, so that most questions are answered without building their key. */
interface Holdings {
  /** Unfiltered lists by namespace, or under '' for all. Null when the cluster does not serve the kind. */
  lists: Map<string, ListIndex | null>;
  /** The namespaces in which anything was read. */
  asked: Set<string>;
}

const notYet = unknown('over-budget', 'The investigation reached its limit before everything was read.');

/**
 * What has been read so far. Analyzers ask it for anything, synchronously. What it does not hold yet is `unknown`
 * and becomes a need; the collector fetches the needs in parallel and runs the analyzers again.
 */
export class World {
  readonly now: number;
  /** The firing alerts that are being investigated. */
  readonly alerts: readonly Alert[];
  /** Keys of the workloads whose logs are not read while they look well, because a wide search has too many. */
  skimmed: ReadonlySet<string> = new Set();
  /** A file's list of all namespaces holds only those that were saved, and proves nothing about the others. */
  partial = false;
  readonly #reads = new Map<string, Read<unknown>>();
  readonly #kinds = new Map<string, Map<string, Holdings>>();
  readonly #blindspots = new Map<string, Blindspot>();
  readonly #settled = new Map<string, unknown>();
  #tentative = new Map<string, unknown>();
  #needs = new Map<string, Blindspot>();
  #misses = 0;
  #optional = false;

  constructor(now: number, alerts: readonly Alert[] = []) {
    this.now = now;
    this.alerts = alerts;
  }

  read<Q extends Query>(query: Q): Read<Answer<Q>> {
    const read = this.peek(query);
    if (read.state === 'unknown' && read !== notYet) this.#note(this.#blindspots, queryKey(query), { query, read });
    return read;
  }

  /** Like `read`, but a failure is no gap: for one of several ways to learn the same thing. */
  peek<Q extends Query>(query: Q): Read<Answer<Q>> {
    const read =
      query.type === 'get' || query.type === 'list' ? this.#objects(query) : this.#reads.get(queryKey(query));
    if (read) return read as Read<Answer<Q>>;
    this.#misses += 1;
    this.#note(this.#needs, queryKey(query), { query, read: notYet });
    return notYet;
  }

  get<K extends BuiltIn>(kind: K, namespace: string, name: string): Read<Objects[K]> {
    const { group, namespaced } = builtIn[kind];
    return this.find({ group, kind, namespace: namespaced ? namespace : '', name }) as Read<Objects[K]>;
  }

  /** An object of any kind, custom resources included. */
  find({ group, kind, namespace, name }: Ref): Read<KubeObject> {
    return name ? this.read({ type: 'get', group, kind, namespace, name }) : absent;
  }

  /** Sorted by namespace and name; do not modify it. An empty namespace means all. */
  list<K extends BuiltIn>(kind: K, namespace = '', filter: Filter = {}): Read<Objects[K][]> {
    const { group, namespaced } = builtIn[kind];
    return this.read({ type: 'list', group, kind, namespace: namespaced ? namespace : '', ...filter }) as Read<
      Objects[K][]
    >;
  }

  /** Whether the answer is still to come. It lets an analyzer put off a costly fallback for a round. */
  isPending(query: Query): boolean {
    return this.peek(query) === notYet;
  }

  /** Reads made inside only add detail: one that fails is a gap, but does not stop a healthy subject being called so. */
  optional<T>(look: () => T): T {
    const outer = this.#optional;
    this.#optional = true;
    try {
      return look();
    } finally {
      this.#optional = outer;
    }
  }

  /** Computes once. A result that lacked a read is computed again in the next round. */
  memo<T>(key: string, compute: () => T): T {
    if (this.#settled.has(key)) return this.#settled.get(key) as T;
    if (this.#tentative.has(key)) {
      this.#misses += 1;
      return this.#tentative.get(key) as T;
    }
    const misses = this.#misses;
    const value = compute();
    (this.#misses === misses ? this.#settled : this.#tentative).set(key, value);
    return value;
  }

  /** Records something that could not be established, though no single read failed. It appears as a gap, of `query` if given. */
  doubt(read: Unknown, query?: Query): void {
    this.#note(this.#blindspots, read.reason, { query, read });
  }

  /** For the collector: starts a round. */
  reset(): void {
    this.#needs = new Map();
    this.#tentative = new Map();
  }

  /** For the collector: what this round asked for in vain. */
  needs(): Query[] {
    return [...this.#needs.values()].flatMap(({ query }) => query ?? []);
  }

  /** For the collector. */
  has(query: Query): boolean {
    return this.#reads.has(queryKey(query));
  }

  /** For the collector. */
  supply(query: Query, read: Read<unknown>): void {
    const key = queryKey(query);
    const index =
      query.type === 'list' && read.state === 'present' ? new ListIndex(read.value as KubeObject[]) : undefined;
    this.#reads.set(key, index ? present(index.items) : read);
    if (query.type !== 'get' && query.type !== 'list') return;
    const { group, kind, namespace } = query;
    const groups = this.#kinds.get(kind) ?? new Map<string, Holdings>();
    const held = groups.get(group) ?? { lists: new Map(), asked: new Set() };
    this.#kinds.set(kind, groups.set(group, held));
    held.asked.add(namespace);
    const unfiltered = key === queryKey({ type: 'list', group, kind, namespace });
    if (unfiltered && read.state !== 'unknown') held.lists.set(namespace, index ?? null);
  }

  blindspots(): Blindspot[] {
    return [...this.#blindspots.values(), ...this.#needs.values()];
  }

  #note(notes: Map<string, Blindspot>, key: string, spot: Omit<Blindspot, 'essential'>): void {
    notes.set(key, { ...spot, essential: !this.#optional || notes.get(key)?.essential === true });
  }

  /** Its own answer if there is one, and otherwise that of a wider list. */
  #objects(query: GetQuery | ListQuery): Read<unknown> | undefined {
    const held = this.#kinds.get(query.kind)?.get(query.group);
    if (!held) return undefined;
    const own = held.asked.has(query.namespace) ? this.#reads.get(queryKey(query)) : undefined;
    if (own && own.state !== 'unknown') return own;
    const index = held.lists.get(held.lists.has(query.namespace) ? query.namespace : '');
    if (index === null) return absent;
    const unsaved = this.partial && query.namespace !== '' && !held.lists.has(query.namespace);
    if (index && unsaved && index.list({ ...query, type: 'list', labels: undefined, fields: undefined }).length === 0)
      return own;
    return index ? narrow(index, query) : own;
  }
}

function narrow(index: ListIndex, query: GetQuery | ListQuery): Read<unknown> {
  if (query.type === 'list') return present(index.list(query));
  const object = index.get(query.namespace, query.name);
  return object ? present(object) : absent;
}
