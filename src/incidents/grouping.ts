import { createHash } from 'node:crypto';
import type { Alert } from '../domain/alerts.ts';
import type { IncidentIdentity } from '../domain/incidents.ts';
import { qualifiedName } from '../domain/objects.ts';
import { subjectOf } from '../domain/subject.ts';
import { clip } from '../domain/text.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';

export interface AlertGroup extends IncidentIdentity {
  /** Redacted. */
  alerts: Alert[];
}

/** These always fire, or exist only to inhibit others. */
const ignoredNames = new Set(['Watchdog', 'InfoInhibitor']);

export function isIgnored(alert: Alert): boolean {
  return ignoredNames.has(alert.labels.alertname ?? '');
}

function describeSubject(alert: Alert): string {
  const subject = subjectOf(alert);
  if (subject?.type === 'namespace') return `Namespace ${subject.namespace}`;
  if (subject?.type !== 'object') return `Alert ${alert.labels.alertname ?? alert.fingerprint}`;
  return `${subject.kind} ${qualifiedName({ namespace: subject.namespace ?? '', name: subject.name })}`;
}

/**
 * Redacts alerts and groups them by cluster and subject. Those that name no object or namespace are grouped by their
 * name. The key comes from the alert as sent, because two different names can be redacted to the same text.
 */
export function groupAlerts(
  alerts: readonly Alert[],
  options: { clusters: readonly string[]; redact: readonly RegExp[] },
): AlertGroup[] {
  const redactor = createRedactor(options.redact);
  const onlyCluster = options.clusters.length === 1 ? options.clusters[0] : undefined;
  const groups = new Map<string, AlertGroup>();
  for (const sent of alerts) {
    const { fingerprint, status, startsAt, endsAt, ...text } = sent;
    const alert = { ...sent, ...redactor.value(text) };
    const label = onlyCluster === undefined ? sent.labels.cluster : undefined;
    const key = createHash('sha256')
      .update(JSON.stringify([label, describeSubject(sent)]))
      .digest('base64url');
    const cluster = onlyCluster ?? options.clusters.find((name) => name === label) ?? clip(alert.labels.cluster ?? '');
    const group = groups.get(key) ?? { key, cluster, subject: clip(describeSubject(alert), 400), alerts: [] };
    group.alerts.push(alert);
    groups.set(key, group);
  }
  return [...groups.values()];
}
