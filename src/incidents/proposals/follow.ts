import { conflictLead } from '../../domain/proposal-words.ts';
import type { ProposalRecord } from '../../domain/proposal-work.ts';
import { hasExpired, lapsed } from './decide.ts';
import { standingNeeds, unneeded } from './needs.ts';
import { afterPull } from './pull.ts';
import { compare } from './shadow.ts';
import { type FlowOptions, failureOf, forgeOf, type Outcome } from './step.ts';

const shortestPollMs = 2000;
const longestPollMs = 120_000;
const conflictCheckMs = 15_000;

/** A twentieth of its age: a prompt merge is seen within seconds, and an old pull request costs a forge little. */
function nextLook({ proposal, progress }: ProposalRecord, now: number): number {
  const waitMs = Math.min(Math.max((now - progress.since) / 20, shortestPollMs), longestPollMs);
  return Math.min(now + Math.round(waitMs), proposal.expiresAt ? Date.parse(proposal.expiresAt) : Infinity);
}

/** Its own merge changes its files too, a moment before the forge says so. So a conflict counts at the second sight. */
async function checkConflict(record: ProposalRecord, options: FlowOptions, signal: AbortSignal): Promise<Outcome> {
  const { conflicts = 0, checkedAt = record.progress.since, since } = record.progress;
  const now = options.now();
  const againAt = nextLook(record, now);
  if (conflicts !== 1 && now - checkedAt < conflictCheckMs) return { againAt };
  const fresh = await options.drafter.refresh(record.proposal.patch, signal);
  if ('refused' in fresh && fresh.passing) return { againAt, progress: { checkedAt: now } };
  const progress = { since, checkedAt: now, conflicts: 'refused' in fresh ? Math.min(conflicts + 1, 2) : 0 };
  if ('refused' in fresh && conflicts === 1) {
    return { state: 'open', reason: `${conflictLead} ${fresh.refused}`, progress };
  }
  if ('patch' in fresh && conflicts === 2) return { state: 'open', reason: 'It fits its base branch again.', progress };
  return { againAt, progress };
}

/** One look at a proposal that waits for people: to read it, to decide on it, or to merge it. */
export async function follow(record: ProposalRecord, options: FlowOptions, signal: AbortSignal): Promise<Outcome> {
  const { proposal, progress } = record;
  const { state, published, expiresAt } = proposal;
  // Read before the forge is: the merge that ends an incident must be seen as one.
  const needed = (await options.store.transact((tx) => standingNeeds(tx, proposal))).length > 0;
  const pull = published && (await forgeOf(proposal, options).state(published, signal));
  if (pull?.outcome === 'retry') return failureOf(pull);
  const ended = published && pull?.outcome === 'done' && afterPull(record, published, pull.value);
  if (ended) return ended;

  const now = options.now();
  if (hasExpired(proposal, now)) return { state: 'closed', reason: lapsed, proposal: { expiresAt } };
  if (!needed && proposal.shadow) return compare(record, options, signal);
  if (!needed) return { state: 'closed', reason: unneeded, quiet: state === 'reported' && !published };
  if (pull?.outcome === 'rejected') return { failed: pull.reason, afterMs: longestPollMs };
  if (state === 'open') return checkConflict(record, options, signal);
  // No incident's end will finish it. Until then, the same request finds it.
  const shown = state === 'reported' && proposal.incident === null && !published;
  return { againAt: shown && now - progress.since >= options.policy.approvalExpiry ? null : nextLook(record, now) };
}
