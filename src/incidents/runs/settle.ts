import type { Report } from '../../domain/report.ts';
import type { RunHead } from '../../domain/run-queue.ts';
import type { Transaction } from '../../domain/work.ts';
import { conclude, reviseByRun } from '../conclude.ts';
import type { Occasion } from '../notify.ts';
import { approvalLastsMs, awaitedCall } from './approval.ts';
import type { RunResult } from './perform.ts';
import { giveUp, tellUnlessOver } from './schedule.ts';
import { ended } from './withdraw.ts';

type Reported = Extract<RunResult, { type: 'reported' }>;

function nextState(run: RunHead, { trajectory }: Reported, now: number): RunHead {
  const waitingFor = trajectory && awaitedCall(trajectory);
  if (waitingFor) {
    return { ...run, state: 'waiting', waitingFor, lease: null, decision: null, dueAt: now + approvalLastsMs };
  }
  return trajectory?.ending.state === 'failed'
    ? ended(run, 'failed', trajectory.ending.reason)
    : ended(run, 'answered');
}

function reportFor({ waitingFor }: RunHead, report: Report): Report {
  if (!waitingFor) return { ...report, final: true };
  const { model } = report;
  const shown = { ...waitingFor, ...model?.waitingFor, call: waitingFor.call };
  return { ...report, final: false, ...(model && { model: { ...model, waitingFor: shown } }) };
}

async function storeResult(tx: Transaction, run: RunHead, result: Reported, occasion: Occasion): Promise<void> {
  const { now } = occasion;
  const { basis, trajectory } = result;
  // By now the gate may have learnt that a word in the question is a secret.
  const question = run.question && (trajectory?.brief.question ?? run.question);
  const next = nextState({ ...run, question }, result, now);
  let report = reportFor(next, result.report);
  const head = basis && run.incident ? await tx.incidents.head(run.incident) : undefined;
  if (basis && head) {
    report = await reviseByRun(tx, head, { basis, report }, now);
    await tellUnlessOver(tx, head, occasion);
  }
  await tx.runs.save(next, now, { basis, report, trajectory });
}

/** Stores what an attempt came to. With `stopping`, one that was cut short is left for the next start. */
export async function settle(
  tx: Transaction,
  { claimed, result, stopping }: { claimed: RunHead; result: RunResult; stopping: boolean },
  occasion: Occasion,
): Promise<void> {
  const { now } = occasion;
  const run = await tx.runs.held(claimed);
  const trajectory = result.type === 'reported' ? result.trajectory : undefined;
  if (run.outcome) return tx.runs.save(ended(run, run.outcome, run.reason), now, { trajectory });
  if (stopping && trajectory?.ending.state !== 'answered') {
    return tx.runs.save({ ...run, state: 'queued', lease: null, dueAt: null, attempts: run.attempts - 1 }, now);
  }
  if (result.type === 'reported') return storeResult(tx, run, result, occasion);
  if (result.type !== 'settled') return giveUp(tx, run, { outcome: result.type, reason: result.reason }, occasion);
  await tx.runs.save(ended(run, 'superseded', 'Code has since settled the incident.'), now);
  if (run.incident) await conclude(tx, { incidentId: run.incident, report: result.report, retry: true }, occasion);
}
