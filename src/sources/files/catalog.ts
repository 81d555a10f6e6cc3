import { isFields } from '../../domain/json.ts';
import { builtInKinds, findBuiltIn, type Kind } from '../../domain/kinds.ts';
import { type KubeObject, nameOf, namespaceOf } from '../../domain/objects.ts';
import type { GetQuery, ListQuery } from '../../domain/queries.ts';
import { isSecret, typeKey, typeOf } from './shapes.ts';

type Scope = Pick<ListQuery, 'group' | 'kind' | 'namespace'>;
type ByName = Map<string, KubeObject>;

/** Objects by kind, namespace and name. Of two with one name the newer stays. A Secret is never taken in. */
export class Catalog {
  readonly #kinds = new Map<string, Map<string, ByName>>();

  add(object: KubeObject): void {
    const type = typeOf(object);
    if (isSecret(type)) return;
    const shelf = this.open({ ...type, namespace: namespaceOf(object) });
    const held = shelf.get(nameOf(object));
    if (!held || !isNewer(held, object)) shelf.set(nameOf(object), object);
  }

  /** Counts the kind as included for the namespace, even with no object in it. */
  open(scope: Scope): ByName {
    const namespaces = this.#kinds.get(typeKey(scope)) ?? new Map<string, ByName>();
    const shelf = namespaces.get(scope.namespace) ?? new Map<string, KubeObject>();
    this.#kinds.set(typeKey(scope), namespaces.set(scope.namespace, shelf));
    return shelf;
  }

  includes(scope: Scope): boolean {
    const namespaces = this.#kinds.get(typeKey(scope));
    return scope.namespace ? (namespaces?.has(scope.namespace) ?? false) : namespaces !== undefined;
  }

  find(query: GetQuery): KubeObject | undefined {
    return this.#kinds.get(typeKey(query))?.get(query.namespace)?.get(query.name);
  }

  within(scope: Scope): KubeObject[] {
    const namespaces = this.#kinds.get(typeKey(scope));
    if (scope.namespace) return [...(namespaces?.get(scope.namespace)?.values() ?? [])];
    return [...(namespaces?.values() ?? [])].flatMap((shelf) => [...shelf.values()]);
  }

  *[Symbol.iterator](): Iterator<KubeObject> {
    for (const namespaces of this.#kinds.values()) for (const shelf of namespaces.values()) yield* shelf.values();
  }

  /** The built-in kinds, then the other kinds that are held. */
  kinds(): Kind[] {
    const definitions = this.within({ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', namespace: '' });
    const others = [...this.#kinds.values()].flatMap((namespaces) => {
      const [sample] = [...namespaces.values()].find((shelf) => shelf.size > 0)?.values() ?? [];
      return sample && !findBuiltIn(typeOf(sample)) ? [describeKind(sample, definitions)] : [];
    });
    return [...builtInKinds, ...others];
  }
}

/** Versions are decimal and can pass 2^53, so they are compared as text. */
function isNewer(a: KubeObject, b: KubeObject): boolean {
  const [first, second] = [a.metadata?.resourceVersion ?? '', b.metadata?.resourceVersion ?? ''];
  return first.length === second.length ? first > second : first.length > second.length;
}

function describeKind(sample: KubeObject, definitions: KubeObject[]): Kind {
  const { group, kind } = typeOf(sample);
  const names = definitions
    .map(({ spec }) => (isFields(spec) && spec.group === group && isFields(spec.names) ? spec.names : {}))
    .find((candidate) => candidate.kind === kind);
  return {
    group,
    version: sample.apiVersion?.split('/').at(-1) ?? 'v1',
    kind,
    plural: typeof names?.plural === 'string' ? names.plural : pluralOf(kind).toLowerCase(),
    namespaced: namespaceOf(sample) !== '',
    shortNames: Array.isArray(names?.shortNames) ? names.shortNames.map(String) : [],
  };
}

/** `Ingresses`, `NetworkPolicies`, `Gateways` */
export function pluralOf(kind: string): string {
  if (/(Endpoints|Metrics)$/.test(kind)) return kind;
  if (/(s|x|z|ch|sh)$/.test(kind)) return `${kind}es`;
  return /[^aeiou]y$/.test(kind) ? `${kind.slice(0, -1)}ies` : `${kind}s`;
}
