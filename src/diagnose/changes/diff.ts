import { type Fields, isFields } from '../../domain/json.ts';
import type { FieldChange } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';
import { inline } from '../cite.ts';

/** A field's name, or the item of a list whose `key` has this `value`. */
export type Segment = string | { key: string; value: string | number };

export interface Difference extends FieldChange {
  segments: Segment[];
}

const MAX_VALUE = 300;
const listKeys = ['mountPath', 'name', 'containerPort', 'port', 'topologyKey', 'key'];

/** In place of an old value that nothing records. */
export const NOT_KNOWN = '(not known)';

/** How paths name this item of a list. */
export function segmentOf(item: Fields, index: number): Segment {
  const key = listKeys.find((candidate) => item[candidate] !== undefined);
  return key ? { key, value: item[key] as string } : { key: '', value: index };
}

export function formatPath(segments: readonly Segment[]): string {
  const parts = segments.map((segment) => (typeof segment === 'string' ? `.${segment}` : `[${segment.value}]`));
  return parts.join('').replace(/^\./, '');
}

/** Every field that differs. List items are matched by name, so reordering is no change. */
export function diff(before: unknown, after: unknown, segments: Segment[] = []): Difference[] {
  if (before === after) return [];
  const wholeItem = typeof segments.at(-1) === 'object' && (before === undefined || after === undefined);
  if (!wholeItem && [before, after].every((side) => side === undefined || isFields(side))) {
    const [a, b] = [(before ?? {}) as Fields, (after ?? {}) as Fields];
    return [...new Set([...Object.keys(a), ...Object.keys(b)])]
      .sort()
      .flatMap((key) => diff(a[key], b[key], [...segments, key]));
  }
  if ([before, after].every((side) => side === undefined || Array.isArray(side))) {
    const items = diffLists((before ?? []) as unknown[], (after ?? []) as unknown[], segments);
    if (items) return items;
  }
  if (show(before) === show(after)) return [];
  const [from, to] = changedPart(show(before), show(after));
  return [{ path: formatPath(segments), segments, from, to }];
}

function diffLists(before: unknown[], after: unknown[], segments: Segment[]): Difference[] | undefined {
  const identifies = (key: string, list: unknown[]): boolean =>
    list.every((item) => isFields(item) && item[key] !== undefined) &&
    new Set(list.map((item) => (item as Fields)[key])).size === list.length;
  const key = listKeys.find((candidate) => identifies(candidate, before) && identifies(candidate, after));
  if (key) {
    const [a, b] = [before, after].map(
      (list) => new Map((list as Fields[]).map((item) => [item[key] as string, item])),
    );
    const values = new Set([...(a?.keys() ?? []), ...(b?.keys() ?? [])]);
    return [...values].flatMap((value) => diff(a?.get(value), b?.get(value), [...segments, { key, value }]));
  }
  if (before.length !== after.length) return undefined;
  return before.flatMap((item, value) => diff(item, after[value], [...segments, { key: '', value }]));
}

function show(value: unknown): string | null {
  if (value === undefined) return null;
  // An environment variable's name is in the path already.
  const plainVariable = isFields(value) && Object.keys(value).sort().join() === 'name,value';
  return inline(plainVariable ? value.value : value);
}

/** Of a file or a script, only the lines that differ; of a long line, the part from just before the first difference. */
function changedPart(from: string | null, to: string | null): [string | null, string | null] {
  if (from === null || to === null) return [from && clip(from, MAX_VALUE), to && clip(to, MAX_VALUE)];
  const [a, b] = [from.split('\n'), to.split('\n')];
  const without = (lines: string[], other: Set<string>): string => lines.filter((line) => !other.has(line)).join('\n');
  const [removed, added] = [without(a, new Set(b)), without(b, new Set(a))];
  const [old, now] = removed || added ? [removed, added] : [from, to];
  let same = 0;
  while (same < old.length && old[same] === now[same]) same += 1;
  const start = Math.max(old.length, now.length) > MAX_VALUE ? Math.max(0, same - 40) : 0;
  const part = (text: string): string => `${start > 0 ? '…' : ''}${clip(text.slice(start), MAX_VALUE)}`;
  return [part(old), part(now)];
}
