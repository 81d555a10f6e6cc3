import type { FileEdit, Located, SourceCommit } from '../../domain/gitops.ts';
import type { Refusal } from '../locate/reads.ts';
import { merge } from './merge.ts';
import { answered } from './order.ts';
import { nameCommit } from './words.ts';

const MAX_LATER = 50;

/** The first commit after `guilty` of which `conflicts` holds. */
export async function laterCommit(
  { worktree, base }: Located,
  guilty: SourceCommit,
  paths: string[],
  conflicts: (commit: string) => Promise<boolean>,
  signal: AbortSignal,
): Promise<SourceCommit | undefined> {
  const log = answered(await worktree.log(base.commit, paths, MAX_LATER, signal)) ?? [];
  const end = log.findIndex(({ id }) => id === guilty.id);
  for (const commit of (end < 0 ? log : log.slice(0, end)).toReversed()) {
    if (await conflicts(commit.id)) return commit;
  }
  return undefined;
}

export function overtaken(guilty: SourceCommit, later: SourceCommit | undefined, what: string): Refusal {
  const by = later ? `Commit ${nameCommit(later)}` : 'A later commit';
  return {
    refused: `${by} changed ${what} again after ${guilty.id.slice(0, 7)}, so a revert would conflict with it. Check whether that mends the fault, and edit by hand if not.`,
  };
}

/** Carries edits made on the guilty commit over to the newest one, by a three-way merge. */
export async function ontoTip(
  located: Located,
  guilty: SourceCommit,
  edits: readonly FileEdit[],
  { byWord, signal }: { byWord: boolean; signal: AbortSignal },
): Promise<FileEdit[] | Refusal> {
  async function carry({ path, before, after }: FileEdit, commit: string): Promise<FileEdit | undefined> {
    const read = await located.worktree.read(commit, path, signal);
    const now = answered(read) ?? null;
    if (read.state === 'unknown') return undefined;
    if (now === before || now === after) return { path, before: now, after };
    const merged = before === null || after === null || now === null ? undefined : merge(before, after, now, byWord);
    return merged === undefined ? undefined : { path, before: now, after: merged };
  }
  const carried: FileEdit[] = [];
  for (const edit of edits) {
    const result = await carry(edit, located.base.commit);
    if (!result) {
      const later = await laterCommit(
        located,
        guilty,
        [edit.path],
        async (commit) => !(await carry(edit, commit)),
        signal,
      );
      return overtaken(guilty, later, edit.path);
    }
    if (result.before !== result.after) carried.push(result);
  }
  return carried.length > 0 ? carried : alreadyReverted(guilty);
}

export function alreadyReverted({ id }: SourceCommit): Refusal {
  return { refused: `Git has already taken back what ${id.slice(0, 7)} broke. Sync or apply the newest commit.` };
}
