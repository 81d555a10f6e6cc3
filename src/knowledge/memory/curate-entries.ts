// Entries that come from people, and not from a resolved incident.
import { createHash } from 'node:crypto';
import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import type { MemoryEntry } from '../../domain/memory.ts';
import type { Report, ReportObject } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';
import { provenIn } from './admit.ts';

export type Draft = Omit<MemoryEntry, 'id'>;

export interface Named {
  kind: string;
  name: string;
  namespace?: string | undefined;
  cluster?: string | undefined;
}

export function objectOf({ kind, name, namespace = '', cluster = '' }: Named): ReportObject {
  const known = matchKind(kind, builtInKinds);
  return {
    cluster: clip(cluster, 100),
    group: known?.group ?? '',
    kind: known?.kind ?? clip(kind, 63),
    namespace: known?.namespaced === false ? '' : clip(namespace, 63),
    name: clip(name, 253),
  };
}

export function titleOf(text: string): string {
  return clip(text.split(/\.(?:\s|$)|\n/, 1)[0] || text, 120);
}

/** Its fingerprint comes from what it says, whatever the letter case, spacing and punctuation. */
export function draftOf(
  said: Pick<Draft, 'origin' | 'standing' | 'object' | 'title' | 'text' | 'by'>,
  time: number,
): Draft {
  const { origin, object, title, text } = said;
  const parts = [object?.cluster, object?.namespace, object?.name, title, text].map((part = '') =>
    part
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, ''),
  );
  const fingerprint = `${origin}-${createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 24)}`;
  const at = new Date(time).toISOString();
  const unset = { cause: null, evidence: null, recovery: null, expiresAt: null, incident: null };
  return { fingerprint, ...said, ...unset, alerts: [], fixes: [], count: 1, firstSeen: at, lastSeen: at };
}

/** The finding that leads a report, already redacted. Its count is 0, since only a resolved incident counts. */
export function judgedDraft(report: Report, incident: string | null): Draft | null {
  const { findings, evidence, alerts, at } = report;
  const [finding] = findings;
  if (!finding) return null;
  const proven = provenIn({ ...report, findings: [finding] });
  const { fingerprint, cause, object, title, explanation: text } = finding;
  const cited = evidence.find(({ id }) => id === finding.evidence[0]);
  return {
    ...draftOf({ origin: 'incident', standing: 'unreviewed', object, title, text, by: null }, Date.parse(at)),
    fingerprint,
    cause,
    alerts: [...new Set(alerts.flatMap(({ labels }) => labels.alertname ?? []))],
    evidence: proven?.evidence ?? (cited ? clip(cited.excerpt, 240) : null),
    count: 0,
    incident,
  };
}
