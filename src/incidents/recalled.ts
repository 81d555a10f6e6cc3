import type { Incident } from '../domain/incidents.ts';
import type { Recall, Recalled, RecallQuery } from '../domain/memory.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { present } from '../domain/reads.ts';
import type { Gap, Report } from '../domain/report.ts';
import { clip } from '../domain/text.ts';
import type { Gate } from '../evidence/gate.ts';
import type { Scope } from './targets.ts';

type Trouble = Pick<Report, 'subject' | 'status' | 'alerts' | 'findings' | 'evidence'>;

const mostFingerprints = 10;

/** Placeholders are numbered anew in each report, so a stored number would claim to be one of this report's secrets. */
export function unnumbered<T>(value: T): T {
  return JSON.parse(JSON.stringify(value).replace(/\[redacted-\d+\]/g, '[redacted]')) as T;
}

/** The same cluster, which now also answers `recall` queries. */
export function withRecall(cluster: ClusterSource, recall: Recall): ClusterSource {
  return {
    ...cluster,
    services: [...(cluster.services ?? []), 'memory'],
    signals: (query, now, context) =>
      query.type === 'recall'
        ? recall(query, context.signal).then((answer) => present(unnumbered(answer)))
        : cluster.signals?.(query, now, context),
  };
}

/**
 * An incident that is over may have been learnt from already, and is not its own precedent. One that fires again
 * does recall what ended its earlier firing.
 */
export function withoutItself(cluster: ClusterSource, { id, resolvedAt }: Incident): ClusterSource {
  if (resolvedAt === null || !cluster.services?.includes('memory')) return cluster;
  return {
    ...cluster,
    signals: (query, now, context) =>
      cluster.signals?.(query.type === 'recall' ? { ...query, except: id } : query, now, context),
  };
}

function queryOf({ subject, alerts, findings, evidence }: Trouble, cluster: string, scopes: Scope[]): RecallQuery {
  const [first] = findings;
  const [only] = scopes.length === 1 && scopes[0]?.objects.length === 1 ? scopes[0].subjects : [];
  const cited = evidence.filter(({ id }) => first?.evidence.slice(0, 2).includes(id));
  const said = alerts.slice(0, 3).flatMap(({ annotations }) => [annotations.summary, annotations.description]);
  const parts = first ? [first.title, first.explanation, ...cited.map(({ excerpt }) => excerpt)] : [subject, ...said];
  return {
    fingerprints: findings.slice(0, mostFingerprints).map(({ fingerprint }) => fingerprint),
    cause: first && first.confidence !== 'low' ? first.cause : null,
    object: first?.object ?? (only ? { ...only, cluster } : null),
    alerts: [...new Set(alerts.flatMap(({ labels }) => labels.alertname ?? []))],
    text: [...new Set(parts)].flatMap((part) => (part ? clip(part, 400) : [])).join('\n'),
  };
}

/** What memory holds about the trouble. */
export async function recallFor(
  gate: Gate,
  trouble: Trouble,
  scopes: Scope[],
): Promise<{ recalled: Recalled[]; gaps: Gap[] }> {
  if (trouble.status === 'healthy' || !gate.services.includes('memory')) return { recalled: [], gaps: [] };
  const query = unnumbered(gate.redactor.value(queryOf(trouble, gate.cluster.name, scopes)));
  const read = await gate.read({ type: 'recall', ...query });
  const reason = read.state === 'unknown' ? read.reason : read.value?.gap;
  return { recalled: read.value?.entries ?? [], gaps: reason ? [{ source: 'memory', reason }] : [] };
}
