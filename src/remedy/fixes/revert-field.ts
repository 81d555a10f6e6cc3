import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { diff, inline, isWithin, NOT_KNOWN, valueAt } from '../../domain/field-paths.ts';
import type { FileEdit, Located } from '../../domain/gitops.ts';
import { describeRef, type Ref } from '../../domain/objects.ts';
import type { Drafted } from '../../domain/proposals.ts';
import { locate } from '../locate/locate.ts';
import type { Refusal } from '../locate/reads.ts';
import { isManifest } from '../locate/snapshot.ts';
import { culpritOf, type Deed, type Guilty, isWhole } from './culprit.ts';
import { narrowByRendering, narrowByText } from './narrow.ts';
import { alreadyReverted, laterCommit, ontoTip, overtaken } from './onto-tip.ts';
import type { FixOrder } from './order.ts';
import { setFields } from './placing.ts';
import { finish, objectIn, renderAt } from './rendering.ts';
import { differsInGit, isExact, typedLike } from './reported.ts';
import { revertCommit } from './revert-commit.ts';
import { undoingsOf, undone } from './undoings.ts';
import { describeMove, inFiles, nameCommit, nameFields, notInGit } from './words.ts';

/** What is gone from the cluster is looked for where the objects that need it come from. */
async function locateChanged(
  { finding, worktrees, read, signal }: FixOrder,
  { object, via }: Deed,
): Promise<Located | Refusal> {
  const find = (each: Ref): Promise<Located | Refusal> =>
    locate({ object: each, cluster: object.cluster, worktrees, read, signal });
  const located = await find(object);
  if (!('refused' in located) || located.passing || via !== 'delete') return located;
  for (const neighbour of [finding.object, ...finding.affected.slice(0, 3)]) {
    const beside = await find(neighbour);
    if ('refused' in beside) continue;
    const { origin } = beside;
    const path = origin.type === 'plain' && isManifest(origin.path) ? posix.dirname(origin.path) : origin.path;
    return { ...beside, origin: { ...origin, path }, rendered: undefined };
  }
  return located;
}

/** The edits on the newest commit. Undefined when the guilty fields cannot be tied to a part of the commit. */
async function narrowed(
  located: Located,
  change: Deed,
  guilty: Guilty,
  signal: AbortSignal,
): Promise<FileEdit[] | Refusal | undefined> {
  const { commit } = guilty;
  async function stateAt(id: string, edits: FileEdit[] = []): Promise<unknown[] | undefined> {
    const objects = await renderAt(located, id, edits, signal);
    const object = objectIn(objects, change.object);
    return (
      objects && [
        object !== undefined,
        ...(isWhole(change) ? [] : change.fields.map(({ path }) => valueAt(object, path))),
      ]
    );
  }
  const all = guilty.edits.flatMap(undoingsOf);
  const [good, bad, now] = [
    await stateAt(commit.parent ?? commit.id),
    await stateAt(commit.id),
    await stateAt(located.base.commit),
  ];
  if (!good || !bad || !now || isDeepStrictEqual(good, bad)) {
    const pieces = narrowByText(all, change.fields);
    return pieces && ontoTip(located, commit, undone(pieces), { byWord: true, signal });
  }
  if (isDeepStrictEqual(now, good)) return alreadyReverted(commit);
  // A later edit of a file in a ConfigMap may be to other lines, which the merge will tell.
  const isOvertaken = (state: unknown[] = bad): boolean =>
    state.some((value, at) => {
      const [old, guilty] = [good[at], bad[at]];
      const isThird = ![old, guilty].some((each) => isDeepStrictEqual(each, value));
      return isThird && !isDeepStrictEqual(old, guilty) && !inline(value).includes('\n');
    });
  if (isOvertaken(now)) {
    const later = await laterCommit(located, commit, [], async (id) => isOvertaken(await stateAt(id)), signal);
    return overtaken(commit, later, `${nameFields(change.fields)} of ${describeRef(change.object)}`);
  }
  const suffices = async (pieces: typeof all): Promise<boolean> =>
    isDeepStrictEqual(await stateAt(commit.id, undone(pieces)), good);
  if (!(await suffices(all))) return undefined;
  const edits = await ontoTip(located, commit, undone(await narrowByRendering(all, suffices)), {
    byWord: true,
    signal,
  });
  if ('refused' in edits || !isDeepStrictEqual(await stateAt(located.base.commit, edits), now)) return edits;
  return overtaken(commit, undefined, `what sets ${nameFields(change.fields)}`);
}

