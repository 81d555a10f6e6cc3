import { groupBy } from '../../diagnose/collections.ts';
import type { CheckRun } from '../../domain/audits.ts';
import type { Finding, Report, Resolved } from '../../domain/report.ts';
import { compareText, count, listOf } from '../../domain/text.ts';
import type { OpenFinding } from '../../incidents/sweep.ts';
import { ruleNamed } from './catalog.ts';

/** What one audit keeps for the next, by cluster. A basis's `sources` are what its check compared it with. */
export type Baselines = ReadonlyMap<string, readonly OpenFinding[]>;

type Fate = 'resolved' | 'not-looked-at' | 'hidden';

export function clustersOf({ clusters, object }: Finding): string[] {
  return clusters ?? [object.cluster];
}

/** The clusters in which a check ran. */
export function auditedIn({ audit }: Report): string[] {
  return [...new Set(audit?.checks.map(({ cluster }) => cluster))];
}

/** What is resolved in several clusters counts once, as it did while it was open. */
export function countDistinct(resolved: readonly Resolved[]): number {
  return new Set(resolved.map(({ fingerprint }) => fingerprint)).size;
}

function couldHide(unread: string, { object, basis }: OpenFinding): boolean {
  // What was out of reach even then is not needed to see it.
  if (basis.unread.includes(unread)) return false;
  const namespace = /^\w+\/([a-z\d-]+)(\/\S+)?$/.exec(unread)?.[1];
  return !namespace || !object.namespace || namespace === object.namespace;
}

function fateOf(gone: OpenFinding, run: CheckRun | undefined): Fate {
  if (!run || gone.basis.sources.some((source) => !run.against.includes(source))) return 'not-looked-at';
  // The default target is not recorded, and may have been later than the one that is named now.
  if (run.check === 'versions' && run.against.length > gone.basis.sources.length) return 'not-looked-at';
  return run.unread.some((unread) => couldHide(unread, gone)) ? 'hidden' : 'resolved';
}

function compareCluster(report: Report, cluster: string, before: readonly OpenFinding[]) {
  const runs = report.audit?.checks.filter((run) => run.cluster === cluster) ?? [];
  const runOf = (cause: string): CheckRun | undefined => runs.find(({ check }) => check === ruleNamed(cause)?.check);
  const firstSeen = new Map(before.map((each) => [each.fingerprint, each.firstSeen]));
  const current = report.findings
    .filter((finding) => clustersOf(finding).includes(cluster))
    .map(({ fingerprint, severity, cause, object, title }): OpenFinding => {
      const { against: sources = [], unread = [] } = runOf(cause) ?? {};
      const since = firstSeen.get(fingerprint) ?? report.at;
      const basis = { objects: [], sources, unread };
      return { fingerprint, severity, cause, object: { ...object, cluster }, title, firstSeen: since, basis };
    });
  // An excepted finding is not resolved. It is forgotten, so that it is news when its exception ends.
  const excepted = report.audit?.excepted.filter(({ object }) => object.cluster === cluster) ?? [];
  const present = new Set([...current, ...excepted].map(({ fingerprint }) => fingerprint));
  const gone = groupBy(
    before.filter(({ fingerprint }) => !present.has(fingerprint)),
    (each) => fateOf(each, runOf(each.cause)),
  );
  const those = (fate: Fate): OpenFinding[] => gone.get(fate) ?? [];
  const open = [...current, ...those('hidden'), ...those('not-looked-at')];
  return { cluster, firstSeen, open, resolved: those('resolved'), hidden: those('hidden') };
}

function withHidden(report: Report, hidden: readonly OpenFinding[]): Report {
  if (hidden.length === 0) return report;
  const titles = listOf(hidden.map(({ title }) => `"${title}"`));
  const reason = `${count(hidden.length, 'earlier finding')} could not be checked, and the next audit will try again: ${titles}.`;
  return { ...report, gaps: [{ source: 'audit', reason }, ...report.gaps] };
}

/** Marks findings as new or still open, and lists the resolved. One of several clusters is new if it is in any. */
export function compareAudit(report: Report, before: Baselines): { report: Report; open: Baselines } {
  const clusters = auditedIn(report).map((cluster) => compareCluster(report, cluster, before.get(cluster) ?? []));
  const earlier = new Map(clusters.map(({ cluster, firstSeen }) => [cluster, firstSeen]));
  const findings = report.findings.map((finding): Finding => {
    const times = clustersOf(finding).map((cluster) => earlier.get(cluster)?.get(finding.fingerprint));
    const [firstSeen = report.at] = times.filter((time) => time !== undefined).sort(compareText);
    return { ...finding, sweep: { state: times.includes(undefined) ? 'new' : 'open', firstSeen } };
  });
  const resolved = clusters.flatMap((each) => each.resolved).map(({ basis: _, ...rest }) => rest);
  const fresh = findings.filter(({ sweep }) => sweep?.state === 'new');
  const old = findings.filter(({ sweep }) => sweep?.state !== 'new');
  const summary = `${fresh.length} new, ${old.length} still open, ${countDistinct(resolved)} resolved. ${report.summary}`;
  return {
    report: withHidden(
      { ...report, findings: [...fresh, ...old], resolved, summary },
      clusters.flatMap(({ hidden }) => hidden),
    ),
    open: new Map(clusters.map(({ cluster, open }) => [cluster, open])),
  };
}
