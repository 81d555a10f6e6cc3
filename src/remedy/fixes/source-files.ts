import { posix } from 'node:path';
import type { Located, Worktree } from '../../domain/gitops.ts';
import { documentsOf } from '../patch/nodes.ts';
import { answered } from './order.ts';

export interface SourceFile {
  path: string;
  text: string;
}

const MAX_FILES = 2000;
export const kustomization = /(^|\/)(kustomization\.ya?ml|Kustomization)$/;

async function readAll(
  worktree: Worktree,
  commit: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  for (const path of [...new Set(paths)].slice(0, MAX_FILES)) {
    const text = answered(await worktree.read(commit, path, signal));
    if (text !== undefined) files.push({ path, text });
  }
  return files;
}

/** The repository's YAML and JSON files that hold this text. */
export async function filesHolding(
  worktree: Worktree,
  commit: string,
  wanted: string,
  signal: AbortSignal,
): Promise<SourceFile[]> {
  const paths = (answered(await worktree.list(commit, '', signal)) ?? []).filter((path) =>
    /\.(ya?ml|json|rules)$/i.test(path),
  );
  return (await readAll(worktree, commit, paths, signal)).filter(({ text }) => text.includes(wanted));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A kustomization and what it names, then those of its bases. */
async function kustomized({ worktree, origin, base }: Located, signal: AbortSignal): Promise<SourceFile[]> {
  const all = answered(await worktree.list(base.commit, '', signal)) ?? [];
  const known = new Set(all);
  const roots = new Map(all.filter((path) => kustomization.test(path)).map((path) => [posix.dirname(path), path]));
  const reached = new Set([roots.get(posix.join(origin.path, '.')) ?? origin.path]);
  for (const path of reached) {
    if (!kustomization.test(path)) continue;
    const names = stringsIn(documentsOf(answered(await worktree.read(base.commit, path, signal)) ?? ''));
    for (const name of names) {
      const target = posix.join(posix.dirname(path), name.replace(/^[^=]*=/, '')).replace(/\/$/, '');
      const file = known.has(target) ? target : roots.get(target);
      if (file) reached.add(file);
    }
  }
  return readAll(worktree, base.commit, [...reached], signal);
}

/** The files that may set a field of what the origin yields, those that serve the fewest environments first. */
export async function sourceFiles(located: Located, signal: AbortSignal): Promise<SourceFile[]> {
  const { worktree, origin, base } = located;
  if (origin.type === 'kustomize') return kustomized(located, signal);
  const own = answered(await worktree.list(base.commit, origin.path, signal)) ?? [];
  if (origin.type === 'plain')
    return readAll(
      worktree,
      base.commit,
      own.filter((path) => /\.(ya?ml|json)$/i.test(path)),
      signal,
    );
  const chart = origin.foreignChart
    ? []
    : [...own.filter((path) => /(^|\/)values\.yaml$/.test(path)), ...own.filter((path) => path.includes('templates/'))];
  const values = [...(origin.valuesFiles ?? []), ...(located.valuesIn ?? [])].reverse();
  return readAll(worktree, base.commit, [...values, ...chart], signal);
}
