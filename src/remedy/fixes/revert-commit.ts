import type { FileEdit, Located, SourceCommit } from '../../domain/gitops.ts';
import { describeRef, type Ref } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import { ontoTip } from './onto-tip.ts';
import type { FixOrder } from './order.ts';
import { finish } from './rendering.ts';
import { inFiles, nameCommit } from './words.ts';

/** For a fault that cannot be narrowed to a part of its commit. */
export async function revertCommit(
  order: FixOrder,
  located: Located,
  object: Ref,
  commit: SourceCommit,
): Promise<Drafted> {
  const { worktree } = located;
  const { signal } = order;
  const inverse: FileEdit[] = [];
  for (const path of commit.paths) {
    const [before, after] = await Promise.all(
      [commit.id, commit.parent ?? commit.id].map((id) => worktree.read(id, path, signal)),
    );
    const unread = [before, after].find((read) => read?.state === 'unknown');
    if (unread?.state === 'unknown') {
      return {
        refused: `${unread.reason} Revert ${commit.id.slice(0, 7)} by hand.`,
        passing: unread.obstacle === 'failed',
      };
    }
    inverse.push({ path, before: before?.value ?? null, after: after?.value ?? null });
  }
  const edits = await ontoTip(located, commit, inverse, { byWord: false, signal });
  if ('refused' in edits) return edits;
  return finish(order, located, {
    kind: 'revert-commit',
    edits,
    reverts: commit.id,
    claim: { object, action: 'change' },
    title: `Revert "${commit.subject}"`,
    body: {
      cause: `Commit ${nameCommit(commit)} changed ${describeRef(object)}.`,
      change: `${inFiles(edits)}, take back the whole commit. Later commits stay.`,
      why: 'The fault could not be narrowed to one part of that commit.',
      expect: `Once this is applied, ${describeRef(order.finding.object)} works as it did before that commit.`,
      risk: 'Whatever else the commit was meant to do is taken back too.',
    },
  });
}
