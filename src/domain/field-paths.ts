import { type Fields, isFields } from './json.ts';
import type { FieldChange } from './report.ts';
import { clip } from './text.ts';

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

/** Maps whose keys are people's own, and so may hold dots. */
const FREE_KEYS = /^(data|binaryData|annotations|labels|matchLabels|nodeSelector|limits|requests|hard)$/;

/** The position of the item that a segment names, or -1. */
export function indexOfItem(list: readonly unknown[], { key, value }: Exclude<Segment, string>): number {
  if (key === '') return Number(value) < list.length ? Number(value) : -1;
  return list.findIndex((item) => isFields(item) && item[key] !== undefined && String(item[key]) === String(value));
}

/** One step down from a map or a list. */
export function childAt(value: unknown, segment: Segment): unknown {
  if (typeof segment !== 'string') return Array.isArray(value) ? value[indexOfItem(value, segment)] : undefined;
  return isFields(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
}

function itemSegment(list: unknown, name: string): Segment {
  const items: unknown[] = Array.isArray(list) ? list : [];
  const key = listKeys.find((candidate) => indexOfItem(items, { key: candidate, value: name }) >= 0);
  if (key) return { key, value: (childAt(items, { key, value: name }) as Fields)[key] as string | number };
  if (/^\d+$/.test(name)) return { key: '', value: Number(name) };
  return { key: name.startsWith('/') ? 'mountPath' : 'name', value: name };
}

/** Reads a path against a value, since a key may hold dots. The path may lead to something that is not there. */
export function parsePath(root: unknown, path: string): Segment[] {
  const segments: Segment[] = [];
  let [value, rest] = [root, path];
  while (rest !== '') {
    const item = /^\[(.*?)\](?=$|[.[])/s.exec(rest);
    const name = item?.[0] ?? keyAtStart(rest, value, segments.at(-1));
    const segment = item ? itemSegment(value, item[1] ?? '') : name;
    segments.push(segment);
    [value, rest] = [childAt(value, segment), rest.slice(name.length).replace(/^\./, '')];
  }
  return segments;
}

function keyAtStart(path: string, value: unknown, parent: Segment | undefined): string {
  const known = Object.keys(isFields(value) ? value : {})
    .filter((key) => path === key || (isWithin(path, key) && typeof (value as Fields)[key] === 'object'))
    .sort((a, b) => b.length - a.length)[0];
  if (known) return known;
  return typeof parent === 'string' && FREE_KEYS.test(parent) ? path : (/^[^.[]+/.exec(path)?.[0] ?? path);
}

/** Undefined where there is no such field. */
export function valueAt(root: unknown, path: string | readonly Segment[]): unknown {
  return (typeof path === 'string' ? parsePath(root, path) : path).reduce<unknown>(childAt, root);
}

/** Whether `path` is `outer` or a part of it. */
export function isWithin(path: string, outer: string): boolean {
  return path === outer || path.startsWith(`${outer}.`) || path.startsWith(`${outer}[`);
}

/** A value on one line, as YAML flow style would have it. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (value === '') return '""';
  if (typeof value !== 'object' || value === null) return String(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${key}: ${inline(item)}`).join(', ')}}`;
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
