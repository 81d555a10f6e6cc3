import type { Alert } from '../domain/alerts.ts';
import type { AlertPolicy, StoredAlert } from '../domain/incidents.ts';
import { type Severity, severities } from '../domain/report.ts';
import type { Transaction } from '../domain/work.ts';
import { type AlertGroup, groupAlerts } from './grouping.ts';
import { notifyResolved } from './notify.ts';

/**
 * How long after an alert resolved a firing copy of it counts as a late delivery. Past that it is believed: when
 * Prometheus returns from an outage, it fires expired alerts again with their old start time.
 */
const lateDeliveryMs = 120_000;

/** Whether the alert starts or ends something, as opposed to repeating what is known or arriving out of order. */
function isNews(alert: Alert, known: StoredAlert | undefined, now: number): boolean {
  if (!known) return true;
  const knownStart = Date.parse(known.alert.startsAt);
  const start = Date.parse(alert.startsAt);
  if (alert.status === known.alert.status) return start > knownStart;
  if (alert.status === 'firing') return start > knownStart || now - known.receivedAt > lateDeliveryMs;
  // Only the end of an earlier episode is old news. One without a start of its own cannot be placed, and is believed.
  const end = Date.parse(alert.endsAt ?? '');
  return !(start < end && end <= knownStart);
}

function severityOf(alerts: readonly Alert[]): Severity {
  const labels = alerts.map((alert) => alert.labels.severity?.toLowerCase());
  const named = labels.map((label) => severities.find((severity) => severity === label) ?? 'warning');
  return severities.find((severity) => named.includes(severity)) ?? 'warning';
}

/** Files the alerts under their incident and returns its id. Only an alert that was not yet firing is investigated. */
export async function admit(
  tx: Transaction,
  group: AlertGroup,
  { channels, now }: { channels: readonly string[]; now: number },
): Promise<string> {
  const latest = await tx.incidents.latest(group.key);
  const news = new Map<string, StoredAlert>();
  const began: Alert[] = [];
  for (const alert of group.alerts) {
    const known = news.get(alert.fingerprint) ?? (latest && (await tx.incidents.alert(latest.id, alert.fingerprint)));
    if (!isNews(alert, known, now)) continue;
    news.set(alert.fingerprint, { alert, receivedAt: now });
    if (alert.status === 'firing' && known?.alert.status !== 'firing') began.push(alert);
  }
  if (latest && news.size === 0) return latest.id;

  const joins = latest && (latest.state === 'open' || began.length === 0);
  const incidentId = joins ? latest.id : await tx.incidents.open(group, now);
  const alerts = [...news.values()].map(({ alert }) => alert);
  await tx.incidents.putAlerts(incidentId, alerts, now);
  if (began.length > 0) await tx.queue.enqueue(incidentId, severityOf(began), now);

  const open = !joins || latest.state === 'open';
  const mayHaveEnded = open && alerts.every((alert) => alert.status === 'resolved');
  if (mayHaveEnded && !(await tx.incidents.isFiring(incidentId))) {
    await tx.incidents.resolve(incidentId, now);
    await notifyResolved(tx, { incidentId, channels, now });
  }
  return incidentId;
}

/** Files alerts that are already redacted and wanted, received at `now`. Returns the ids of their incidents. */
export async function admitAlerts(
  tx: Transaction,
  alerts: readonly Alert[],
  options: { clusters: readonly string[]; channels: readonly string[]; policy: AlertPolicy; now: number },
): Promise<string[]> {
  const ids: string[] = [];
  for (const group of groupAlerts(alerts, { ...options, redact: [] })) ids.push(await admit(tx, group, options));
  return ids;
}
