import { messageOf } from '../../domain/errors.ts';
import type { ProposalRecord } from '../../domain/proposal-work.ts';
import { clip, iso, sentence } from '../../domain/text.ts';
import { LeaseLost, type Transaction } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { rememberOutcome } from '../verify/remember.ts';
import { backoffMs, insist } from '../worker.ts';
import { follow } from './follow.ts';
import { judge } from './judge.ts';
import { move } from './move.ts';
import { publish } from './publish.ts';
import { type Failure, type FlowOptions, held, type Outcome, type Stay } from './step.ts';
import { watchWithdrawn } from './withdrawn.ts';

const stepMs = 180_000;
const longestWaitMs = 3_600_000;

function stepFor({ proposal: { state } }: ProposalRecord): typeof publish {
  if (state === 'publishing') return publish;
  if (state === 'verifying') return judge;
  return state === 'closed' ? watchWithdrawn : follow;
}

export function failureFrom(error: unknown, { redact }: FlowOptions): Failure {
  if (error instanceof LeaseLost) throw error;
  return { failed: sentence(clip(createRedactor(redact).text(messageOf(error)))) };
}

function retry({ proposal, progress }: ProposalRecord, { failed, afterMs = 0 }: Failure, now: number): Stay {
  const failures = progress.failures + 1;
  const againAt = now + Math.max(backoffMs(failures), Math.min(afterMs, longestWaitMs));
  // In any other state, the reason that it has says more than that one look failed.
  return { againAt, progress: { failures }, ...(proposal.state === 'publishing' && { reason: failed }) };
}

async function keep(tx: Transaction, claimed: ProposalRecord, outcome: Outcome, options: FlowOptions): Promise<void> {
  const now = options.now();
  const record = await held(tx, claimed);
  if ('state' in outcome) {
    const { proposal } = await move(tx, record, outcome, now);
    const judged = proposal.state === 'worked' || proposal.state === 'did-not-help';
    if (judged) await rememberOutcome(tx, proposal, now, options.expireAfter);
    return;
  }
  const { againAt, reason, progress } = 'failed' in outcome ? retry(record, outcome, now) : outcome;
  const reworded = reason !== undefined && reason !== record.proposal.reason;
  await tx.proposals.save({
    proposal: reworded ? { ...record.proposal, reason, updatedAt: iso(now) } : record.proposal,
    progress: { ...record.progress, failures: 0, ...progress },
    dueAt: againAt,
    lease: null,
  });
}

/** Takes one step with a claimed proposal, and stores it. Throws `LeaseLost`. */
export async function advance(claimed: ProposalRecord, stopping: AbortSignal, options: FlowOptions): Promise<void> {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(stepMs)]);
  const came = await stepFor(claimed)(claimed, options, signal).catch((error: unknown) => failureFrom(error, options));
  // What a step that was cut short concludes may only be the effect of the cut.
  const outcome = stopping.aborted ? { againAt: options.now() } : came;
  await insist(() => options.store.transact((tx) => keep(tx, claimed, outcome, options)), stopping);
  if (!('failed' in outcome)) return;
  const attempt = claimed.progress.failures + 1;
  options.observe({ type: 'proposal-stalled', proposal: claimed.proposal.id, attempt, reason: outcome.failed });
}
