import type { FileEdit, Located, SourceCommit } from '../../domain/gitops.ts';
import type { KubeObject } from '../../domain/objects.ts';
import type { Change } from '../../domain/report.ts';
import { guiltyCommit } from '../locate/guilty.ts';
import { inputsOf } from '../locate/layout.ts';
import { Snapshot } from '../locate/snapshot.ts';
import { answered } from './order.ts';
import { objectIn, renderAt } from './rendering.ts';
import { differsInGit } from './reported.ts';

export interface Guilty {
  commit: SourceCommit;
  edits: FileEdit[];
}

/** What a revert needs to know of a change. */
export type Deed = Pick<Change, 'object' | 'via' | 'fields' | 'summary' | 'commit'>;

const MAX_COMMITS = 30;

/** The change made or deleted the object. */
export function isWhole({ via }: Deed): boolean {
  return via === 'create' || via === 'delete';
}

async function withEdits({ worktree }: Located, commit: SourceCommit, signal: AbortSignal): Promise<Guilty> {
  const edits: FileEdit[] = [];
  for (const path of commit.paths) {
    const [before, after] = await Promise.all(
      [commit.parent ?? commit.id, commit.id].map(async (id) => answered(await worktree.read(id, path, signal))),
    );
    if (before !== after) edits.push({ path, before: before ?? null, after: after ?? null });
  }
  return { commit, edits };
}

/** The commit behind a change, also when it made or deleted the object, or a later one has changed the field again. */
export async function culpritOf(located: Located, change: Deed, signal: AbortSignal): Promise<Guilty | undefined> {
  const { worktree, origin, base, rendered } = located;
  const { object, fields, via } = change;
  const from = (hint: string | undefined): Promise<Guilty | undefined> =>
    guiltyCommit({ located, object, fields, hint, signal });
  const holdsBad = (each: KubeObject | undefined): boolean =>
    each !== undefined && !fields.some((field) => differsInGit(each, field));
  if (!isWhole(change)) {
    const guilty = await from(change.commit);
    if (guilty || !rendered || holdsBad(rendered)) return guilty;
  }
  const inputs = await inputsOf(new Snapshot(worktree, base.commit, signal), origin);
  for (const commit of answered(
    await worktree.log(base.commit, inputs.includes('') ? [] : inputs, MAX_COMMITS, signal),
  ) ?? []) {
    const before = commit.parent === null ? undefined : await renderAt(located, commit.parent, [], signal);
    if (!before) return undefined;
    const old = objectIn(before, object);
    if (!isWhole(change) && holdsBad(old)) return from(commit.parent ?? undefined);
    if (isWhole(change) && (old !== undefined) === (via === 'delete')) {
      const now = objectIn(await renderAt(located, commit.id, [], signal), object);
      if ((now !== undefined) === (via === 'create')) return withEdits(located, commit, signal);
    }
  }
  return undefined;
}
