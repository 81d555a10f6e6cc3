import { createHash } from 'node:crypto';
import { gapsOfKind, hasGap } from '../domain/gap-kinds.ts';
import type { Incident, IncidentHead } from '../domain/incidents.ts';
import { atLeast, type Finding, type Report } from '../domain/report.ts';
import type { Transaction } from '../domain/work.ts';
import { presumedOver, timesFired } from './alert-history.ts';
import { wantsModel } from './consult.ts';
import { carryFlapping, flapsAfter, noteFlapping } from './flapping.ts';
import { relapseOf } from './learning/relapse.ts';
import { announceEnd, type Occasion, sampleOf, tell, tellMerged, tellNewcomers } from './notify.ts';
import { severityOf } from './policy.ts';
import { type ModelPolicy, raiseRun, scheduleRun } from './runs/schedule.ts';
import { storeRevision, withdrawRun } from './runs/withdraw.ts';
import { isOneOff } from './special-alerts.ts';

interface Conclusion {
  incidentId: string;
  /** By code alone. */
  report: Report;
  /** Whether a degraded report is looked at again later. */
  retry: boolean;
  /** Only if a model could take this report further. */
  model?: ModelPolicy | undefined;
}

const firstRetryMs = 15_000;
const longestRetryMs = 600_000;
/** They outlast the search for a commit. */
const retriesForCommit = 3;

/** Leaves out what moves while nothing changes: times, counts, pod names and wording. */
export function digestOf({ status, findings, gaps }: Report): string {
  const facts = findings.map(({ fingerprint, severity, change }) =>
    JSON.stringify([fingerprint, severity, change && [change.object, change.revision, change.fields]]),
  );
  const doubts = gapsOfKind(gaps, 'other-cluster').map(({ reason }) => reason);
  return createHash('sha256')
    .update([status, ...facts.sort(), ...doubts].join('\n'))
    .digest('base64url');
}

/** Something broken, as opposed to a note or a word about the alert's rule. */
function isFault({ severity, object }: Finding): boolean {
  return severity !== 'info' && object.kind !== 'AlertRule';
}

/** What was found in the namespace of a subject that is gone may have nothing to do with the alert. */
function rootCauseOf({ findings: [first], gaps }: Report): string | null {
  const guessed = hasGap(gaps, 'subject-gone');
  return first && isFault(first) && !guessed ? first.fingerprint : null;
}

async function merge(tx: Transaction, head: IncidentHead, survivor: IncidentHead, occasion: Occasion): Promise<void> {
  const { now } = occasion;
  const unseenAlerts = await tx.queue.has(head.id);
  await tx.queue.drop(head.id);
  await withdrawRun(tx, head.id, 'The incident was merged into another.', now);
  await tx.incidents.merge(head.id, survivor.id, now);
  if (atLeast(head.severity, survivor.severity)) survivor.severity = head.severity;
  // People last heard that the survivor was over, and this is more than a flap.
  if (survivor.told === 'resolved') survivor.dueAt = null;
  if (unseenAlerts || survivor.told === 'resolved') await tx.queue.enqueue(survivor.id, survivor.severity, now);
  await tx.incidents.save(survivor, now);
  await tellMerged(tx, head, occasion);
  await tellNewcomers(tx, survivor, occasion);
}

async function concludeOneOff(tx: Transaction, head: IncidentHead, report: Report, occasion: Occasion): Promise<void> {
  for (const { fingerprint } of report.alerts) {
    const known = await tx.incidents.alert(head.id, fingerprint);
    if (known) await tx.incidents.putAlert(head.id, presumedOver(known, occasion.now));
  }
  await storeRevision(tx, head, report, occasion.now);
  head.resolvedAt = occasion.now;
  await tell(tx, 'report', head, occasion);
}

/** For an alert that flapped before there was a report to say so in. */
async function noteEarlyFlapping(tx: Transaction, head: IncidentHead, report: Report, now: number): Promise<void> {
  for (const { fingerprint } of report.alerts) {
    const known = await tx.incidents.alert(head.id, fingerprint);
    if (known && known.episodes.length >= flapsAfter) return noteFlapping(tx, head, known, now);
  }
}

/** An alert's first firing is news in itself if it is graver than all that was told, or a new rule with no cause found. */
async function hasUnexplainedAlert(
  tx: Transaction,
  head: IncidentHead,
  report: Report,
  previous: Report,
): Promise<boolean> {
  const proven = previous.findings.filter((finding) => isFault(finding) && finding.origin !== 'model');
  const told = [severityOf(previous.alerts), ...proven.map(({ severity }) => severity)];
  const rules = new Set(previous.alerts.map(({ labels }) => labels.alertname));
  for (const alert of report.alerts) {
    const graver = !told.some((severity) => atLeast(severity, severityOf([alert])));
    if (!graver && (head.cause !== null || rules.has(alert.labels.alertname))) continue;
    const known = await tx.incidents.alert(head.id, alert.fingerprint);
    if (known && timesFired(known) === 1) return true;
  }
  return false;
}

/** Alerts that came during the investigation go out in its message, so they must not count as news afterwards. */
function withLatecomers(report: Report, sample: Incident | undefined): Report {
  const seen = new Set(report.alerts.map(({ fingerprint }) => fingerprint));
  const current = sample?.alerts ?? [];
  const late = current.filter(({ status, fingerprint }) => status === 'firing' && !seen.has(fingerprint));
  return { ...report, alerts: [...report.alerts, ...late] };
}

