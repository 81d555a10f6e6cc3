import { isDeepStrictEqual } from 'node:util';
import { diff, valueAt } from '../../domain/field-paths.ts';
import type { FileEdit, Worktree } from '../../domain/gitops.ts';
import type { Drafted, Patch } from '../../domain/proposals.ts';
import type { Unknown } from '../../domain/reads.ts';
import { clip, listOf } from '../../domain/text.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { applySplices, digestOf } from './changes.ts';
import { documentsOf } from './nodes.ts';
import { seal } from './seal.ts';

async function editsAt(
  commit: string,
  patch: Patch,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<FileEdit[] | Unknown> {
  const edits: FileEdit[] = [];
  for (const { path, splices } of patch.files) {
    const read = await worktree.read(commit, path, signal);
    if (read.state === 'unknown') return read;
    edits.push({ path, before: read.value ?? null, after: applySplices(read.value ?? null, splices) });
  }
  return edits;
}

/** Whether the file now has every value that the edit would have given it, however it is written. */
function isMade({ before, after }: FileEdit, now: string | null): boolean {
  if (now === after || now === null || after === null) return now === after;
  const [old, wanted, current] = [documentsOf(before ?? ''), documentsOf(after), documentsOf(now)];
  const fields = diff(old, wanted);
  return (
    fields.length > 0 &&
    fields.every(({ segments }) => isDeepStrictEqual(valueAt(current, segments), valueAt(wanted, segments)))
  );
}

async function conflict(
  patch: Patch,
  tip: Patch['base'],
  current: FileEdit[],
  worktree: Worktree,
  signal: AbortSignal,
): Promise<string> {
  const read = await editsAt(patch.base.commit, patch, worktree, signal);
  const original = Array.isArray(read) && digestOf(patch.repository, read) === patch.digest ? read : undefined;
  const paths = current.filter(({ before }, at) => before !== original?.[at]?.before).map((edit) => edit.path);
  const [commit] = (original && (await worktree.log(tip.commit, paths, 1, signal)).value) ?? [];
  if (!original || !commit) {
    return `${listOf(paths)} on ${tip.branch} no longer matches this proposal, and the history does not say why. Draft it again.`;
  }
  const who = `Commit ${commit.id.slice(0, 7)} by ${commit.author}`;
  if (original.every((edit, at) => isMade(edit, current[at]?.before ?? null))) {
    return `${who} has already made this change, so there is nothing left to propose.`;
  }
  const touched = paths.filter((path) => commit.paths.includes(path));
  return `${who} changed ${listOf(touched.length > 0 ? touched : paths)} after this was drafted, so the diff no longer applies. Draft it again if it is still needed.`;
}

/** A stored patch's edits on the newest commit, through the whole gate again. Its digest stays the same. */
export async function refresh(
  patch: Patch,
  worktree: Worktree,
  redactor: Redactor,
  signal: AbortSignal,
): Promise<Drafted> {
  const tip = await worktree.tip(signal);
  if (tip.state === 'absent')
    return { refused: `Repository ${worktree.name} has no base branch. Check its \`branch\`.` };
  if (tip.state === 'unknown') return { refused: redactor.text(tip.reason), passing: true };
  const base = tip.value;
  if (base.branch !== patch.base.branch) {
    return {
      refused: `This was drafted for ${patch.base.branch}, and the base branch is now ${base.branch}. Draft it again.`,
    };
  }
  const edits = await editsAt(base.commit, patch, worktree, signal);
  if (!Array.isArray(edits)) return { refused: redactor.text(edits.reason), passing: edits.obstacle === 'failed' };
  if (digestOf(worktree.name, edits) !== patch.digest) {
    return { refused: clip(redactor.text(await conflict(patch, base, edits, worktree, signal)), 700) };
  }
  const { kind, title, body, reverts, effects, origins = [] } = patch;
  const claims = effects.map(({ object, action, fields }) => ({
    object,
    action,
    paths: patch.unrendered ? undefined : fields.map((field) => field.path),
  }));
  const cluster = effects[0]?.object.cluster ?? '';
  const sealed = await seal(
    { kind, worktree, base, origins, cluster, edits, title, body, claims, reverts, redactor },
    signal,
  );
  if ('refused' in sealed) return sealed;
  if (sealed.patch.unrendered && !patch.unrendered) {
    return { refused: `The patch can no longer be checked: ${sealed.patch.unrendered}`, passing: true };
  }
  if (sealed.patch.effects.length > effects.length) {
    return { refused: 'After later commits, the same edit would change more objects than it did. Draft it again.' };
  }
  return sealed;
}
