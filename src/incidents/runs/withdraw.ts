import type { IncidentHead } from '../../domain/incidents.ts';
import type { Report } from '../../domain/report.ts';
import type { RunHead, RunOutcome } from '../../domain/run-queue.ts';
import type { Transaction } from '../../domain/work.ts';

export function ended(run: RunHead, outcome: RunOutcome, reason: string | null = null): RunHead {
  return { ...run, state: 'done', outcome, reason, lease: null, dueAt: null, waitingFor: null, decision: null };
}

/** The run that is still to revise the incident's report. There is at most one. */
export async function pendingRun(tx: Transaction, incident: string): Promise<RunHead | undefined> {
  return (await tx.runs.unfinished(incident)).find(({ question, outcome }) => question === null && outcome === null);
}

/** A running run keeps its slot until its worker has stopped, and has stored what it did. */
export async function withdrawRun(tx: Transaction, incident: string, reason: string, now: number): Promise<boolean> {
  const run = await pendingRun(tx, incident);
  if (!run) return false;
  const outcome = 'superseded';
  const withdrawn: RunHead = run.state === 'running' ? { ...run, outcome, reason } : ended(run, outcome, reason);
  // A run that has waited for approval has a report of its own, which says that more is to come.
  const report = (await tx.runs.get(run.id))?.report;
  await tx.runs.save(withdrawn, now, report ? { report: unanswered(report, reason) } : {});
  return true;
}

/** The report as the last word, saying why the model has not added to it. */
export function unanswered(report: Report, reason: string): Report {
  const closed: Report = { ...report, final: true, gaps: [...report.gaps, { source: 'model', reason }] };
  if (!report.model) return closed;
  const { waitingFor, ...model } = report.model;
  return { ...closed, model: { ...model, state: 'failed' } };
}

export async function storeRevision(tx: Transaction, head: IncidentHead, report: Report, now: number): Promise<Report> {
  head.revision += 1;
  const revised = { ...report, revision: head.revision };
  await tx.incidents.putReport(head.id, revised, now);
  return revised;
}

/** Leaves nothing to follow the message that tells of the incident's end. */
export async function withdrawAtEnd(tx: Transaction, head: IncidentHead, now: number): Promise<void> {
  const reason = 'The incident ended before the model answered.';
  const report = (await withdrawRun(tx, head.id, reason, now)) && (await tx.incidents.report(head));
  if (report) await storeRevision(tx, head, unanswered(report, reason), now);
}