async function fromHistory(order: FixOrder, located: Located, change: Deed, guilty: Guilty): Promise<Drafted> {
  const { object, fields, via } = change;
  const { commit } = guilty;
  const edits = await narrowed(located, change, guilty, order.signal);
  if (!edits) return revertCommit(order, located, object, commit);
  if ('refused' in edits) return edits;
  const mended = objectIn(await renderAt(located, located.base.commit, edits, order.signal), object);
  const besides = (located.rendered && mended && !isWhole(change) ? diff(located.rendered, mended) : []).filter(
    ({ path }) => !fields.some((each) => isWithin(path, each.path) || isWithin(each.path, path)),
  );
  const moves = fields.map(({ path, from, to }) =>
    from === NOT_KNOWN ? `restore ${nameFields([{ path }])}` : describeMove({ path, from: to, to: from }),
  );
  const action = via === 'delete' ? 'create' : via === 'create' ? 'delete' : 'change';
  const what = isWhole(change) ? describeRef(object) : `${nameFields(fields)} of ${describeRef(object)}`;
  const verb = { create: 'Restore', delete: 'Remove', change: 'Revert' }[action];
  return finish(order, located, {
    kind: 'revert-field',
    edits,
    reverts: commit.id,
    claim: { object, action, ...(action === 'change' && { paths: fields.map(({ path }) => path) }) },
    title: `${verb} ${what}`,
    body: {
      cause: `Commit ${nameCommit(commit)} ${{ create: 'deleted', delete: 'added', change: 'changed' }[action]} ${what}.`,
      change: `${inFiles(edits)}, ${isWhole(change) ? `${verb.toLowerCase()} it` : moves.join('; ')}, as it was before that commit.`,
      why: `${change.summary.replace(/^Began /, 'The fault began ')}. Any other change in that commit, and every later commit, stays.`,
      expect: `Once this is applied, ${describeRef(order.finding.object)} works as it did before that commit.`,
      risk: `Whatever that change was meant to do is taken back.${besides.length > 0 ? ` The same lines also set ${nameFields(besides)}.` : ''}`,
    },
  });
}

/** With no commit to go back to, the cluster's own history may know the old value. */
async function fromReport(order: FixOrder, located: Located, change: Deed): Promise<Drafted | undefined> {
  const { object, fields } = change;
  const { rendered } = located;
  const drifted = rendered && !isWhole(change) ? fields.find((field) => differsInGit(rendered, field)) : undefined;
  if (drifted) return notInGit(object, drifted.path, drifted.to);
  const wanted = fields.flatMap(({ path, from, to }) =>
    isExact(from) && isExact(to) ? { path, from: to, to: typedLike(valueAt(rendered, path), from) } : [],
  );
  if (isWhole(change) || wanted.length === 0 || wanted.length < fields.length) {
    if (order.finding.remedy.edit) return undefined;
    return {
      refused: `No commit in ${located.worktree.name} made this change to ${describeRef(object)}, and the report does not hold the whole of what was there before. Restore it by hand, or sync if Git is right.`,
    };
  }
  return setFields(
    order,
    { object, located, fields: wanted },
    {
      kind: 'revert-field',
      title: `Revert ${nameFields(fields)} of ${describeRef(object)}`,
      why: `${change.summary}. No commit shows that change, so the old value is the one that the cluster recorded.`,
      expect: `Once this is applied, ${describeRef(order.finding.object)} works as it did before the change.`,
      risk: 'Whatever that change was meant to do is taken back.',
    },
  );
}

/** The cluster keeps no record of a deletion, but Git may show the commit that took away what is missing. */
export async function restoreDeleted(order: FixOrder): Promise<Drafted | undefined> {
  const { cause, object } = order.finding;
  const restorable = cause.endsWith('-missing') && object.kind !== 'Secret';
  if (!restorable || (await order.read.get(object)).state !== 'absent') return undefined;
  const summary = `${describeRef(object)} is still needed`;
  const change: Deed = { object, via: 'delete', fields: [], summary };
  const located = await locateChanged(order, change);
  if ('refused' in located) return located.passing ? located : undefined;
  if (located.rendered) return { refused: `Git still has ${describeRef(object)}. Sync or apply what Git has.` };
  const guilty = await culpritOf(located, change, order.signal);
  return guilty && fromHistory(order, located, change, guilty);
}

/** Takes back the change that the finding blames, and no more of it than the fault needs. */
export async function revertField(order: FixOrder): Promise<Drafted | undefined> {
  const { change } = order.finding;
  if (!change) return undefined;
  const located = await locateChanged(order, change);
  if ('refused' in located) return located;
  const guilty = await culpritOf(located, change, order.signal);
  return guilty?.commit.parent ? fromHistory(order, located, change, guilty) : fromReport(order, located, change);
}
