import type { Progress, ProposalRecord } from '../../domain/proposal-work.ts';
import type { Proposal, ProposalState } from '../../domain/proposals.ts';
import { iso } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { tellAll } from './tell.ts';

export interface Move {
  state: ProposalState;
  reason: string;
  by?: string | undefined;
  proposal?: Partial<Proposal>;
  progress?: Partial<Progress>;
  /** Nobody is told. */
  quiet?: boolean;
  /** Nothing is left to do, although its state is no final one. */
  finished?: boolean;
}

const mostEvents = 100;
const judged: readonly ProposalState[] = ['worked', 'did-not-help', 'unverified'];

/** Past the bound, the oldest go, but never the first. */
export function withEvent({ events }: Proposal, event: Proposal['events'][number]): Proposal['events'] {
  return [...events.slice(0, 1), ...events.slice(1).slice(2 - mostEvents), event];
}

/** Stores a step in a proposal's life with the messages that tell of it. Whoever held its lease loses it. */
export async function move(tx: Transaction, record: ProposalRecord, step: Move, now: number): Promise<ProposalRecord> {
  const { state, reason, by } = step;
  const events = withEvent(record.proposal, { at: iso(now), state, reason, ...(by && { by }) });
  const expiry = state === 'awaiting-approval' ? {} : { expiresAt: null };
  const proposal = { ...record.proposal, ...expiry, ...step.proposal, state, reason, events, updatedAt: iso(now) };
  const tells = !step.quiet && !proposal.shadow && state !== 'publishing';
  const progress = { ...record.progress, since: now, failures: 0, ...step.progress, ...(tells && { told: true }) };
  // A closed one is still watched if it leaves a pull request behind.
  const finished = step.finished || judged.includes(state) || (state === 'closed' && !proposal.published);
  const next = { proposal, progress, dueAt: finished ? null : now, lease: null };
  const { id, incident, patch } = proposal;
  const news = { proposal: id, digest: patch.digest, incident, state, reason, by };
  await tx.proposals.save(next, { type: 'proposal-changed', ...news });
  if (tells) await tellAll(tx, proposal, progress.channels, now);
  return next;
}
