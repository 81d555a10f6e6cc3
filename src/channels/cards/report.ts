import type { Card, CardPart } from '../../domain/chat.ts';
import { namesAnother } from '../../domain/gap-kinds.ts';
import type { Finding, ModelPart, Report } from '../../domain/report.ts';
import { clip, listOf } from '../../domain/text.ts';
import { approvalSubject } from '../../domain/threads.ts';
import { plainLine } from '../render/plain.ts';
import { findingRows, modelRows, nightRows, type Row, reportRows } from '../render/rows.ts';
import { auditCard } from './audit.ts';
import { callPart, citationParts, decisiveLine, partOf, rank, said } from './parts.ts';

const morningFindings = 5;
const statusWords = { concluded: 'Diagnosed', healthy: 'No fault found', inconclusive: 'No cause proven' };

/** The rows with these labels, in this order and at these ranks. */
function picked(rows: readonly Row[], ranks: Record<string, number>, most = 3): CardPart[] {
  return Object.entries(ranks).flatMap(([label, expendable]) =>
    rows.filter((row) => row.label === label).map((row) => partOf(row, expendable, { most })),
  );
}

export function titleOf({ title, origin, confidence }: Finding): string {
  const whose = origin === 'model' ? "a model's suggestion, " : '';
  const doubt = confidence === 'high' && !whose ? '' : ` (${whose}${confidence} confidence)`;
  return `${clip(plainLine(title), 160)}${doubt}`;
}

function whereOf({ title, clusters = [], object: { cluster, namespace } }: Finding): string {
  if (clusters.length > 1) return clip(plainLine(listOf(clusters, 3)), 100);
  const unsaid = !title.includes(`${namespace}/`) && namespace;
  return clip(plainLine([cluster, unsaid].filter(Boolean).join('/')), 100);
}

function headlineOf({ findings: [first], status, subject }: Report): string {
  if (first) return `${titleOf(first)}${whereOf(first) && ` · ${whereOf(first)}`}`;
  return `${clip(plainLine(subject), 160)}: ${status === 'degraded' ? 'Could not finish' : statusWords[status]}`;
}

function toneOf({ findings, status }: Report): Card['tone'] {
  const gravest = findings.find(({ severity }) => severity === 'critical') ?? findings[0];
  return gravest?.severity ?? (status === 'healthy' ? 'info' : 'warning');
}

function findingParts(finding: Finding, report: Report): CardPart[] {
  const rows = findingRows(finding, report.at);
  const byModel = finding.origin === 'model';
  const parts = picked(rows, { Cause: rank.core, Model: rank.core, Change: rank.change, Fix: rank.fix });
  if (!byModel) return parts;
  // Its explanation is its claims, which are shown with their citations.
  const rest = parts.filter(({ label }) => label !== 'Model' || !report.model);
  return rest.map((part) => (part.label === 'Fix' ? { ...part, label: "Model's fix" } : part));
}

function evidencePart(finding: Finding, { evidence }: Report): CardPart[] {
  const cited = finding.evidence.flatMap((id) => evidence.filter((item) => item.id === id));
  const found = decisiveLine(cited, finding.explanation);
  if (!found) return [];
  return [{ label: 'Evidence', spans: [plainLine(found.source.source)], block: found.line, expendable: rank.evidence }];
}

/** The sentence that names the model and its claims are one part, so that the claims are never shown without it. */
function modelParts(model: ModelPart, expendable: number): CardPart[] {
  const rows = modelRows({ ...model, question: undefined });
  const items = rows.filter(({ label }) => label === 'Model' || label === 'Claims').flatMap((row) => row.items);
  return [
    partOf({ label: 'Model', items }, expendable, { most: 7, cited: true }),
    ...picked(rows, { Unproven: rank.context, Dropped: rank.context }),
  ];
}

