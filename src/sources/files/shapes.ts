import { isFields } from '../../domain/json.ts';
import { apiVersionOf, builtInKinds, findBuiltIn } from '../../domain/kinds.ts';
import { groupOf, type KubeObject } from '../../domain/objects.ts';

export function isSecret(type: { group: string; kind: string }): boolean {
  return type.group === '' && type.kind === 'Secret';
}

export function typeOf(object: KubeObject): { group: string; kind: string } {
  return { group: groupOf(object.apiVersion), kind: object.kind ?? '' };
}

export function typeKey(type: { group: string; kind: string }): string {
  return `${type.group}/${type.kind}`;
}

const coreEventFields = new Map([
  ['regarding', 'involvedObject'],
  ['note', 'message'],
  ['reportingController', 'reportingComponent'],
  ['deprecatedCount', 'count'],
  ['deprecatedFirstTimestamp', 'firstTimestamp'],
  ['deprecatedLastTimestamp', 'lastTimestamp'],
  ['deprecatedSource', 'source'],
]);

/** The object as a live source would serve it: with its `apiVersion`, and an Event in the core shape. */
export function asServed(object: KubeObject): KubeObject {
  if (object.kind === 'Event' && groupOf(object.apiVersion) === 'events.k8s.io') {
    const fields = Object.entries(object).map(([name, value]) => [coreEventFields.get(name) ?? name, value]);
    return { ...Object.fromEntries(fields), apiVersion: 'v1' };
  }
  if (object.apiVersion) return object;
  const known = builtInKinds.find(({ kind }) => kind === object.kind);
  return known ? { ...object, apiVersion: apiVersionOf(known) } : object;
}

const spellings = new Map(
  ['Secret', ...builtInKinds.map(({ kind }) => kind)].map((kind) => [kind.toLowerCase(), kind]),
);

/**
 * Takes a freshly parsed value as an object, completing it in place, if it has a kind and a name.
 * `list` is the type of the typed list around it, whose items lack their own.
 */
export function adopt(value: unknown, list: Pick<KubeObject, 'apiVersion' | 'kind'> = {}): KubeObject | undefined {
  if (!isFields(value) || !isFields(value.metadata)) return undefined;
  const { metadata } = value;
  value.kind ||= list.kind;
  value.apiVersion ||= list.apiVersion;
  // A manifest, such as a hook's Job, may leave its name to the server. It then goes by the prefix.
  if (!metadata.name && typeof metadata.generateName === 'string') metadata.name = metadata.generateName;
  for (const field of ['name', 'namespace', 'resourceVersion']) {
    if (typeof metadata[field] === 'number') metadata[field] = String(metadata[field]);
  }
  if (typeof value.kind !== 'string' || typeof (value.apiVersion ?? '') !== 'string') return undefined;
  if (typeof metadata.name !== 'string' || typeof (metadata.namespace ?? '') !== 'string') return undefined;
  if (metadata.name === '') return undefined;
  value.kind = spellings.get(value.kind.toLowerCase()) ?? value.kind;
  if (metadata.labels === null) delete metadata.labels;
  const object = asServed(value);
  if (!metadata.namespace && findBuiltIn(typeOf(object))?.namespaced) metadata.namespace = 'default';
  return object;
}
