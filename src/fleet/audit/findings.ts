import { createHash } from 'node:crypto';
import { uniqueBy } from '../../diagnose/collections.ts';
import { faultKey } from '../../diagnose/fault.ts';
import { inContext } from '../../diagnose/kubectl.ts';
import type { Excepted } from '../../domain/audits.ts';
import { refKey } from '../../domain/objects.ts';
import { type Evidence, type Finding, severities } from '../../domain/report.ts';
import { compareText } from '../../domain/text.ts';
import { EvidenceBook } from '../../evidence/book.ts';
import { toFinding } from '../../incidents/report-findings.ts';
import type { Lapse } from './check.ts';
import { excuseFor } from './exceptions.ts';
import type { Exception } from './settings.ts';

interface Setting {
  cluster: string;
  context: string | undefined;
  at: string;
  exceptions: readonly Exception[];
  now: number;
}

type Ranked = Pick<Finding, 'severity' | 'cause' | 'fingerprint'> & Pick<Lapse, 'object'>;

/** It leaves the cluster out, so a finding keeps it whichever clusters are audited together. */
export function fingerprintOf(lapse: Lapse): string {
  return createHash('sha256')
    .update(`audit ${faultKey(lapse)}`)
    .digest('hex')
    .slice(0, 16);
}

export function byGravity(a: Ranked, b: Ranked): number {
  return (
    severities.indexOf(a.severity) - severities.indexOf(b.severity) ||
    compareText(a.cause, b.cause) ||
    compareText(refKey(a.object), refKey(b.object)) ||
    compareText(a.fingerprint, b.fingerprint)
  );
}

/** One cluster's lapses as findings, gravest first, with those that an exception accepts set apart. */
export function findingsOf(
  lapses: readonly Lapse[],
  { cluster, context, at, exceptions, now }: Setting,
): { findings: Finding[]; evidence: Evidence[]; excepted: Excepted[] } {
  const book = new EvidenceBook(at);
  const findings: Finding[] = [];
  const excepted: Excepted[] = [];
  const ranked = lapses.map((lapse) => ({ ...lapse, fingerprint: fingerprintOf(lapse) })).sort(byGravity);
  for (const lapse of uniqueBy(ranked, ({ fingerprint }) => fingerprint)) {
    const { fingerprint, severity, cause, title, file } = lapse;
    const { namespace, group, kind, name } = lapse.object;
    const object = { cluster, namespace, group, kind, name };
    const excuse = excuseFor({ cause, object }, exceptions, now);
    if (excuse) {
      excepted.push({ fingerprint, severity, cause, object, title, ...(file && { file }), ...excuse });
      continue;
    }
    const fault = { ...lapse, confidence: 'high', symptom: `breaks the rule ${cause}` } as const;
    const finding = toFinding(
      { fault, severity, chain: { steps: [], root: fault }, affected: lapse.victims ?? [] },
      cluster,
      book,
    );
    const commands = lapse.remedy.commands.map((command) => inContext(command, context));
    findings.push({ ...finding, fingerprint, remedy: { ...lapse.remedy, commands }, ...(file && { file }) });
  }
  const evidence = book.entries().map((entry) => ({ ...entry, query: inContext(entry.query, context) }));
  return { findings, evidence, excepted };
}
