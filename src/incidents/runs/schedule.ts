import type { IncidentHead } from '../../domain/incidents.ts';
import { type Report, severities } from '../../domain/report.ts';
import type { RunHead } from '../../domain/run-queue.ts';
import { duration } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { type Consultant, wantsModel } from '../consult.ts';
import { type Occasion, tell } from '../notify.ts';
import { ended, pendingRun, storeRevision, unanswered, withdrawRun } from './withdraw.ts';

/** When incidents go to the model, and how many runs it takes at once. */
export interface ModelPolicy extends Pick<Consultant, 'use'> {
  concurrency: number;
}

const queuedPerSlot = 10;
const longestQueueMs = 900_000;

/** Ends a run that has no result. Its incident's report becomes final, and those who expect more are told why. */
export async function giveUp(
  tx: Transaction,
  run: RunHead,
  { outcome, reason }: { outcome: 'failed' | 'skipped'; reason: string },
  occasion: Occasion,
): Promise<void> {
  const { now } = occasion;
  const head = run.incident && run.question === null ? await tx.incidents.head(run.incident) : undefined;
  // A question has a report only if it has waited for approval.
  const latest = head ? await tx.incidents.report(head) : (await tx.runs.get(run.id))?.report;
  if (!latest) return tx.runs.save(ended(run, outcome, reason), now);
  const closed: Report = { ...unanswered(latest, reason), status: outcome === 'failed' ? 'degraded' : latest.status };
  const report = head ? await storeRevision(tx, head, closed, now) : closed;
  await tx.runs.save(ended(run, outcome, reason), now, { report });
  if (head) await tellUnlessOver(tx, head, occasion);
}

/** While a re-fire may still be a flap, people have last heard `resolved`, and the revision is only stored. */
export function tellUnlessOver(tx: Transaction, head: IncidentHead, occasion: Occasion): Promise<void> {
  return head.told === 'open' ? tell(tx, 'report', head, occasion) : tx.incidents.save(head, occasion.now);
}

export function skipStale(tx: Transaction, run: RunHead, occasion: Occasion): Promise<void> {
  const reason = `The model was not asked: it was busy with other work for ${duration(longestQueueMs)}.`;
  return giveUp(tx, run, { outcome: 'skipped', reason }, occasion);
}

/** Keeps a queued run's place in step with its incident's severity. */
export async function raiseRun(tx: Transaction, head: IncidentHead, now: number): Promise<void> {
  const run = await pendingRun(tx, head.id);
  const priority = severities.indexOf(head.severity);
  if (run && priority < run.priority) await tx.runs.save({ ...run, priority }, now);
}

/** For a new diagnosis by code. Replaces the run for the previous one, and returns the report as it is to be stored. */
export async function scheduleRun(
  tx: Transaction,
  { head, report, model }: { head: IncidentHead; report: Report; model: ModelPolicy | undefined },
  occasion: Occasion,
): Promise<Report> {
  const { now } = occasion;
  if (head.revision > 0) await withdrawRun(tx, head.id, 'The incident has a newer diagnosis.', now);
  if (!model || head.resolvedAt !== null || !wantsModel(model, report)) return report;
  const priority = severities.indexOf(head.severity);
  const queued = (await tx.runs.unfinished()).filter(({ state, dueAt }) => state === 'queued' && dueAt !== null);
  const last = queued.at(-1);
  if (last && queued.length >= queuedPerSlot * model.concurrency) {
    const reason = `The model was not asked: its queue is full, with ${queued.length} incidents at least as severe.`;
    if (last.priority <= priority) return unanswered(report, reason);
    await giveUp(tx, last, { outcome: 'skipped', reason }, occasion);
  }
  const order = { cluster: head.cluster, incident: head.id, question: null, namespace: null, askedBy: null, priority };
  await tx.runs.add(order, now, now + longestQueueMs);
  return { ...report, final: false };
}
