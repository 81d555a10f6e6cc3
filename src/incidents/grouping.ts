import { createHash } from 'node:crypto';
import { type Addressee, clusterOfAlert, labelsOf } from '../domain/alert-cluster.ts';
import { type Alert, fingerprintOf } from '../domain/alerts.ts';
import type { IncidentIdentity } from '../domain/incidents.ts';
import { qualifiedName } from '../domain/objects.ts';
import { subjectOf } from '../domain/subject.ts';
import { clip } from '../domain/text.ts';
import { isRedacted } from '../evidence/redact/placeholders.ts';
import { ownerOf } from './owner.ts';
import { inFleetSweep, isOneOff, specialOf, specialSubject } from './special-alerts.ts';

export interface AlertGroup extends IncidentIdentity {
  alerts: Alert[];
}

interface Place {
  subject: string;
  /** What the alerts of one group share. */
  identity: unknown;
}

function objectPlace(alert: Alert, target: ReturnType<typeof subjectOf> & { type: 'object' }): Place {
  const owner = ownerOf(target);
  const name = qualifiedName({ namespace: target.namespace ?? '', name: owner?.name ?? target.name });
  const subject = `${owner ? (owner.kind ?? 'Workload') : target.kind} ${name}`;
  // Without the kind, since a pod's name does not always tell it.
  const identity = owner ? `Workload ${name}` : subject;
  return { subject, identity: target.namespace ? identity : keptApart(alert, identity) };
}

/** Two different names can be redacted to the same text, and a redacted label names nothing. */
function keptApart({ labels, fingerprint }: Alert, identity: string): unknown {
  return Object.values(labels).some(isRedacted) ? [fingerprint] : identity;
}

function placeOf(alert: Alert): Place {
  const special = specialOf(alert);
  if (special) {
    const subject = specialSubject(special, alert);
    return { subject, identity: isOneOff(alert) ? [alert.fingerprint, alert.startsAt] : subject };
  }
  const target = subjectOf(alert);
  if (target?.type === 'object') return objectPlace(alert, target);
  const subject =
    target?.type === 'namespace'
      ? `Namespace ${target.namespace}`
      : `Alert ${alert.labels.alertname ?? alert.fingerprint}`;
  return { subject, identity: keptApart(alert, subject) };
}

function hash(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('base64url').slice(0, 27);
}

/** Equal for the alerts of one rule within a group. */
export function kindOf(group: AlertGroup, { labels }: Alert): string {
  return hash(group.key, labels.alertname, labels.severity);
}

/** A sweep that names no cluster is of them all: one part for each, and with several a whole that gathers the parts. */
function inEachCluster(alert: Alert, clusters: readonly Addressee[]): Alert[] {
  if (specialOf(alert) !== 'sweep') return [alert];
  const placed = clusterOfAlert(alert.labels, clusters);
  if (placed.cluster || Object.keys(placed.given).length > 0) return [alert];
  const parts = clusters.map((cluster) => {
    const labels = { ...alert.labels, ...labelsOf(cluster) };
    return { ...alert, labels, fingerprint: fingerprintOf(labels) };
  });
  return parts.length > 1 ? [...parts.map((part) => inFleetSweep(part, 'part')), inFleetSweep(alert, 'whole')] : parts;
}

/**
 * The incident's cluster, and what keeps its key apart from other clusters'. An unknown one goes by what the alert calls
 * it, unless that is a configured name, which would have the wrong cluster read.
 */
function homeOf({ labels }: Alert, clusters: readonly Addressee[]): { cluster: string; scope: unknown } {
  const placed = clusterOfAlert(labels, clusters);
  if (placed.cluster) return { cluster: placed.cluster.name, scope: clusters.length > 1 ? placed.cluster.name : null };
  const called = clip(Object.values(placed.given).join('/'));
  return { cluster: clusters.some(({ name }) => name === called) ? '' : called, scope: placed.given };
}

/** Groups redacted alerts by cluster and workload, or else by object, by namespace, or by their name. */
export function groupAlerts(alerts: readonly Alert[], clusters: readonly Addressee[]): AlertGroup[] {
  const groups = new Map<string, AlertGroup>();
  for (const alert of alerts.flatMap((each) => inEachCluster(each, clusters))) {
    const { subject, identity } = placeOf(alert);
    const { cluster, scope } = homeOf(alert, clusters);
    const key = hash(scope, identity);
    const group = groups.get(key) ?? { key, cluster, subject: clip(subject, 400), alerts: [] };
    group.alerts.push(alert);
    groups.set(key, group);
  }
  return [...groups.values()];
}
