import type { ProposalRecord } from '../../domain/proposal-work.ts';
import type { Decided, Proposal, ProposalDecision } from '../../domain/proposals.ts';
import { clip, iso } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { type Move, move, withEvent } from './move.ts';

type Refused = Extract<Decided, { refused: string }>;

const mostRefusals = 20;
const refusalMark = 'A decision was refused: ';

export const lapsed = 'Nobody decided in time. Ask for a new proposal if it is still wanted.';

export function hasExpired({ expiresAt }: Proposal, now: number): boolean {
  return expiresAt !== null && Date.parse(expiresAt) <= now;
}

function refusalOf(proposal: Proposal, digest: string, now: number): Refused | undefined {
  if (digest !== proposal.patch.digest) {
    return { refused: 'stale', reason: 'The proposal has another diff. Read it, and decide on that one.' };
  }
  if (proposal.approval) {
    const { approved, by } = proposal.approval;
    return { refused: 'used', reason: `The proposal was already ${approved ? 'approved' : 'denied'} by ${by}.` };
  }
  if (hasExpired(proposal, now)) return { refused: 'expired', reason: lapsed };
  if (proposal.state === 'awaiting-approval') return undefined;
  return { refused: 'used', reason: `The proposal is ${proposal.state}, and awaits no decision.` };
}

/** The proposal keeps its latest refusals. The audit log has all. */
function withRefusal(record: ProposalRecord, reason: string, by: string, now: number): ProposalRecord {
  const { proposal } = record;
  const refusals = proposal.events.filter((event) => event.reason.startsWith(refusalMark));
  const dropped = refusals.length >= mostRefusals ? refusals[0] : undefined;
  const kept = { ...proposal, events: proposal.events.filter((event) => event !== dropped) };
  const events = withEvent(kept, { at: iso(now), state: proposal.state, reason: `${refusalMark}${reason}`, by });
  return { ...record, proposal: { ...proposal, events } };
}

/** The caller has made sure that `by` is a named person who may approve. A worker does the rest. */
export async function decideProposal(tx: Transaction, decision: ProposalDecision, now: number): Promise<Decided> {
  const { id, digest, approved, by } = decision;
  const record = await tx.proposals.record(id);
  if (!record) return { refused: 'unknown', reason: 'There is no such proposal.' };
  const news = { type: 'proposal-decided', proposal: id, digest: clip(digest, 100), approved, by } as const;
  const refusal = refusalOf(record.proposal, digest, now);
  if (refusal) {
    await tx.proposals.save(withRefusal(record, refusal.reason, by, now), { ...news, refused: refusal.refused });
    return refusal;
  }
  const decided = { ...record, proposal: { ...record.proposal, approval: { by, at: iso(now), approved } } };
  await tx.proposals.save(decided, news);
  const step: Move = approved
    ? { state: 'publishing', reason: `Approved by ${by}.`, by }
    : { state: 'closed', reason: `Denied by ${by}.`, by, progress: { declined: true } };
  return { proposal: (await move(tx, decided, step, now)).proposal };
}
