import { uniqueBy } from '../../diagnose/collections.ts';
import type { AuditPart } from '../../domain/audits.ts';
import { refKey } from '../../domain/objects.ts';
import type { Finding, Report } from '../../domain/report.ts';
import { mergeReports } from '../merge-reports.ts';
import type { ClusterAudit } from './audit.ts';
import { clustersCheck } from './catalog.ts';
import type { Lapse } from './check.ts';
import { clusterDrift } from './drift/clusters.ts';
import { exceptionNotes } from './exceptions.ts';
import { byGravity, findingsOf } from './findings.ts';
import type { AuditSettings } from './settings.ts';
import { verdictOf } from './verdict.ts';

type Answered = { cluster: string; value: ClusterAudit };
export type AuditOutcome = Answered | { cluster: string; failed: string };

/** How one cluster fared against those that it should be like. */
interface Comparison {
  lapses: Lapse[];
  peers: string[];
  unread: string[];
}

function compare(answered: readonly Answered[], settings: AuditSettings): Map<string, Comparison> {
  const comparisons = new Map<string, Comparison>();
  const known = answered.flatMap(({ cluster, value: { likeness, report } }) => {
    const strayed = report.findings.filter(({ cause }) => cause === 'git-drift').map(({ object }) => refKey(object));
    return likeness ? [{ cluster, ...likeness, strayed: new Set(strayed) }] : [];
  });
  for (const names of settings.compare ?? [known.map(({ cluster }) => cluster)]) {
    const group = known.filter(({ cluster }) => names.includes(cluster));
    if (group.length < 2) continue;
    const found = clusterDrift(group.map(({ cluster, of, strayed }) => ({ cluster, likeness: of, strayed })));
    for (const { cluster } of group) {
      const { lapses = [], peers = [], unread = [] } = comparisons.get(cluster) ?? {};
      comparisons.set(cluster, {
        lapses: [...lapses, ...found.filter((each) => each.cluster === cluster).map(({ lapse }) => lapse)],
        peers: [...new Set([...peers, ...group.map((each) => each.cluster).filter((name) => name !== cluster)])],
        unread: [...new Set([...unread, ...group.flatMap((each) => each.unread)])],
      });
    }
  }
  return comparisons;
}

function withDrift({ cluster, value }: Answered, drift: Comparison, settings: AuditSettings, now: number): Report {
  const { report, likeness } = value;
  const { exceptions = [] } = settings;
  const found = findingsOf(drift.lapses, { cluster, context: likeness?.context, at: report.at, exceptions, now });
  const later = (id: string): string => `e${report.evidence.length + Number(id.slice(1))}`;
  const findings = found.findings.map(
    (finding): Finding => ({
      ...finding,
      evidence: finding.evidence.map(later),
      path: finding.path.map((step) => ({ ...step, evidence: step.evidence.map(later) })),
    }),
  );
  const { namespace = null, checks = [], excepted = [] } = report.audit ?? {};
  const run = { cluster, check: clustersCheck, against: drift.peers, unread: drift.unread };
  const audit = { namespace, checks: [...checks, run], excepted: [...excepted, ...found.excepted], notes: [] };
  const seen = { subject: report.subject, findings: [...report.findings, ...findings], audit };
  return {
    ...report,
    ...seen,
    ...verdictOf({ ...seen, absent: [], failed: report.status === 'degraded' }),
    evidence: [...report.evidence, ...found.evidence.map((entry) => ({ ...entry, id: later(entry.id) }))],
    gaps: uniqueBy([...report.gaps, ...(likeness?.gaps ?? [])], ({ reason }) => reason),
  };
}

/** One report of all the clusters, with the drift between them. `now` is what exceptions expire by. */
export function concludeAudit(outcomes: readonly AuditOutcome[], settings: AuditSettings, now = Date.now()): Report {
  const comparisons = compare(
    outcomes.filter((outcome) => 'value' in outcome),
    settings,
  );
  const each = outcomes.map((outcome) => {
    if (!('value' in outcome)) return outcome;
    const drift = comparisons.get(outcome.cluster);
    return { cluster: outcome.cluster, value: drift ? withDrift(outcome, drift, settings, now) : outcome.value.report };
  });
  const reports = each.flatMap((outcome) => ('value' in outcome ? [outcome.value] : []));
  const absent = each.flatMap((outcome) => ('value' in outcome ? [] : [outcome.cluster]));
  const merged = (each.length === 1 && reports[0]) || mergeReports(each);
  const audit: AuditPart = {
    namespace: reports[0]?.audit?.namespace ?? null,
    checks: reports.flatMap((report) => report.audit?.checks ?? []),
    excepted: reports.flatMap((report) => report.audit?.excepted ?? []),
    notes: [],
  };
  audit.notes = exceptionNotes(settings.exceptions ?? [], audit, absent, now);
  const fleet = `${each.length} clusters`;
  const several = audit.namespace ? `namespace ${audit.namespace} of ${fleet}` : fleet;
  const subject = each.length > 1 ? several : merged.subject;
  const seen = { subject, findings: merged.findings.toSorted(byGravity), audit };
  const failed = reports.some(({ status }) => status === 'degraded');
  return { ...merged, ...seen, ...verdictOf({ ...seen, absent, failed }) };
}