/** The digest leaves the commit out, so that a slow Git changes nothing. One that is found late is news all the same. */
function namesCommitAtLast({ findings }: Report, previous: Report | undefined): boolean {
  const unnamed = previous?.findings.filter(({ change }) => change && !change.source) ?? [];
  return findings.some(
    ({ fingerprint, change }) => change?.source && unnamed.some((old) => old.fingerprint === fingerprint),
  );
}

/** What a model has made, or is making, of these very findings stands, and the model is not asked again. */
function isConsulted(previous: Report | undefined): previous is Report {
  return previous?.model !== undefined || previous?.final === false;
}

/**
 * Stores a revision if the evidence has changed, and says whether people should hear of it. `sample` is the incident
 * with that revision.
 */
async function revise(
  tx: Transaction,
  head: IncidentHead,
  { report, model }: Conclusion,
  occasion: Occasion,
): Promise<{ worthTelling: boolean; sample?: Incident | undefined }> {
  const { now } = occasion;
  const digest = digestOf(report);
  const refired = head.told === 'resolved';
  const lasted = refired && head.resolvedAt === null && head.dueAt === null;
  const previous = await tx.incidents.report(head);
  const same = digest === head.digest && !namesCommitAtLast(report, previous);
  const unexplained = previous !== undefined && (await hasUnexplainedAlert(tx, head, report, previous));
  // An earlier firing may have ended before the model's turn.
  const owed = lasted && model && !isConsulted(previous) && wantsModel(model, carryFlapping(previous, report));
  const relapse = relapseOf(head, report, previous);
  if (same && !unexplained && !owed && !relapse) return { worthTelling: lasted };
  head.digest = digest;
  const sample = await sampleOf(tx, head);
  const found = carryFlapping(previous, withLatecomers(report, sample));
  const kept =
    same && isConsulted(previous) ? { ...previous, alerts: found.alerts, recalled: found.recalled } : undefined;
  if (kept) await raiseRun(tx, head, now);
  const next = kept ?? (await scheduleRun(tx, { head, report: found, model }, occasion));
  const stored = await storeRevision(tx, head, next, now);
  const flapped = !previous && head.episodes >= flapsAfter;
  if (flapped) await noteEarlyFlapping(tx, head, report, now);
  const known = new Set(previous?.findings.map(({ fingerprint }) => fingerprint));
  const newFault = report.findings.some((finding) => isFault(finding) && !known.has(finding.fingerprint));
  const onlyRecalled = same && !owed && relapse === 'recalled';
  return {
    worthTelling: unexplained || (!refired && !onlyRecalled) || lasted || newFault || relapse === 'broken-again',
    sample: sample && !flapped && !occasion.fleet ? { ...sample, report: stored } : undefined,
  };
}

/**
 * Stores a model's amendment of `basis` as the next revision. What decides on repeats, merges and retries is taken
 * from the code's findings alone, or left as it is.
 */
export async function reviseByRun(
  tx: Transaction,
  head: IncidentHead,
  { basis, report }: { basis: Report; report: Report },
  now: number,
): Promise<Report> {
  head.digest = digestOf(basis);
  head.cause = rootCauseOf(basis);
  const previous = await tx.incidents.report(head);
  // The alerts that people were told of, against which the next one is judged.
  const alerts = previous?.alerts ?? report.alerts;
  return storeRevision(tx, head, carryFlapping(previous, { ...report, alerts }), now);
}

/**
 * Acts on an investigation's report: merges the incident, or stores and tells what is new, and queues the model's
 * run. Call it after the job is completed.
 */
export async function conclude(tx: Transaction, conclusion: Conclusion, occasion: Occasion): Promise<void> {
  const { incidentId, report, retry } = conclusion;
  const { now } = occasion;
  const head = await tx.incidents.head(incidentId);
  if (!head || head.mergedInto) return;
  head.investigations += 1;
  if (report.alerts.some(isOneOff)) return concludeOneOff(tx, head, report, occasion);

  head.cause = rootCauseOf(report);
  const survivor = head.cause === null ? undefined : await tx.incidents.withCause(head.cause, head.id);
  if (survivor) return merge(tx, head, survivor, occasion);

  const { worthTelling, sample } = await revise(tx, head, conclusion, occasion);
  if (head.episodes > 1 && head.resolvedAt === null && head.cause !== null) await tx.lessons.relapsed(head.id, now);
  if (occasion.proposes && head.resolvedAt === null && head.cause !== null) {
    await tx.proposals.note(head.id, `${head.digest} ${head.episodes}`, now);
  }
  const awaitsCommit = hasGap(report.gaps, 'commit-late');
  const lacking = report.status === 'degraded' || (awaitsCommit && head.retries < retriesForCommit);
  if (lacking && retry) head.dueAt ??= now + Math.min(firstRetryMs * 2 ** head.retries, longestRetryMs);
  head.retries = lacking ? head.retries + 1 : 0;
  if (head.resolvedAt !== null) head.dueAt = null;
  if (worthTelling) await tell(tx, 'report', head, { ...occasion, sample });
  else await tellNewcomers(tx, head, occasion);
  if (head.resolvedAt !== null) await announceEnd(tx, head, occasion);
  if (!worthTelling || head.resolvedAt !== null) await tx.incidents.save(head, now);
}
