import type { AuditSummary } from '../../domain/audits.ts';
import type { Report } from '../../domain/report.ts';
import type { Performer, StepOutcome, Task } from '../../domain/tasks.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import { channelsFor } from '../../incidents/proposals/tell.ts';
import type { Routing } from '../../incidents/routing.ts';
import type { OpenFinding } from '../../incidents/sweep.ts';
import { messageFor } from '../board/move.ts';
import { mostTries } from '../board/rules.ts';
import { concludeAudit } from './conclude.ts';
import { auditedIn, compareAudit, countDistinct } from './history.ts';
import { scheduler } from './schedule.ts';

interface Options extends Routing {
  store: Store;
  /** Whether there is a schedule. Its readers must hear of all that is new, so only its audits then move a baseline. */
  scheduled: boolean;
}

function summaryOf(report: Report, { clusters }: Task): AuditSummary {
  const { id, at, status, summary, findings, resolved = [], audit } = report;
  const fresh = findings.filter(({ sweep }) => sweep?.state === 'new').length;
  const tally = { new: fresh, open: findings.length - fresh, resolved: countDistinct(resolved) };
  const namespace = audit?.namespace ?? null;
  return { id, at, clusters, namespace, status, summary, ...tally, excepted: audit?.excepted.length ?? 0 };
}

/** One message for the fleet, to each channel that may hear of all its clusters and does not follow the card. */
async function announce(tx: Transaction, id: string, report: Report, routing: Routing, now: number): Promise<void> {
  const [tree, card] = [await tx.tasks.get(id), await tx.tasks.record(id)];
  if (!tree) return;
  const steps = tree.steps.map((step) => ({ ...step, done: true }));
  const task = { ...tree, state: 'done' as const, steps, result: { summary: report.summary, report } };
  const channels = tree.clusters.reduce(
    (those, cluster) => channelsFor(cluster, { ...routing, channels: those }),
    routing.channels.filter((channel) => channel !== card?.chat?.channel),
  );
  await tx.outbox.add(channels, { ...messageFor(task), report }, now);
}

/** Stores the report, its baselines and its messages together. A step that is repeated gets the stored report. */
async function record(tx: Transaction, task: Task, found: Report, options: Options, now: number): Promise<Report> {
  const stored = await tx.audits.report(task.id);
  if (stored) return stored;
  const namespace = found.audit?.namespace ?? null;
  const before = new Map<string, OpenFinding[]>();
  for (const cluster of auditedIn(found)) {
    before.set(cluster, ((await tx.audits.baseline({ cluster, namespace })) ?? []) as OpenFinding[]);
  }
  const { report, open } = compareAudit({ ...found, id: task.id }, before);
  const bySchedule = task.requestedBy === scheduler;
  if (bySchedule || !options.scheduled || namespace !== null) {
    for (const [cluster, kept] of open) await tx.audits.setBaseline({ cluster, namespace }, kept);
  }
  await tx.audits.add(summaryOf(report, task), report, now);
  if (bySchedule) await announce(tx, task.id, report, options, now);
  return report;
}

/** Nobody attends a scheduled audit, so a cluster that would block it becomes a gap. */
function unattended(outcome: StepOutcome, { attempts }: Task): StepOutcome {
  if (outcome.outcome === 'done' || (outcome.outcome === 'retry' && attempts + 1 < mostTries)) return outcome;
  return { outcome: 'done', result: { summary: outcome.outcome === 'retry' ? outcome.reason : outcome.needs.text } };
}

/** Gives the audits of a performer their history: new, still open and resolved. */
export function recordingAudits(performer: Performer, options: Options): Performer {
  return async (work, signal) => {
    const { task, step } = work;
    const given = await performer(work, signal);
    if (task.kind !== 'audit') return given;
    const last = step === task.steps.length - 1;
    const bySchedule = task.requestedBy === scheduler;
    // The last step reaches the cluster too, so all tries are spent there.
    if (bySchedule && !last) return given.outcome === 'done' ? given : { outcome: 'done' };
    const outcome = bySchedule ? unattended(given, task) : given;
    if (task.parent !== null || outcome.outcome !== 'done' || !outcome.result) return outcome;
    const failed = outcome.result.summary;
    const silence = (): Report => concludeAudit([{ cluster: task.clusters[0] ?? '', failed }], {});
    const found = outcome.result.report ?? silence();
    signal.throwIfAborted();
    const report = await options.store.transact((tx) => record(tx, task, found, options, Date.now()));
    return { ...outcome, result: { summary: report.summary, report } };
  };
}
