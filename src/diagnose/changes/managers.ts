import { type Difference, diff, NOT_KNOWN, type Segment, segmentOf } from '../../domain/field-paths.ts';
import type { KubeObject, Metadata } from '../../domain/objects.ts';
import { timeOf } from '../time.ts';

export type ManagedFields = NonNullable<Metadata['managedFields']>[number];
type FieldSet = Record<string, unknown>;

function child(set: FieldSet, segment: Segment): unknown {
  if (typeof segment === 'string') return set[`f:${segment}`];
  const pair = `"${segment.key}":${JSON.stringify(segment.value)}`;
  return Object.entries(set).find(([key]) => key.includes(`${pair},`) || key.includes(`${pair}}`))?.[1];
}

/** How many of the segments the entry owns. An empty set owns all below it, as for an atomic list. */
function depthOwned(entry: ManagedFields, segments: readonly Segment[]): number {
  let set = (entry.fieldsV1 ?? {}) as FieldSet;
  for (const [depth, segment] of segments.entries()) {
    const next = child(set, segment) as FieldSet | undefined;
    if (!next) return depth;
    if (Object.keys(next).length === 0) break;
    set = next;
  }
  return segments.length;
}

/**
 * Who last set the field. Nobody owns a removed field, so then it is the manager of its surroundings that wrote
 * at `around`. An entry's time is that of its manager's latest change to anything in the object.
 */
export function managerOf(
  object: KubeObject | undefined,
  segments: readonly Segment[],
  around?: number,
): ManagedFields | undefined {
  const entries = (object?.metadata?.managedFields ?? [])
    .filter(({ subresource }) => subresource !== 'status')
    .sort((a, b) => (timeOf(b.time) ?? 0) - (timeOf(a.time) ?? 0));
  const wroteThen = (entry: ManagedFields): boolean =>
    Math.abs((timeOf(entry.time) ?? 0) - (around ?? Number.NaN)) <= 3000;
  return (
    entries.find((entry) => depthOwned(entry, segments) === segments.length) ??
    entries.find((entry) => depthOwned(entry, segments) > 0 && wroteThen(entry))
  );
}

/** The fields that an entry owns, with their present values. Of the metadata, only labels and annotations. */
export function fieldsOwned(object: KubeObject, entry: ManagedFields): Difference[] {
  return walk((entry.fieldsV1 ?? {}) as FieldSet, object, [])
    .filter(({ path }) => !/^(status\b|metadata\.(?!labels|annotations))/.test(path))
    .map((field) => ({ ...field, from: NOT_KNOWN }));
}

function walk(set: FieldSet, value: unknown, segments: Segment[]): Difference[] {
  if (value === undefined || value === null) return [];
  if (Object.keys(set).length === 0) return segments.length ? diff(undefined, value, segments) : [];
  return Object.entries(set).flatMap(([name, below]) => {
    const rest = name.slice(2);
    if (name.startsWith('f:')) return walk(below as FieldSet, (value as FieldSet)[rest], [...segments, rest]);
    if (!name.startsWith('k:') || !Array.isArray(value)) return [];
    const keys = Object.entries(JSON.parse(rest) as FieldSet);
    const index = value.findIndex((item: FieldSet) => keys.every(([key, wanted]) => (item[key] ?? wanted) === wanted));
    return index < 0 ? [] : walk(below as FieldSet, value[index], [...segments, segmentOf(value[index], index)]);
  });
}
