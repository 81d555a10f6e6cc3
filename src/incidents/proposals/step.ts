// What the steps of a proposal's life have in common.
import type { Forge, ForgeReply, Worktree } from '../../domain/gitops.ts';
import type { JournalStore } from '../../domain/ports.ts';
import type { Progress, ProposalRecord } from '../../domain/proposal-work.ts';
import type { Drafter, Proposal, Verifier } from '../../domain/proposals.ts';
import { LeaseLost, type Store, type Transaction } from '../../domain/work.ts';
import type { Observe } from '../activity.ts';
import type { FilingOptions } from './file.ts';
import type { Move } from './move.ts';

export interface FlowOptions extends FilingOptions {
  store: Store;
  drafter: Drafter;
  verifier: Verifier;
  /** By the repository's name, for those that are writable. */
  forges: ReadonlyMap<string, Forge>;
  /** These two show shadow mode what people did. */
  worktrees: readonly Worktree[];
  journal: Pick<JournalStore, 'about'>;
  /** The pull request's Markdown. */
  bodyOf(proposal: Proposal): string;
  redact: readonly RegExp[];
  /** Of an entry in memory, in milliseconds. */
  expireAfter?: number;
  observe: Observe;
  now(): number;
}

/** The proposal stays in its state, and no event is added. `againAt` is null when nothing is left to do. */
export interface Stay {
  againAt: number | null;
  reason?: string;
  progress?: Partial<Progress>;
}

export interface Failure {
  failed: string;
  afterMs?: number | undefined;
}

export type Outcome = Move | Stay | Failure;

/** The proposal as it is now, which may have more events than when it was claimed. Throws `LeaseLost`. */
export async function held(tx: Transaction, claimed: ProposalRecord): Promise<ProposalRecord> {
  const record = await tx.proposals.record(claimed.proposal.id);
  if (!record || record.lease !== claimed.lease) throw new LeaseLost();
  return record;
}

const gone = async (): Promise<ForgeReply<never>> => ({
  outcome: 'rejected',
  reason: 'Its repository is no longer configured as writable.',
});

export function forgeOf({ patch }: Proposal, { forges }: FlowOptions): Forge {
  return forges.get(patch.repository) ?? { publish: gone, find: gone, state: gone };
}

export function failureOf(reply: Exclude<ForgeReply<unknown>, { outcome: 'done' }>): Failure {
  return { failed: reply.reason, afterMs: reply.outcome === 'retry' ? reply.afterMs : undefined };
}

/** Lookout cannot close a pull request, so it says in one comment where the proposal stands. */
export const commentMarker = 'proposal';
