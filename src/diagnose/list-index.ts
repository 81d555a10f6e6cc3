import { type KubeObject, nameOf, namespaceOf } from '../domain/objects.ts';
import { fieldAt, isListedBy, type ListQuery } from '../domain/queries.ts';
import { compareText } from '../domain/text.ts';
import { groupBy } from './collections.ts';

/** Answers narrower queries from one list, without scanning it each time. The order of the input does not show. */
export class ListIndex {
  readonly items: KubeObject[];
  readonly #all: Shelf;
  readonly #namespaces = new Map<string, Shelf>();

  constructor(items: readonly KubeObject[]) {
    const groups = [...groupBy(items, namespaceOf)].sort(([a], [b]) => compareText(a, b));
    for (const [namespace, group] of groups) {
      this.#namespaces.set(namespace, new Shelf(group.sort((a, b) => compareText(nameOf(a), nameOf(b)))));
    }
    this.items = groups.flatMap(([, group]) => group);
    this.#all = new Shelf(this.items);
  }

  get(namespace: string, name: string): KubeObject | undefined {
    return this.#namespaces.get(namespace)?.lookUp('name', nameOf, name)[0];
  }

  list(query: ListQuery): KubeObject[] {
    const shelf = query.namespace ? this.#namespaces.get(query.namespace) : this.#all;
    if (!shelf || !(query.labels || query.fields)) return shelf?.items ?? [];
    return shelf.candidates(query).filter((item) => isListedBy(query, item));
  }
}

/** Objects with indexes that are built on first use. */
class Shelf {
  readonly items: KubeObject[];
  readonly #indexes = new Map<string, Map<string, KubeObject[]>>();

  constructor(items: KubeObject[]) {
    this.items = items;
  }

  /** The fewest objects that hold all that the query selects. */
  candidates({ labels, fields }: ListQuery): KubeObject[] {
    let fewest = this.items;
    for (const [key, value] of Object.entries(labels?.matchLabels ?? {})) {
      const found = this.lookUp(`label ${key}`, (item) => String(item.metadata?.labels?.[key]), String(value));
      if (found.length < fewest.length) fewest = found;
    }
    for (const [path, value] of Object.entries(fields ?? {})) {
      const found = this.lookUp(`field ${path}`, (item) => String(fieldAt(item, path) ?? ''), value);
      if (found.length < fewest.length) fewest = found;
    }
    return fewest;
  }

  lookUp(name: string, keyOf: (item: KubeObject) => string, key: string): KubeObject[] {
    let index = this.#indexes.get(name);
    if (!index) {
      index = groupBy(this.items, keyOf);
      this.#indexes.set(name, index);
    }
    return index.get(key) ?? [];
  }
}
