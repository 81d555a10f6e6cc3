import type { Published, PullState } from '../../domain/gitops.ts';
import type { ProposalRecord } from '../../domain/proposal-work.ts';
import { branchFor } from './file.ts';
import type { Move } from './move.ts';

export function nameOf({ number, branch }: Published): string {
  return number === null ? `The branch ${branch}` : `Pull request ${number}`;
}

/** What follows from a merge, or from a person closing the pull request. Undefined while it is open. */
export function afterPull(record: ProposalRecord, published: Published, pull: PullState): Move | undefined {
  const { proposal, progress } = record;
  const { superseded } = progress;
  if (pull.state === 'open') return undefined;
  if (pull.state === 'merged') {
    const earlier = superseded ? ' with the earlier diff' : '';
    return {
      state: 'verifying',
      reason: `${nameOf(published)} was merged${earlier}. Lookout is checking whether it helps.`,
      proposal: { merged: { commit: pull.commit, at: pull.at }, patch: superseded ?? proposal.patch },
      progress: { superseded: undefined },
    };
  }
  const reason = `${nameOf(published)} was closed without a merge.`;
  if (!superseded || superseded.digest === proposal.patch.digest) {
    return { state: 'closed', reason, progress: { declined: true }, finished: true };
  }
  // What was turned down is the earlier diff. The newer one goes on, to a branch of its own.
  return {
    state: proposal.state,
    reason: `${reason} It held the earlier diff.`,
    proposal: { published: null },
    progress: { superseded: undefined, branch: `${branchFor(proposal.id, proposal.patch)}-${proposal.events.length}` },
    quiet: true,
  };
}
