import type { Evidence, Finding, Report, ReportStatus, Severity } from '../../domain/report.ts';
import { clip, count, listOf } from '../../domain/text.ts';
import { auditRows, ruleGroups } from './audit-rows.ts';
import { shortened } from './excerpt.ts';
import { plain, plainLine } from './plain.ts';
import { findingRows, modelRows, nightRows, type Row, reportRows } from './rows.ts';

export interface Headline {
  level: Severity | ReportStatus | 'waiting';
  text: string;
}

export interface Exhibit {
  id: string;
  query: string;
  lines: string[];
}

/** What a report says to a person, in order, bounded and as plain text. Each format only decides how it looks. */
export interface Outline {
  /** A model's answer to a question, which comes before all else. */
  answer: Row[];
  /** Absent when a single finding says it all. */
  lead?: Headline;
  /** Each finding on one line, when there are too many to see at once. */
  index: Headline[];
  /** In a morning report: a model's overview, and what happened since the previous sweep. */
  night: Row[];
  findings: { headline: Headline; rows: Row[] }[];
  /** What a model added when there was no question. */
  model: Row[];
  rows: Row[];
  evidence: Exhibit[];
  footer: string[];
}

const maxDetailed = 25;
const maxDetailedMornings = 5;
const indexFrom = 3;
const maxLineLength = 400;
const byCode = {
  healthy: "Lookout's own checks found no fault.",
  inconclusive: "Lookout's own checks proved no cause.",
  degraded: "Lookout's own checks could not finish.",
};
const sweepStates = { new: 'New: ', open: 'Still open: ' };

function headline({ severity, title, confidence, origin, sweep, clusters }: Finding, number?: number): Headline {
  const whose = origin === 'model' ? "a model's suggestion, " : '';
  const doubt = confidence === 'high' && !whose ? '' : ` (${whose}${confidence} confidence)`;
  const state = sweep ? sweepStates[sweep.state] : '';
  const where = clusters ? ` · ${listOf(clusters)}` : '';
  return { level: severity, text: plainLine(`${number ? `${number}. ` : ''}${state}${title}${doubt}${where}`) };
}

function clipLine(line: string): string {
  if (line.length <= maxLineLength) return line;
  return `${/^ {0,16}/.exec(line)?.[0]}${clip(line, maxLineLength)}`;
}

function exhibit({ id, source, query, excerpt }: Evidence, maxLines: number, { model }: Report): Exhibit {
  const all = plain(excerpt)
    .replaceAll('\t', '  ')
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);
  // A procedure with a step cut out is worse than none.
  if (source === 'docs') return { id: plainLine(id), query: plainLine(query), lines: all };
  const claims = model?.claims.filter(({ evidence }) => evidence.includes(id)).map(({ text }) => text) ?? [];
  const lines = shortened(all, maxLines, claims);
  return { id: plainLine(id), query: plainLine(query), lines: lines.map(clipLine) };
}

function citedBy(findings: readonly Finding[]): Set<string> {
  return new Set(
    findings.flatMap(({ evidence, change, path }) => [
      ...evidence,
      ...(change?.evidence ?? []),
      ...path.flatMap((step) => step.evidence),
    ]),
  );
}

/** All that the detailed findings and a model's claims cite, and a few that no finding cites. */
function shownEvidence(report: Report, detailed: readonly Finding[]): Evidence[] {
  const [shown, cited] = [citedBy(detailed), citedBy(report.findings)];
  for (const { id } of report.evidence.filter((item) => !cited.has(item.id)).slice(0, 8)) shown.add(id);
  for (const { id, source } of report.evidence) if (source === 'docs') shown.add(id);
  for (const id of report.model?.claims.flatMap((claim) => claim.evidence) ?? []) shown.add(id);
  return report.evidence.filter(({ id }) => shown.has(id));
}

function stamp({ subject, at, cost }: Report): string {
  const time = at.replace(/^(.{10})T(.{8})(\.\d+)?Z$/, '$1 $2 UTC');
  const calls = cost.apiCalls > 0 ? [count(cost.apiCalls, 'API call')] : [];
  const tokens = count(cost.inputTokens + cost.outputTokens, 'token');
  const model = cost.modelCalls > 0 ? [count(cost.modelCalls, 'model call'), tokens] : [];
  return plainLine([subject, time, ...calls, ...model, `${Math.round(cost.ms)} ms`].join(' · '));
}

