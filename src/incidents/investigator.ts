import { randomUUID } from 'node:crypto';
import type { Alert } from '../domain/alerts.ts';
import { messageOf } from '../domain/errors.ts';
import type { Incident } from '../domain/incidents.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Gap, Report, ReportStatus } from '../domain/report.ts';
import type { Request } from '../domain/request.ts';
import { clip, listOf, sentence } from '../domain/text.ts';
import type { Job, Store, Transaction } from '../domain/work.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import type { Observe } from './activity.ts';
import { notifyReported } from './notify.ts';
import { backoffMs, createWorker, insist, type Worker } from './worker.ts';

export type Investigate = (
  request: Request,
  options: { cluster: ClusterSource; redact: readonly RegExp[]; signal: AbortSignal },
) => Promise<{ report: Report }>;

export interface InvestigatorOptions {
  store: Store;
  clusters: readonly ClusterSource[];
  investigate: Investigate;
  redact: readonly RegExp[];
  channels: readonly string[];
  observe: Observe;
  /** How many of `wanted` investigations may start now. */
  share(wanted: number): number;
  /** Called once a report and its messages are stored. */
  onReport(): void;
}

const concurrency = 8;
const attemptsAfterErrors = 3;
/** Higher, because a job that was running when the process died is rarely the reason why it died. */
const attemptsAfterCrashes = 10;
const deadlineMs = 120_000;
const leaseMs = deadlineMs + 30_000;

function alertsToInvestigate({ alerts }: Incident): Alert[] {
  const firing = alerts.filter((alert) => alert.status === 'firing');
  return firing.length > 0 ? firing : alerts;
}

/** An alert that cannot be investigated still reaches people, with the reason. */
function uninvestigated(incident: Incident, status: ReportStatus, gap: Gap): Report {
  return {
    schema: 1,
    id: randomUUID(),
    at: new Date().toISOString(),
    revision: 1,
    final: true,
    subject: incident.subject,
    alerts: alertsToInvestigate(incident),
    summary: `${incident.subject} was not investigated. ${gap.reason}`,
    status,
    findings: [],
    evidence: [],
    runbooks: [],
    recalled: [],
    ruledOut: [],
    gaps: [gap],
    cost: { ms: 0, apiCalls: 0, modelCalls: 0, inputTokens: 0, outputTokens: 0 },
  };
}

function unknownCluster(incident: Incident, clusters: readonly ClusterSource[]): Report {
  const label = incident.cluster ? `names the cluster "${incident.cluster}"` : 'has no "cluster" label';
  const reason = `The alert ${label}; the configured clusters are ${listOf(clusters.map(({ name }) => name))}.`;
  return uninvestigated(incident, 'inconclusive', { source: 'kubernetes', reason });
}

/** Undefined when another attempt should be made. */
async function reportOn(
  incident: Incident,
  { attempt }: Job,
  stopping: AbortSignal,
  { clusters, investigate, redact, observe }: InvestigatorOptions,
): Promise<Report | undefined> {
  const cluster = clusters.length === 1 ? clusters[0] : clusters.find(({ name }) => name === incident.cluster);
  if (!cluster) return unknownCluster(incident, clusters);
  if (attempt > attemptsAfterCrashes) {
    const reason = `Lookout stopped ${attemptsAfterCrashes} times while investigating it.`;
    return uninvestigated(incident, 'degraded', { source: 'lookout', reason });
  }
  const controller = new AbortController();
  const deadline = setTimeout(() => controller.abort(), deadlineMs);
  stopping.addEventListener('abort', () => controller.abort());
  try {
    const request = { targets: [], alerts: alertsToInvestigate(incident) };
    return (await investigate(request, { cluster, redact, signal: controller.signal })).report;
  } catch (error) {
    const reason = sentence(`The investigation failed: ${clip(createRedactor(redact).value(messageOf(error)))}`);
    observe({ type: 'investigation-failed', incident: incident.id, attempt, reason });
    if (attempt < attemptsAfterErrors) return undefined;
    return uninvestigated(incident, 'degraded', { source: 'lookout', reason });
  } finally {
    clearTimeout(deadline);
  }
}

async function runJob(job: Job, stopping: AbortSignal, options: InvestigatorOptions): Promise<void> {
  const { store, channels, observe } = options;
  const { incidentId } = job;
  const started = Date.now();
  const incident = await store.incidents.get(incidentId);
  if (!incident) return;
  const report = await reportOn(incident, job, stopping, options);
  const now = Date.now();
  // A report cut short by shutdown would blame the cluster for the reads that were abandoned.
  if (stopping.aborted) return store.transact(({ queue }) => queue.release(job, now));
  if (!report) return store.transact(({ queue }) => queue.retry(job, now + backoffMs(job.attempt)));

  const conclude = async (tx: Transaction): Promise<void> => {
    await tx.incidents.addReport(incidentId, report, now);
    await tx.queue.complete(job, now);
    await notifyReported(tx, { incidentId, channels, now });
  };
  await insist(() => store.transact(conclude), stopping);
  options.onReport();
  observe({ type: 'investigated', incident: incidentId, status: report.status, ms: now - started });
}

/** Turns each job into a stored report and its messages, in one transaction. */
export function createInvestigator(options: InvestigatorOptions): Worker {
  return createWorker<Job>({
    concurrency,
    async claim(wanted) {
      const limit = options.share(wanted);
      if (limit === 0) return [];
      return options.store.transact(({ queue }) =>
        queue.claim({ limit, now: Date.now(), until: Date.now() + leaseMs }),
      );
    },
    run: (job, stopping) => runJob(job, stopping, options),
    onError: (error) => options.observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
