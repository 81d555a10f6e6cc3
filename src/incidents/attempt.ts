import { randomUUID } from 'node:crypto';
import { clusterOfAlert, hasOwnLabels } from '../domain/alert-cluster.ts';
import type { Alert } from '../domain/alerts.ts';
import { messageOf } from '../domain/errors.ts';
import type { Incident } from '../domain/incidents.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Gap, Report, ReportStatus } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import { clip, duration, sentence } from '../domain/text.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import type { Observe } from './activity.ts';
import { withoutItself } from './recalled.ts';
import { grafanaVerdict, specialOf, sweepTarget } from './special-alerts.ts';

type Investigate = (
  request: Request,
  options: { cluster: ClusterSource; redact: readonly RegExp[]; signal: AbortSignal },
) => Promise<{ report: Report }>;

export interface AttemptOptions {
  clusters: readonly ClusterSource[];
  investigate: Investigate;
  redact: readonly RegExp[];
  /** In milliseconds. */
  deadlines: { investigation: number };
  observe: Observe;
}

/** With no report, another attempt should be made. With `givenUp`, which says why, none should. */
interface Outcome {
  report?: Report;
  givenUp?: string;
  /** The report comes from a look at the alerts' subjects, which a model could take further. */
  investigated?: boolean;
}

/** The alerts of one incident are alike, and too many subjects would widen the look to their whole namespace. */
export const alertsPerInvestigation = 20;
const attemptsAfterErrors = 3;
/** Higher, because a job that was running when the process died is rarely the reason why it died. */
const attemptsAfterCrashes = 10;
const longestWrapUpMs = 2000;

function alertsToInvestigate({ alerts }: Incident): Alert[] {
  const firing = alerts.filter((alert) => alert.status === 'firing');
  return firing.length > 0 ? firing : alerts;
}

export function requestFor(incident: Incident): Request {
  const alerts = alertsToInvestigate(incident);
  const sweeps = alerts.some((alert) => specialOf(alert) === 'sweep');
  return sweeps ? { targets: alerts.slice(0, 1).map(sweepTarget), alerts: [] } : { targets: [], alerts };
}

/** The only cluster answers to any name, unless it has labels of its own: then some incidents are not its. */
export function clusterNamed(clusters: readonly ClusterSource[], name: string | undefined): ClusterSource | undefined {
  const only = clusters.length === 1 ? clusters[0] : undefined;
  if (only && (name === undefined || !hasOwnLabels(only))) return only;
  return clusters.find((cluster) => cluster.name === name);
}

function bareReport(incident: Incident, verdict: Pick<Report, 'status' | 'summary' | 'gaps'>): Report {
  return {
    schema: 1,
    id: randomUUID(),
    at: new Date().toISOString(),
    revision: 1,
    final: true,
    subject: incident.subject,
    alerts: alertsToInvestigate(incident),
    ...verdict,
    findings: [],
    evidence: [],
    runbooks: [],
    recalled: [],
    ruledOut: [],
    cost: { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}

/** An alert that cannot be investigated still reaches people, with the reason. */
function uninvestigated(incident: Incident, status: ReportStatus, gap: Gap): Report {
  return bareReport(incident, {
    status,
    summary: `${incident.subject} was not investigated. ${gap.reason}`,
    gaps: [gap],
  });
}

function unknownCluster(incident: Incident, clusters: readonly ClusterSource[]): Report {
  const placed = clusterOfAlert(incident.alerts[0]?.labels ?? {}, clusters);
  const reason = placed.cluster ? `Its cluster, "${incident.cluster}", is not configured now.` : placed.unknown;
  return uninvestigated(incident, 'inconclusive', { source: 'kubernetes', reason });
}

/** Says so in the summary if the cluster that was read may not be the alert's, since a message may show nothing else. */
function withDoubt(report: Report, alerts: readonly Alert[], clusters: readonly ClusterSource[]): Report {
  for (const { labels } of alerts) {
    const placed = clusterOfAlert(labels, clusters);
    if (!placed.cluster || !placed.doubt) continue;
    const gaps = [{ source: 'lookout', reason: placed.doubt }, ...report.gaps];
    return { ...report, summary: `${report.summary} ${placed.doubt}`, gaps };
  }
  return report;
}

function failed(incident: Incident, reason: string): Report {
  return uninvestigated(incident, 'degraded', { source: 'lookout', reason });
}

/**
 * The signal ends a little early, so that what was read can still be reported. Work that ignores it is left behind at
 * the deadline, or at once when stopping, and the result is then undefined.
 */
async function within<T>(
  ms: number,
  stopping: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const controller = new AbortController();
  let leave = (): void => {};
  const left = new Promise<undefined>((resolve) => {
    leave = () => resolve(undefined);
  });
  const stop = (): void => {
    controller.abort();
    leave();
  };
  const timers = [setTimeout(() => controller.abort(), ms - Math.min(ms / 10, longestWrapUpMs)), setTimeout(leave, ms)];
  stopping.addEventListener('abort', stop);
  try {
    return stopping.aborted ? undefined : await Promise.race([work(controller.signal), left]);
  } finally {
    for (const timer of timers) clearTimeout(timer);
    stopping.removeEventListener('abort', stop);
  }
}

/** One attempt at an incident's report. `attempt` is from 1. It never throws. */
export async function attemptReport(
  incident: Incident,
  attempt: number,
  stopping: AbortSignal,
  { clusters, investigate, redact, deadlines, observe }: AttemptOptions,
): Promise<Outcome> {
  const alerts = alertsToInvestigate(incident);
  const verdict = grafanaVerdict(alerts);
  if (verdict) return { report: bareReport(incident, verdict) };
  const cluster = clusterNamed(clusters, incident.cluster);
  if (!cluster) return { report: unknownCluster(incident, clusters) };
  if (attempt > attemptsAfterCrashes) {
    const givenUp = `Lookout stopped ${attemptsAfterCrashes} times while investigating it.`;
    return { report: failed(incident, givenUp), givenUp };
  }
  const request = requestFor(incident);
  const sweeps = request.targets.length > 0;
  try {
    const done = await within(deadlines.investigation, stopping, (signal) =>
      investigate(request, { cluster: withoutItself(cluster, incident), redact, signal }),
    );
    const report = done && withDoubt(done.report, alerts, clusters);
    if (report) return sweeps ? { report: { ...report, alerts } } : { report, investigated: true };
    return {
      report: failed(incident, `The investigation passed its deadline of ${duration(deadlines.investigation)}.`),
    };
  } catch (error) {
    const reason = sentence(`The investigation failed: ${clip(createRedactor(redact).value(messageOf(error)))}`);
    observe({ type: 'investigation-failed', incident: incident.id, attempt, reason });
    return attempt < attemptsAfterErrors ? {} : { report: failed(incident, reason), givenUp: reason };
  }
}