/** That a question names something that is not there changes how all else reads. */
function missingOf({ gaps }: Report): string | undefined {
  return gaps.find(({ source }) => source === 'question')?.reason;
}

/** A model's finding is explained by its claims, which have rows of their own. */
function withoutClaims(finding: Finding, asked: boolean): Finding {
  if (finding.origin !== 'model') return finding;
  return { ...finding, explanation: asked ? 'See its answer above.' : 'See its claims below.' };
}

function leadOf(report: Report): Headline | undefined {
  const { status, summary, findings, resolved, model } = report;
  if (model?.state === 'waiting') return { level: 'waiting', text: plainLine(summary) };
  if (report.clusters) return { level: status, text: plainLine(summary) };
  // The summary is then the answer above it, and the status is not the model's to borrow.
  if (model?.question !== undefined && model.claims.some(({ verified }) => verified)) {
    return status === 'concluded' ? undefined : { level: status, text: byCode[status] };
  }
  const selfEvident = status === 'concluded' && findings.length === 1 && !resolved && !missingOf(report);
  return selfEvident ? undefined : { level: status, text: plainLine(summary) };
}

/** A morning report is read on a phone: the news comes first, and what was told before takes one line. */
function arranged({ findings, morning }: Report): { findings: Finding[]; detailed: Finding[] } {
  if (!morning) return { findings, detailed: findings.slice(0, maxDetailed) };
  const fresh = findings.filter(({ sweep }) => sweep?.state === 'new');
  const old = findings.filter(({ sweep }) => sweep?.state !== 'new');
  return { findings: [...fresh, ...old], detailed: fresh.slice(0, maxDetailedMornings) };
}

function auditOutline(report: Report): Outline {
  const groups = ruleGroups(report);
  const cited = citedBy(groups.map(({ example }) => example));
  const brief = report.findings.length > groups.length;
  return {
    ...{ answer: [], index: [], night: [], model: [] },
    lead: { level: report.status, text: plainLine(report.summary) },
    findings: groups,
    rows: auditRows(report),
    evidence: report.evidence.filter(({ id }) => cited.has(id)).map((item) => exhibit(item, 6, report)),
    footer: [...(brief ? ['One finding of each rule is explained. The JSON report has all.'] : []), stamp(report)],
  };
}

export function outline(report: Report): Outline {
  if (report.audit) return auditOutline(report);
  const { model, morning } = report;
  const { findings, detailed } = arranged(report);
  const said = model ? modelRows(model, missingOf(report), morning && 'Overview') : [];
  const asked = model?.question !== undefined && model.state !== 'waiting';
  const indexed = morning !== undefined || findings.length >= indexFrom;
  const evidence = shownEvidence(report, detailed);
  const hidden = findings.length > detailed.length || report.evidence.length > evidence.length;
  const shown = `${detailed.length} of ${count(findings.length, 'finding')} and ${evidence.length} of ${report.evidence.length} pieces of evidence`;
  return {
    answer: asked ? said : [],
    lead: leadOf(report),
    index: indexed ? findings.map((finding, at) => headline(finding, at + 1)) : [],
    night: morning ? [...said, ...nightRows(report)] : [],
    findings: detailed.map((finding, at) => ({
      headline: headline(finding, indexed ? at + 1 : undefined),
      rows: findingRows(model ? withoutClaims(finding, asked) : finding, report.at),
    })),
    model: asked || morning ? [] : said,
    rows: reportRows(report),
    evidence: evidence.map((item) => exhibit(item, indexed ? 6 : 14, report)),
    footer: [...(hidden ? [`Shown in detail: ${shown}. The JSON report has all.`] : []), stamp(report)],
  };
}

/** The word that leads a headline. */
export function labelOf({ level }: Headline): string {
  return level === 'concluded' ? 'SUMMARY' : level.toUpperCase();
}