/** A diagnosis: why, what changed and what to do, and then what helps to trust it. */
function diagnosisParts(report: Report): CardPart[] {
  const { findings, model } = report;
  const [first, ...others] = findings;
  const general = reportRows(report);
  const doubted = report.summary.includes(namesAnother);
  const byCode = first !== undefined && first.origin !== 'model';
  const advice = model && model.state !== 'waiting' ? modelParts(model, byCode ? rank.memory : rank.core) : [];
  return [
    ...(first && !report.clusters && !doubted ? [] : [said('Summary', report.summary, rank.core)]),
    ...(byCode ? [] : advice),
    ...(first ? findingParts(first, report) : []),
    ...(byCode ? advice : []),
    ...(others.length > 0 ? [said('Also', listOf(others.map(titleOf), 3), rank.caveat)] : []),
    ...picked(general, { Clusters: rank.context }, 5),
    ...picked(general, { 'Seen before': rank.memory, Caution: rank.memory, Note: rank.memory }, 2),
    ...picked(general, { Runbook: rank.memory }, 1),
    ...(byCode ? evidencePart(first, report) : []),
    ...(model ? citationParts(model, report.evidence).slice(0, 3) : []),
    ...(first ? picked(findingRows(first, report.at), { Affects: rank.context }, 2) : []),
    ...picked(
      general,
      { ...(!first && { 'Ruled out': rank.context }), Alert: rank.context, 'Not seen': rank.caveat },
      2,
    ),
  ];
}

function morningCard(report: Report): Card {
  const fresh = report.findings.filter(({ sweep }) => sweep?.state === 'new');
  const old = report.findings.filter(({ sweep }) => sweep?.state !== 'new');
  const more = fresh.slice(morningFindings);
  const line = (finding: Finding): string => `${titleOf(finding)} · ${whereOf(finding)}. ${finding.remedy.summary}`;
  const night = { Resolved: rank.memory, Fired: rank.memory, Noisy: rank.context, Logs: rank.evidence };
  const parts = [
    said('Summary', report.summary, rank.core),
    ...fresh.slice(0, morningFindings).map((finding) => said('New', line(finding), rank.fix)),
    ...(more.length > 0 ? [said('Also new', listOf(more.map(titleOf), 3), rank.change)] : []),
    ...(old.length > 0 ? [said('Still open', listOf(old.map(titleOf)), rank.change)] : []),
    ...(report.model ? modelParts(report.model, rank.memory) : []),
    ...picked(nightRows(report), night, 5),
    ...picked(reportRows(report), { 'Not seen': rank.caveat }),
  ];
  const headline = `Sweep of ${clip(plainLine(report.subject), 160)}: ${fresh.length} new, ${old.length} still open`;
  return { tone: report.status === 'healthy' ? 'good' : toneOf(report), headline, parts, links: [], actions: [] };
}

function answerCard(report: Report, model: ModelPart): Card {
  const parts = [
    ...modelParts(model, rank.core),
    ...(model.claims.some(({ verified }) => verified) ? [] : [said('Summary', report.summary, rank.core)]),
    ...citationParts(model, report.evidence),
    ...picked(reportRows(report), { Clusters: rank.context }, 5),
    ...picked(reportRows(report), { 'Not seen': rank.caveat }),
  ];
  const headline = `${model.state === 'failed' ? 'No answer' : 'Answer'}: ${clip(plainLine(model.question ?? ''), 120)}`;
  return { tone: 'info', headline, parts, links: [], actions: [] };
}

/** Undefined unless the report's run waits for a person. */
export function approvalCard({ model, subject }: Report): Card | undefined {
  const awaited = approvalSubject(model);
  if (!model || !awaited) return undefined;
  return {
    tone: 'warning',
    headline: `Approval needed: ${clip(plainLine(model.question ?? subject), 120)}`,
    parts: callPart(model),
    links: [],
    actions: [
      { text: 'Approve', action: { type: 'approval', subject: awaited, approve: true } },
      { text: 'Deny', action: { type: 'approval', subject: awaited, approve: false } },
    ],
  };
}

/** A diagnosis, a morning report or an answer, without prefix, links and actions. */
export function reportCard(report: Report): Card {
  if (report.audit) return auditCard(report);
  if (report.morning) return morningCard(report);
  if (report.model?.question !== undefined) return answerCard(report, report.model);
  return { tone: toneOf(report), headline: headlineOf(report), parts: diagnosisParts(report), links: [], actions: [] };
}
