import type { RunReader } from '../../domain/run-queue.ts';
import type { TaskHead } from '../../domain/tasks.ts';
import type { Transaction } from '../../domain/work.ts';
import { ended } from '../../incidents/runs/withdraw.ts';

/** Whether the call that a card is blocked on was decided, at whichever desk, or has expired. */
export async function isDecided(runs: RunReader, { needs }: TaskHead): Promise<boolean> {
  const approval = needs?.approval;
  return approval !== undefined && (await runs.head(approval.run))?.waitingFor?.call !== approval.call;
}

/** Ends the run of a card that is cancelled, so that no call of its can be approved or made any more. */
export async function withdrawRunOf(tx: Transaction, { id, kind }: TaskHead, now: number): Promise<void> {
  const run = kind === 'agent' && (await tx.runs.unfinished()).find(({ task }) => task === id);
  if (!run) return;
  const [outcome, reason] = ['superseded', 'Its task was cancelled.'] as const;
  await tx.runs.save(run.state === 'running' ? { ...run, outcome, reason } : ended(run, outcome, reason), now);
}
