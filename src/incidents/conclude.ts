import { createHash } from 'node:crypto';
import type { IncidentHead } from '../domain/incidents.ts';
import { atLeast, type Finding, type Report } from '../domain/report.ts';
import type { Transaction } from '../domain/work.ts';
import { presumedOver, timesFired } from './alert-history.ts';
import { carryFlapping, flapsAfter, noteFlapping } from './flapping.ts';
import { alertsPerMessage, announceEnd, type Occasion, tell } from './notify.ts';
import { severityOf } from './policy.ts';
import { isOneOff } from './special-alerts.ts';
import { subjectNotFound } from './targets-of-alerts.ts';

const firstRetryMs = 15_000;
const longestRetryMs = 600_000;

/** Leaves out what moves while nothing changes: times, counts, pod names and wording. */
function digestOf({ status, findings }: Report): string {
  const facts = findings.map(({ fingerprint, severity, change }) =>
    JSON.stringify([fingerprint, severity, change && [change.object, change.revision, change.fields]]),
  );
  return createHash('sha256')
    .update([status, ...facts.sort()].join('\n'))
    .digest('base64url');
}

/** Something broken, as opposed to a note or a word about the alert's rule. */
function isFault({ severity, object }: Finding): boolean {
  return severity !== 'info' && object.kind !== 'AlertRule';
}

/** What was found in the namespace of a subject that is gone may have nothing to do with the alert. */
function rootCauseOf({ findings: [first], gaps }: Report): string | null {
  const guessed = gaps.some(({ reason }) => reason.startsWith(subjectNotFound));
  return first && isFault(first) && !guessed ? first.fingerprint : null;
}

async function merge(tx: Transaction, head: IncidentHead, survivor: IncidentHead, now: number): Promise<void> {
  const unseenAlerts = await tx.queue.has(head.id);
  await tx.queue.drop(head.id);
  await tx.incidents.merge(head.id, survivor.id, now);
  if (atLeast(head.severity, survivor.severity)) survivor.severity = head.severity;
  // People last heard that the survivor was over, and this is more than a flap.
  if (survivor.told === 'resolved') survivor.dueAt = null;
  if (unseenAlerts || survivor.told === 'resolved') await tx.queue.enqueue(survivor.id, survivor.severity, now);
  await tx.incidents.save(survivor, now);
}

async function store(tx: Transaction, head: IncidentHead, report: Report, now: number): Promise<void> {
  head.revision += 1;
  await tx.incidents.putReport(head.id, { ...report, revision: head.revision }, now);
}

async function concludeOneOff(tx: Transaction, head: IncidentHead, report: Report, occasion: Occasion): Promise<void> {
  for (const { fingerprint } of report.alerts) {
    const known = await tx.incidents.alert(head.id, fingerprint);
    if (known) await tx.incidents.putAlert(head.id, presumedOver(known, occasion.now));
  }
  await store(tx, head, report, occasion.now);
  head.resolvedAt = occasion.now;
  await tell(tx, 'report', head, occasion);
}

/** For an alert that flapped before there was a report to say so in. */
async function noteEarlyFlapping(tx: Transaction, head: IncidentHead, report: Report, now: number): Promise<void> {
  if (head.episodes < flapsAfter) return;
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
  const told = [severityOf(previous.alerts), ...previous.findings.filter(isFault).map(({ severity }) => severity)];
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
async function withLatecomers(tx: Transaction, head: IncidentHead, report: Report): Promise<Report> {
  const seen = new Set(report.alerts.map(({ fingerprint }) => fingerprint));
  const current = (await tx.incidents.get(head.id, alertsPerMessage))?.alerts ?? [];
  const late = current.filter(({ status, fingerprint }) => status === 'firing' && !seen.has(fingerprint));
  return { ...report, alerts: [...report.alerts, ...late] };
}

/** Stores a revision if the evidence has changed, and says whether people should hear of it. */
async function revise(tx: Transaction, head: IncidentHead, report: Report, now: number): Promise<boolean> {
  const digest = digestOf(report);
  const refired = head.told === 'resolved';
  const lasted = refired && head.resolvedAt === null && head.dueAt === null;
  const previous = await tx.incidents.report(head);
  const unexplained = previous !== undefined && (await hasUnexplainedAlert(tx, head, report, previous));
  if (digest === head.digest && !unexplained) return lasted;
  head.digest = digest;
  await store(tx, head, carryFlapping(previous, await withLatecomers(tx, head, report)), now);
  if (!previous) await noteEarlyFlapping(tx, head, report, now);
  const known = new Set(previous?.findings.map(({ fingerprint }) => fingerprint));
  return (
    unexplained ||
    !refired ||
    lasted ||
    report.findings.some((finding) => isFault(finding) && !known.has(finding.fingerprint))
  );
}

/**
 * Acts on an investigation's report: merges the incident, or stores and tells what is new. Call it after the job is
 * completed. With `retry`, a degraded report is looked at again later.
 */
export async function conclude(
  tx: Transaction,
  { incidentId, report, retry }: { incidentId: string; report: Report; retry: boolean },
  occasion: Occasion,
): Promise<void> {
  const { now } = occasion;
  const head = await tx.incidents.head(incidentId);
  if (!head || head.mergedInto) return;
  head.investigations += 1;
  if (report.alerts.some(isOneOff)) return concludeOneOff(tx, head, report, occasion);

  head.cause = rootCauseOf(report);
  const survivor = head.cause === null ? undefined : await tx.incidents.withCause(head.cause, head.id);
  if (survivor) return merge(tx, head, survivor, now);

  const worthTelling = await revise(tx, head, report, now);
  const degraded = report.status === 'degraded';
  if (degraded && retry) head.dueAt ??= now + Math.min(firstRetryMs * 2 ** head.retries, longestRetryMs);
  head.retries = degraded ? head.retries + 1 : 0;
  if (head.resolvedAt !== null) head.dueAt = null;
  if (worthTelling) await tell(tx, 'report', head, occasion);
  if (head.resolvedAt !== null) await announceEnd(tx, head, occasion);
  if (!worthTelling || head.resolvedAt !== null) await tx.incidents.save(head, now);
}
