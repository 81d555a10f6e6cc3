import { inline } from '../../domain/field-paths.ts';
import type { SourceCommit } from '../../domain/gitops.ts';
import { describeRef, type Ref } from '../../domain/objects.ts';
import type { FieldChange } from '../../domain/report.ts';
import { clip, listOf } from '../../domain/text.ts';
import type { Refusal } from '../locate/reads.ts';

export function nameCommit({ id, subject, author }: SourceCommit): string {
  return `${id.slice(0, 7)} ("${clip(subject, 80)}", by ${author})`;
}

/** A path without the part that a reader can guess: `env[DB_URL].value`. */
function shortPath(path: string): string {
  return path.replace(/^.*(ontainers\[[^\]]+\]|template\.spec|^spec)\./, '');
}

export function nameFields(fields: readonly { path: string }[]): string {
  return listOf([...new Set(fields.map(({ path }) => shortPath(path)))], 3);
}

export function describeMove({ path, from, to }: FieldChange): string {
  if (to === null) return `remove ${shortPath(path)}`;
  return from === null ? `add ${shortPath(path)} (${to})` : `set ${shortPath(path)} from ${from} to ${to}`;
}

export function inFiles(edits: readonly { path: string }[]): string {
  return `In ${listOf(
    edits.map(({ path }) => path),
    3,
  )}`;
}

/** The cluster has a value that Git does not. What Git has is not quoted, since it may be a secret. */
export function notInGit(object: Ref, path: string, bad: unknown): Refusal {
  const what =
    bad === null
      ? `Git still sets ${shortPath(path)}`
      : `Git does not hold ${clip(inline(bad), 80)} for ${shortPath(path)}`;
  return {
    refused: `${what} of ${describeRef(object)}: the cluster was edited by hand, or Git is already fixed. Sync or apply what Git has.`,
  };
}
