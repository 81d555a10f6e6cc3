import type { RunReader } from '../../domain/run-queue.ts';
import type { TaskHead } from '../../domain/tasks.ts';
import type { Transaction } from '../../domain/work.ts';
import { ended } from '../../incidents/runs/withdraw.ts';
import { accountOf, writesOf } from '../../incidents/runs/writes.ts';

/** Whether the call that a card is blocked on was decided, at whichever desk, or has expired. */
export async function isDecided(runs: RunReader, { needs }: TaskHead): Promise<boolean> {
  const approval = needs?.approval;
  return approval !== undefined && (await runs.head(approval.run))?.waitingFor?.call !== approval.call;
}

/** Cancelling takes no write back, so an agent's card says which its run has made. */
export async function writesSoFar({ tasks, runs }: Transaction, id: string): Promise<string> {
  const kept = (await tasks.whole(id))?.kept as { run?: string } | undefined;
  const trajectory = kept?.run === undefined ? undefined : (await runs.get(kept.run))?.trajectory;
  return accountOf(trajectory ? writesOf(trajectory) : []);
}

/** Ends the runs of cards that are cancelled, so that no call of theirs can be approved or made any more. */
export async function withdrawRuns({ runs }: Transaction, cards: readonly TaskHead[], now: number): Promise<void> {
  const ids = new Set(cards.map(({ id }) => id));
  const awaited = new Set(cards.map(({ needs }) => needs?.approval?.run));
  const [outcome, reason] = ['superseded', 'Its task was cancelled.'] as const;
  for (const run of await runs.unfinished()) {
    if (!ids.has(run.task ?? '') && !awaited.has(run.id)) continue;
    await runs.save(run.state === 'running' ? { ...run, outcome, reason } : ended(run, outcome, reason), now);
  }
}
