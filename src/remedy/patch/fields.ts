import { childAt, diff, formatPath, inline, isWithin, type Segment, segmentOf } from '../../domain/field-paths.ts';
import { isFields } from '../../domain/json.ts';
import type { FieldChange } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function segmentsOf(list: unknown[]): Segment[] {
  const named = list.map((item, at) => (isFields(item) ? segmentOf(item, at) : { key: '', value: at }));
  const unique = new Set(named.map((segment) => formatPath([segment]))).size === list.length;
  return unique ? named : list.map((_, value) => ({ key: '', value }));
}

/** What a report's diff passes over and a cluster does not: a type, an order, or `{}` against nothing. */
function quietChanges(before: unknown, after: unknown, at: Segment[]): FieldChange[] {
  const show = (value: unknown): string | null => (value === undefined ? null : clip(JSON.stringify(value), 300));
  const change = (from: unknown, to: unknown): FieldChange[] => [
    { path: formatPath(at), from: show(from), to: show(to) },
  ];
  const below = (segments: Segment[]): FieldChange[] =>
    segments.flatMap((segment) => quietChanges(childAt(before, segment), childAt(after, segment), [...at, segment]));
  if (before === after) return [];
  if ((before === undefined && isEmpty(after)) || (after === undefined && isEmpty(before)))
    return change(before, after);
  if (Array.isArray(before) && Array.isArray(after)) {
    const [a = [], b = []] = [before, after].map((list) => segmentsOf(list).map((segment) => formatPath([segment])));
    const [kept, order] = [a.filter((name) => b.includes(name)), b.filter((name) => a.includes(name))];
    const shared = segmentsOf(before).filter((segment) => kept.includes(formatPath([segment])));
    return [...(kept.join() === order.join() ? [] : change(kept.join(' '), order.join(' '))), ...below(shared)];
  }
  if ([before, after].every((side) => side === undefined || isFields(side))) {
    return below([...new Set([...Object.keys(before ?? {}), ...Object.keys(after ?? {})])]);
  }
  return before !== undefined && after !== undefined && inline(before) === inline(after) ? change(before, after) : [];
}

/** To a cluster, a null field is no field. */
function withoutNulls(value: unknown): unknown {
  return value === undefined
    ? value
    : JSON.parse(JSON.stringify(value, (key, item) => (key && item === null ? undefined : item)));
}

/** Every field that differs in any way. */
export function changedFields(before: unknown, after: unknown): FieldChange[] {
  const [a, b] = [withoutNulls(before), withoutNulls(after)];
  const plain = diff(a, b).map(({ path, from, to }) => ({ path, from, to }));
  return [...plain, ...quietChanges(a, b, []).filter(({ path }) => !plain.some((field) => isWithin(path, field.path)))];
}
