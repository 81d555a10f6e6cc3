import { forecasts } from '../diagnose/forecasts/forecast.ts';
import type { Blindspot } from '../diagnose/world.ts';
import { refKey } from '../domain/objects.ts';
import type { Finding, Report, Resolved } from '../domain/report.ts';
import { count, listOf } from '../domain/text.ts';
import type { Gate } from '../evidence/gate.ts';
import { inquire } from './investigate.ts';
import { type Basis, basisOf, couldHide } from './sweep-basis.ts';

/** What one sweep keeps of a finding for the next. */
export interface OpenFinding extends Resolved {
  basis: Basis;
}

export interface Sweep {
  report: Report;
  open: OpenFinding[];
  /** Something that could hold a fault was out of sight. */
  blind: boolean;
}

/**
 * Everything that is wrong in a namespace, or without one in the cluster, against what was open before. `edit` comes
 * before the comparison.
 */
export async function sweep(
  gate: Gate,
  namespace: string | undefined,
  before: readonly OpenFinding[],
  edit = (report: Report): Report => report,
): Promise<Sweep> {
  const revisit = new Set(
    before.flatMap(({ basis }) => (basis.sources.includes('logs') ? basis.objects.map(refKey) : [])),
  );
  const target = namespace ? ({ type: 'namespace', namespace } as const) : ({ type: 'cluster' } as const);
  const { report, blindspots } = await inquire(
    gate,
    { targets: [target], alerts: [] },
    revisit,
    forecasts(namespace, before),
  );
  return compare(edit(report), blindspots, before);
}

function compare(report: Report, blindspots: readonly Blindspot[], before: readonly OpenFinding[]): Sweep {
  const firstSeen = new Map(before.map((each) => [each.fingerprint, each.firstSeen]));
  const findings = report.findings.map((finding): Finding => {
    const seen = firstSeen.get(finding.fingerprint);
    return { ...finding, sweep: { state: seen ? 'open' : 'new', firstSeen: seen ?? report.at } };
  });
  const current = new Set(findings.map(({ fingerprint }) => fingerprint));
  const gone = before.filter(({ fingerprint }) => !current.has(fingerprint));
  const unchecked = new Set(gone.filter(({ basis }) => blindspots.some((spot) => couldHide(spot, basis))));
  const resolved = gone.filter((each) => !unchecked.has(each)).map(({ basis: _, ...rest }) => rest);
  const basis = basisOf(report.evidence, blindspots);
  const open = findings.map((finding): OpenFinding => {
    const { fingerprint, severity, cause, object, title } = finding;
    return {
      fingerprint,
      severity,
      cause,
      object,
      title,
      firstSeen: firstSeen.get(fingerprint) ?? report.at,
      basis: basis(finding),
    };
  });
  const fresh = findings.filter((finding) => finding.sweep?.state === 'new').length;
  const tally = `${fresh} new, ${findings.length - fresh} still open, ${resolved.length} resolved.`;
  const told = withUnchecked({ ...report, findings, resolved }, [...unchecked]);
  const blind =
    unchecked.size > 0 || blindspots.some(matters) || (report.status === 'inconclusive' && findings.length === 0);
  return { report: { ...told, summary: `${tally} ${told.summary}` }, open: [...open, ...unchecked], blind };
}

function matters({ essential, read: { obstacle } }: Blindspot): boolean {
  return obstacle === 'failed' || (essential && (obstacle === 'forbidden' || obstacle === 'over-budget'));
}

function withUnchecked(report: Report, unchecked: readonly OpenFinding[]): Report {
  if (unchecked.length === 0) return report;
  const lead = `${count(unchecked.length, 'earlier finding')} could not be checked`;
  const titles = listOf(unchecked.map(({ title }) => `"${title}"`));
  const gaps = [{ source: 'sweep', reason: `${lead}, and the next sweep will try again: ${titles}.` }, ...report.gaps];
  const doubtful = report.status === 'healthy' && unchecked.some(({ severity }) => severity !== 'info');
  if (!doubtful) return { ...report, gaps };
  return { ...report, gaps, status: 'inconclusive', summary: `No cause found in ${report.subject}, but ${lead}.` };
}
