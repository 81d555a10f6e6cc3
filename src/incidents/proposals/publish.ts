import { branchPrefix, type FileEdit, type Forge, type Published } from '../../domain/gitops.ts';
import type { ProposalRecord } from '../../domain/proposal-work.ts';
import type { Patch } from '../../domain/proposals.ts';
import { applySplices } from '../../remedy/patch/changes.ts';
import type { Move } from './move.ts';
import { standingNeeds, unneeded } from './needs.ts';
import { afterPull, nameOf } from './pull.ts';
import { commentMarker, type Failure, type FlowOptions, failureOf, forgeOf, held, type Outcome } from './step.ts';

function opened({ progress }: ProposalRecord, published: Published, patch: Patch): Move {
  const waits = published.number !== null && progress.draft ? 'is open as a draft' : 'is ready';
  return {
    state: 'open',
    reason: `${nameOf(published)} ${waits}. Nothing changes until a person merges it.`,
    proposal: { published, patch },
    progress: { superseded: undefined, tookOver: undefined },
  };
}

function givenUp({ progress }: ProposalRecord, reason: string): Move {
  const left = progress.pushed ? ` If the branch ${branchPrefix}${progress.branch} exists, delete it.` : '';
  return { state: 'closed', reason: `${reason}${left}` };
}

/** A step of its own, so that the branch's name is stored before anything is pushed to it. */
async function takeOver(forge: Forge, earlier: Published, now: number, signal: AbortSignal): Promise<Outcome> {
  const pull = await forge.state(earlier, signal);
  if (pull.outcome === 'retry') return failureOf(pull);
  const open = pull.outcome === 'done' && pull.value.state === 'open' && earlier.branch.startsWith(branchPrefix);
  const taken = open && { branch: earlier.branch.slice(branchPrefix.length), tookOver: true };
  return { againAt: now, progress: { earlier: undefined, ...taken } };
}

/** The patch's edits on the commit that it was drafted for. None if its repository is no longer configured. */
async function editsOf(patch: Patch, { worktrees }: FlowOptions, signal: AbortSignal): Promise<FileEdit[] | Failure> {
  const worktree = worktrees.find(({ name }) => name === patch.repository);
  if (!worktree) return [];
  const edits: FileEdit[] = [];
  for (const { path, splices } of patch.files) {
    const read = await worktree.read(patch.base.commit, path, signal);
    if (read.state === 'unknown' && read.obstacle === 'failed') return { failed: `${path} could not be read.` };
    edits.push({ path, before: read.value ?? null, after: applySplices(read.value ?? null, splices) });
  }
  return edits;
}

/** Whether the commit leaves the files as the patch makes them. */
async function isIn(commit: string, patch: Patch, options: FlowOptions, signal: AbortSignal): Promise<boolean> {
  const worktree = options.worktrees.find(({ name }) => name === patch.repository);
  if ((await worktree?.tip(signal))?.state !== 'present') return false;
  const edits = await editsOf(patch, options, signal);
  if ('failed' in edits) return false;
  const reads = await Promise.all(edits.map(({ path }) => worktree?.read(commit, path, signal)));
  return edits.every(({ after }, at) => reads[at]?.state !== 'unknown' && (reads[at]?.value ?? null) === after);
}

/** An attempt whose answer was lost may have opened a pull request, and the conflict may be its own merge. */
async function afterConflict(
  record: ProposalRecord,
  why: string,
  options: FlowOptions,
  signal: AbortSignal,
): Promise<Outcome> {
  const { proposal, progress } = record;
  const { patch } = proposal;
  if (!progress.pushed) return givenUp(record, `Nothing was pushed. ${why}`);
  if (proposal.published) return givenUp(record, why);
  const edits = await editsOf(patch, options, signal);
  if ('failed' in edits) return edits;
  const forge = forgeOf(proposal, options);
  const { branch: name, draft } = progress;
  const found = await forge.find({ name, base: patch.base, edits, title: patch.title, body: '', draft }, signal);
  if (found.outcome === 'retry') return failureOf(found);
  if (found.outcome === 'rejected' || !found.value) return givenUp(record, why);
  const published = found.value;
  const pull = await forge.state(published, signal);
  if (pull.outcome !== 'done') return failureOf(pull);
  const ended = afterPull(record, published, pull.value);
  return ended ? { ...ended, proposal: { published, ...ended.proposal } } : opened(record, published, patch);
}

async function attempt(record: ProposalRecord, options: FlowOptions, signal: AbortSignal): Promise<Outcome> {
  const { store, drafter, now } = options;
  const { proposal, progress } = record;
  const forge = forgeOf(proposal, options);
  if (proposal.published) {
    const pull = await forge.state(proposal.published, signal);
    if (pull.outcome !== 'done') return failureOf(pull);
    // An update whose answer was lost may have put the newer diff there before the merge.
    const updated =
      progress.pushed &&
      pull.value.state === 'merged' &&
      (await isIn(pull.value.commit, proposal.patch, options, signal));
    const holding = updated ? { ...record, progress: { ...progress, superseded: undefined } } : record;
    const ended = afterPull(holding, proposal.published, pull.value);
    if (ended) return ended;
  }
  if (!progress.pushed && (await store.transact((tx) => standingNeeds(tx, proposal))).length === 0) {
    return { state: 'closed', reason: unneeded, quiet: !progress.told };
  }
  if (progress.earlier) return takeOver(forge, progress.earlier, now(), signal);

  const fresh = await drafter.refresh(proposal.patch, signal);
  if ('refused' in fresh) {
    return fresh.passing ? { failed: fresh.refused } : afterConflict(record, fresh.refused, options, signal);
  }
  const { patch, edits } = fresh;
  if (patch.unrendered !== undefined) return { failed: `It can no longer be rendered. ${patch.unrendered}` };
  if (patch.digest !== proposal.patch.digest)
    return givenUp(record, 'The diff is no longer the one that was proposed.');

  await store.transact(async (tx) => {
    const current = await held(tx, record);
    await tx.proposals.save({ ...current, progress: { ...current.progress, pushed: true } });
  });
  const body = options.bodyOf({ ...proposal, patch });
  const { branch: name, draft } = progress;
  const reply = await forge.publish({ name, base: patch.base, edits, title: patch.title, body, draft }, signal);
  if (reply.outcome === 'retry') return failureOf(reply);
  if (reply.outcome === 'rejected') return givenUp(record, `It could not be published. ${reply.reason}`);
  const { number } = reply.value;
  if (progress.tookOver && number !== null) {
    await forge.comment?.(number, commentMarker, 'Lookout proposes this again: the fault is back.', signal);
  }
  return opened(record, reply.value, patch);
}

/** Safe to repeat after a crash at any point. It is tried for as long as an approval lasts. */
export async function publish(record: ProposalRecord, options: FlowOptions, signal: AbortSignal): Promise<Outcome> {
  const { policy, now } = options;
  const { proposal, progress } = record;
  if (policy.shadow) return { ...givenUp(record, 'Shadow mode was turned on before it was published.'), quiet: true };
  const late = now() - progress.since >= policy.approvalExpiry;
  const tooLate = ({ failed }: Failure): Move => givenUp(record, `It could not be published in time. ${failed}`);
  if (late && !progress.pushed)
    return tooLate({ failed: progress.failures > 0 ? proposal.reason : 'Ask for it again.' });
  const outcome = await attempt(record, options, signal);
  return late && 'failed' in outcome && !signal.aborted ? tooLate(outcome) : outcome;
}
