import { type KubeObject, nameOf, namespaceOf } from '../domain/objects.ts';
import { fieldAt, isListedBy, type ListQuery } from '../domain/queries.ts';
import { compareText } from '../domain/text.ts';
import { groupBy } from './collections.ts';

/** Answers narrower queries from one list, without scanning it each time. The order of the input does not show. */
export class ListIndex {
  readonly items: KubeObject[];
  readonly #indexes = new Map<string, Map<string, KubeObject[]>>();

  constructor(items: readonly KubeObject[]) {
    this.items = items.toSorted(
      (a, b) => compareText(namespaceOf(a), namespaceOf(b)) || compareText(nameOf(a), nameOf(b)),
    );
  }

  get(namespace: string, name: string): KubeObject | undefined {
    return this.#lookUp('name', (item) => `${namespaceOf(item)}/${nameOf(item)}`, `${namespace}/${name}`)[0];
  }

  list(query: ListQuery): KubeObject[] {
    const candidates = this.#candidates(query);
    return query.labels || query.fields ? candidates.filter((item) => isListedBy(query, item)) : candidates;
  }

  #candidates({ namespace, labels, fields }: ListQuery): KubeObject[] {
    const scope = (item: KubeObject): string => (namespace ? namespaceOf(item) : '');
    const prefix = namespace ? 'namespaced' : 'all';
    const narrowed = [
      ...Object.entries(labels?.matchLabels ?? {}).map(([key, value]) =>
        this.#lookUp(
          `${prefix} label ${key}`,
          (item) => keyed(scope(item), item.metadata?.labels?.[key]),
          `${namespace}/${value}`,
        ),
      ),
      ...Object.entries(fields ?? {}).map(([path, value]) =>
        this.#lookUp(
          `${prefix} field ${path}`,
          (item) => keyed(scope(item), fieldAt(item, path) ?? ''),
          `${namespace}/${value}`,
        ),
      ),
    ];
    const smallest = narrowed.sort((a, b) => a.length - b.length)[0];
    return smallest ?? (namespace ? this.#lookUp('namespace', namespaceOf, namespace) : this.items);
  }

  #lookUp(name: string, keyOf: (item: KubeObject) => string, key: string): KubeObject[] {
    const index = this.#indexes.get(name) ?? groupBy(this.items, keyOf);
    this.#indexes.set(name, index);
    return index.get(key) ?? [];
  }
}

function keyed(namespace: string, value: unknown): string {
  return value === undefined ? '' : `${namespace}/${value}`;
}
