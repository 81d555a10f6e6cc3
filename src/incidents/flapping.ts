import { createHash } from 'node:crypto';
import { ruleRef } from '../diagnose/analyzers/rules/queries.ts';
import { type Tuning, tune } from '../diagnose/promql/backtest.ts';
import type { Episode, IncidentHead, StoredAlert } from '../domain/incidents.ts';
import { refKey } from '../domain/objects.ts';
import type { Evidence, Finding, Report } from '../domain/report.ts';
import { clip, count, duration, sentence } from '../domain/text.ts';
import type { Transaction } from '../domain/work.ts';

/** An alert that has fired this often within one incident flaps. */
export const flapsAfter = 4;
const evaluations = 10_000;
/** Apart from the ids of an investigation's own evidence. */
const evidenceId = 'e0';

/** Replays the episodes as the series of a rule that fires at once. */
function tuningFor(episodes: readonly Episode[]): Tuning | undefined {
  const first = episodes[0]?.[0] ?? 0;
  const stepMs = Math.max(1, (Math.max(...episodes.map(([, end]) => end)) - first) / evaluations);
  const points: [number, string][] = [];
  let next = 0;
  for (const [start, end] of episodes) {
    next = Math.max(next, Math.floor((start - first) / stepMs));
    for (; next * stepMs < end - first; next++) points.push([(next * stepMs) / 1000, '1']);
  }
  return tune([{ labels: {}, points }], stepMs / 1000, { forSeconds: 0, keepFiringForSeconds: 0 });
}

function findingFor({ alert, episodes }: StoredAlert, cluster: string): Finding | undefined {
  const tuning = episodes.length < flapsAfter ? undefined : tuningFor(episodes);
  if (!tuning) return undefined;
  const rule = ruleRef(clip(alert.labels.alertname ?? alert.fingerprint));
  const object = { cluster, ...rule };
  const minutes = `${tuning.seconds / 60}m`;
  const setting = `"${tuning.field}: ${minutes}"`;
  const outcome = `would have fired ${count(tuning.firings, 'time')}, not ${episodes.length}`;
  const lengths = episodes.map(([start, end]) => end - start).sort((a, b) => a - b);
  const typical = duration(lengths[Math.floor(lengths.length / 2)] ?? 0);
  const price = tuning.field === 'for' ? 'fire' : 'resolve';
  return {
    // As the rule's analyzer would have it.
    fingerprint: createHash('sha256')
      .update(`${cluster} ${refKey(rule)} rule-flapping `)
      .digest('hex')
      .slice(0, 16),
    severity: 'warning',
    cause: 'rule-flapping',
    confidence: 'high',
    origin: 'analyzer',
    object,
    affected: [],
    path: [{ object, link: 'fires and resolves again and again', evidence: [evidenceId] }],
    title: `${rule.name} flaps: with ${setting} it ${outcome}`,
    explanation: `The alert fired ${episodes.length} times, typically for ${typical}. Replayed over those episodes with ${setting}, it ${outcome}.`,
    change: null,
    evidence: [evidenceId],
    remedy: {
      summary: `Set ${setting} on the rule, or add ${minutes} to the value that it has. It will then ${price} ${duration(tuning.seconds * 1000)} later than it does now.`,
      commands: [],
      edit: {
        fields: [{ path: tuning.field, from: null, to: minutes }],
        basis: `Replayed over the alert's episodes with ${setting}, the rule ${outcome}.`,
      },
    },
  };
}

function isOwn({ evidence }: Finding): boolean {
  return evidence.includes(evidenceId);
}

/** After the faults that the investigation found, and before its notes. One that Prometheus proved stands instead. */
function withFinding(report: Report, finding: Finding, evidence: Evidence): Report {
  const others = report.findings.filter((each) => !isOwn(each));
  if (others.some(({ fingerprint }) => fingerprint === finding.fingerprint)) return report;
  const problems = others.filter(({ severity }) => severity !== 'info');
  const leads = problems.length === 0 && report.status !== 'degraded';
  return {
    ...report,
    ...(leads && { status: 'concluded', summary: sentence(finding.title) }),
    findings: [...problems, finding, ...others.slice(problems.length)],
    evidence: [...report.evidence.filter(({ id }) => id !== evidenceId), evidence],
  };
}

/** An investigation does not see the incident's episodes, so what they showed goes on to each new revision. */
export function carryFlapping(previous: Report | undefined, report: Report): Report {
  const finding = previous?.findings.find(isOwn);
  const evidence = previous?.evidence.find(({ id }) => id === evidenceId);
  return finding && evidence ? withFinding(report, finding, evidence) : report;
}

/** The report with a rule fix, if the alert flaps and one would help. */
function withFlapping(report: Report, flapper: StoredAlert, head: IncidentHead): Report {
  const finding = findingFor(flapper, head.cluster);
  if (!finding) return report;
  const latest = flapper.episodes.slice(-10);
  const lines = latest.map(([start, end]) => `${new Date(start).toISOString()} fired for ${duration(end - start)}`);
  return withFinding(report, finding, {
    id: evidenceId,
    source: 'lookout',
    query: `GET /api/v1/incidents/${head.id}`,
    at: new Date(latest.at(-1)?.[1] ?? head.openedAt).toISOString(),
    excerpt: [`The latest ${latest.length} of ${flapper.episodes.length} episodes:`, ...lines].join('\n'),
  });
}

/** Keeps the rule fix in the stored report up to date. Only its first appearance is a new revision. */
export async function noteFlapping(
  tx: Transaction,
  head: IncidentHead,
  flapper: StoredAlert,
  now: number,
): Promise<void> {
  const report = flapper.episodes.length < flapsAfter ? undefined : await tx.incidents.report(head);
  const noted = report && withFlapping(report, flapper, head);
  if (!report || !noted || noted === report) return;
  if (!report.findings.some(isOwn)) head.revision += 1;
  await tx.incidents.putReport(head.id, { ...noted, revision: head.revision }, now);
}
