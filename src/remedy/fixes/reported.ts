import { inline, NOT_KNOWN, valueAt } from '../../domain/field-paths.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { FieldChange } from '../../domain/report.ts';
import { isRedacted } from '../../evidence/redact/placeholders.ts';
import { holds } from './placing.ts';

/** A report clips, redacts and flattens values, and only one that none of this touched may go into a file. */
export function isExact(value: string | null): value is string {
  return value !== null && value !== '' && value !== NOT_KNOWN && !/^[[{]|^""$|[…\n]/.test(value) && !isRedacted(value);
}

export function typedLike(current: unknown, text: string): string | number | boolean {
  if (typeof current === 'boolean') return text === 'true';
  return typeof current === 'number' && String(Number(text)) === text ? Number(text) : text;
}

export function differsInGit(rendered: KubeObject, { path, to }: FieldChange): boolean {
  const value = valueAt(rendered, path);
  if (to === null || value === undefined) return (to === null) !== (value === undefined);
  return isExact(to) && typeof value !== 'object' && !inline(value).includes('\n') && !holds(path, value, to);
}
