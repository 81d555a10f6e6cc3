import { type Addressee, labelsOf } from '../../domain/alert-cluster.ts';
import type { Incident, IncidentHead } from '../../domain/incidents.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { Report } from '../../domain/report.ts';
import type { SweepSummary } from '../../domain/sweeps.ts';
import type { Match } from '../../domain/threads.ts';
import type { Job, Transaction } from '../../domain/work.ts';
import { conclude } from '../conclude.ts';
import { groupAlerts } from '../grouping.ts';
import { notificationOf, type Occasion } from '../notify.ts';
import { hasLabels, widenAudience } from '../routing.ts';
import { scheduleRun } from '../runs/schedule.ts';
import { roleInFleetSweep } from '../special-alerts.ts';
import { mergeMornings } from './fleet-morning.ts';
import { type SweepOptions, tally } from './job.ts';

export interface FleetSweepOptions extends SweepOptions {
  clusters: readonly ClusterSource[];
  /** That of src/fleet, which is a layer above. */
  mergeReports(outcomes: ({ cluster: string; value: Report } | { cluster: string; failed: string })[]): Report;
}

type Options = FleetSweepOptions & Occasion;

/** One cluster's sweep, which was stored and told to nobody. Without `swept`, it left nothing. */
interface Part {
  cluster: string;
  swept?: { head: IncidentHead; incident: Incident; report: Report; summary: SweepSummary };
}

const lookAgainMs = 250;

export function isFleetSweep({ alerts }: Incident): boolean {
  return alerts.some((alert) => roleInFleetSweep(alert) === 'whole');
}

/** The clusters that a channel heard of under this incident, if that is a fleet's report of several. */
export function clustersTold(incident: Incident, match: Match, clusters: readonly Addressee[]): string[] | undefined {
  if (incident.cluster === '' && isFleetSweep(incident)) return clusters.map(({ name }) => name);
  const first = clusters.find(({ name }) => name === incident.cluster);
  if (!first || !incident.alerts.some((alert) => roleInFleetSweep(alert) === 'part')) return undefined;
  // A part has its cluster's labels, and the others are the sweep's own, which every part has.
  const fits = (cluster: Addressee): boolean =>
    Object.entries(match.labels ?? {}).every(([key, value]) =>
      Object.hasOwn(labelsOf(cluster), key) ? labelsOf(cluster)[key] === value : !Object.hasOwn(labelsOf(first), key),
    );
  const told = clusters.filter((cluster) => (match.clusters?.includes(cluster.name) ?? true) && fits(cluster));
  return told.length > 1 ? told.map(({ name }) => name) : undefined;
}

/** Undefined while any is still to end, which each does by its own deadline. */
async function partsOf(tx: Transaction, { alerts }: Incident, { clusters }: Options): Promise<Part[] | undefined> {
  const heads = new Map<string, IncidentHead | undefined>();
  for (const { key, cluster } of groupAlerts(alerts, clusters).filter((group) => group.cluster !== '')) {
    const head = await tx.incidents.latest(key);
    if (head?.revision === 0 && (await tx.queue.has(head.id))) return undefined;
    heads.set(cluster, head);
  }
  const parts: Part[] = [];
  for (const [cluster, head] of heads) {
    const incident = head && (await tx.incidents.get(head.id, 1));
    const summary = head && (await tx.sweeps.get(head.id));
    const report = incident?.report;
    parts.push(head && report && summary ? { cluster, swept: { head, incident, report, summary } } : { cluster });
  }
  return parts;
}

function reportOf(parts: readonly Part[], { alerts, openedAt }: Incident, { mergeReports }: Options): Report {
  const answers = parts.flatMap(({ cluster, swept }) => (swept ? [{ cluster, value: swept.report }] : []));
  const missing = parts.filter(({ swept }) => !swept).map(({ cluster }) => ({ cluster, failed: 'It was not swept.' }));
  const merged = mergeReports([...answers, ...missing]);
  if (parts.length === 1 && missing.length === 0) return { ...merged, alerts };
  const summary = `Sweep of ${merged.subject}: ${merged.summary}`;
  return { ...merged, alerts, summary, morning: mergeMornings(answers, openedAt) };
}

function isQuiet(parts: readonly Part[]): boolean {
  return parts.every(({ swept }) => swept?.summary.silent);
}

/** A channel for some of the clusters hears of those alone, under the incident of the first. */
async function tellOfSome(
  tx: Transaction,
  { channel, match }: { channel: string; match: Match },
  { whole, parts }: { whole: Incident; parts: readonly Part[] },
  options: Options,
): Promise<void> {
  const its = parts.filter(
    ({ cluster, swept }) => swept && (match.clusters?.includes(cluster) ?? true) && hasLabels(swept.incident, match),
  );
  const first = its[0]?.swept;
  if (!first || isQuiet(its)) return;
  const { head } = first;
  const cluster = its.length > 1 ? '' : head.cluster;
  const sample = { ...first.incident, cluster, report: reportOf(its, whole, options) };
  const audience = await widenAudience(tx, { head, sample, audience: [] }, { ...options, channels: [channel] });
  await tx.outbox.add(audience, notificationOf('report', head, sample), options.now);
}

/** Makes one report and one message of a fleet's sweeps. Until they have ended it gives the job back, and holds no slot. */
export async function gatherSweeps(tx: Transaction, job: Job, whole: Incident, options: Options): Promise<void> {
  const { now, routes } = options;
  const { id } = whole;
  const parts = await partsOf(tx, whole, options);
  if (!parts) return tx.queue.release(job, now + lookAgainMs);
  await tx.queue.complete(job, now);
  const head = await tx.incidents.head(id);
  if (!head) return;

  const changed = parts.some(({ swept }) => swept?.summary.changed);
  const silent = isQuiet(parts);
  const found = reportOf(parts, whole, options);
  const report = await scheduleRun(
    tx,
    { head, report: found, model: changed ? options.overviews : undefined },
    options,
  );
  await conclude(tx, { incidentId: id, report, retry: false }, silent ? { ...options, channels: [] } : options);
  const { at, status, summary } = report;
  const namespace = whole.alerts[0]?.labels.sweep_namespace || null;
  const counts = tally(parts.flatMap(({ swept }) => swept?.report ?? []));
  await tx.sweeps.add({ id, cluster: '', namespace, at, status, summary, ...counts, changed, silent });

  for (const channel of options.channels) {
    const match = routes?.get(channel)?.match;
    const isForSome = match && (match.clusters !== undefined || !hasLabels(whole, match));
    if (isForSome) await tellOfSome(tx, { channel, match }, { whole, parts }, options);
  }
}
