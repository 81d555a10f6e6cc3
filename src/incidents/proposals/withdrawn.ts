import type { ProposalRecord } from '../../domain/proposal-work.ts';
import type { Transaction } from '../../domain/work.ts';
import { afterPull } from './pull.ts';
import { commentMarker, type FlowOptions, failureOf, forgeOf, type Outcome } from './step.ts';

const watchedMs = 7 * 86_400_000;
const shortestPollMs = 5000;
const longestPollMs = 3_600_000;
const farewellAttempts = 5;
const farewell = 'Lookout no longer proposes this change. You can close this pull request.';

/** Whether a later proposal has pushed to the same branch, and so follows the pull request itself. */
async function hasHeir(tx: Transaction, { proposal, progress }: ProposalRecord): Promise<boolean> {
  const isHeir = (other: ProposalRecord): boolean =>
    other.proposal.id !== proposal.id &&
    other.progress.branch === progress.branch &&
    Date.parse(other.proposal.createdAt) >= progress.since &&
    Boolean(other.progress.pushed || other.proposal.published);
  for (const need of await tx.proposals.needs(proposal.id)) {
    if ((await tx.proposals.forCause(need)).some(isHeir)) return true;
  }
  return false;
}

/**
 * One look at a closed proposal that left a pull request. It says there that Lookout no longer stands behind it, and
 * for a week it still notices a merge, which changes the cluster all the same.
 */
export async function watchWithdrawn(
  record: ProposalRecord,
  options: FlowOptions,
  signal: AbortSignal,
): Promise<Outcome> {
  const { proposal, progress } = record;
  const { published } = proposal;
  const age = options.now() - progress.since;
  if (!published || options.policy.shadow || age > watchedMs) return { againAt: null };
  const forge = forgeOf(proposal, options);
  const pull = await forge.state(published, signal);
  if (pull.outcome === 'rejected' || (await options.store.transact((tx) => hasHeir(tx, record))))
    return { againAt: null };
  if (pull.outcome === 'retry') return failureOf(pull);
  if (pull.value.state === 'closed') return { againAt: null };
  const merged = afterPull(record, published, pull.value);
  if (merged) return { ...merged, progress: { ...merged.progress, withdrawn: true, declined: undefined } };

  if (!progress.saidSo && published.number !== null) {
    const reply = await forge.comment?.(published.number, commentMarker, farewell, signal);
    if (reply?.outcome === 'retry' && progress.failures < farewellAttempts) return failureOf(reply);
  }
  const waitMs = Math.round(Math.min(Math.max(age / 10, shortestPollMs), longestPollMs));
  return { againAt: options.now() + waitMs, progress: { saidSo: true } };
}
