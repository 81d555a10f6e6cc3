import type { FieldChange } from '../../domain/report.ts';
import { plainLine, visibleJson } from './plain.ts';

const maxValue = 120;
const context = 30;

/** Every field of a rollout lies under the pod template, so that part tells nothing. */
function shortPath(path: string): string {
  return plainLine(path).replace(/^\.?(spec\.(jobTemplate\.spec\.)?template\.)(spec\.)?/, '');
}

function firstDifference(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at;
}

/** A long value is cut around `focus`. One that would not show as it is, such as "db " or "", is quoted. */
function showValue(value: string | null, focus: number, missing: string): string {
  if (value === null) return missing;
  const start = value.length > maxValue && focus > maxValue - context ? focus - context : 0;
  const end = start + maxValue;
  const part = `${start > 0 ? '…' : ''}${value.slice(start, end)}${end < value.length ? '…' : ''}`;
  return part !== '' && plainLine(part) === part ? part : visibleJson(part);
}

export function showField({ path, from, to }: FieldChange): { path: string; from: string; to: string } {
  const focus = firstDifference(from ?? '', to ?? '');
  return { path: shortPath(path), from: showValue(from, focus, '(not set)'), to: showValue(to, focus, '(removed)') };
}
