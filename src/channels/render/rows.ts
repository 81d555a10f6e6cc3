import type { Alert } from '../../domain/alerts.ts';
import { morningLines } from '../../domain/morning.ts';
import { describeRef } from '../../domain/objects.ts';
import { recalledLines } from '../../domain/recalled-words.ts';
import type { Affected, Change, Finding, ModelPart, PathStep, Report } from '../../domain/report.ts';
import { type RunbookRef, stampOf } from '../../domain/runbooks.ts';
import { clip, count, duration, listOf } from '../../domain/text.ts';
import { showField } from './fields.ts';
import { plainLine } from './plain.ts';

/** Each string is one plain line. */
export type Item =
  | { type: 'prose'; text: string; cites: string[] }
  | { type: 'field'; path: string; from: string; to: string }
  | { type: 'command'; text: string };

export interface Row {
  label: string;
  items: Item[];
}

const maxItems = 8;
const maxClusters = 50;

function prose(text: string, cites: readonly string[] = []): Item {
  return { type: 'prose', text: plainLine(text), cites: cites.map(plainLine) };
}

function bounded(items: Item[], most = maxItems): Item[] {
  if (items.length <= most) return items;
  return [...items.slice(0, most - 1), prose(`and ${items.length - most + 1} more`)];
}

function rows(sections: Record<string, Item[]>): Row[] {
  return Object.entries(sections)
    .map(([label, items]) => ({ label, items: items.filter((item) => item.type === 'field' || item.text !== '') }))
    .filter(({ items }) => items.length > 0);
}

function changeItems({ summary, evidence, fields, source }: Change): Item[] {
  const commit =
    source &&
    `Commit ${source.commit.slice(0, 7)} in ${source.repository}, by ${source.author}: ${clip(source.subject, 80)}`;
  return [
    prose(summary, evidence),
    ...(commit ? [prose(commit)] : []),
    ...bounded(fields.map((field) => ({ type: 'field', ...showField(field) }))),
  ];
}

function pathItem({ object, link, evidence }: PathStep, index: number): Item {
  return prose(`${index > 0 ? '→ ' : ''}${describeRef(object)} ${link}`, evidence);
}

/** Three or more of one kind with one symptom share a line. */
function affectedItems({ affected, clusters = [] }: Finding): Item[] {
  const groups = new Map<string, Affected[]>();
  for (const one of affected) {
    const key = `${one.cluster} ${one.kind} ${one.symptom}`;
    const group = groups.get(key) ?? [];
    group.push(one);
    groups.set(key, group);
  }
  const lines = [...groups.values()].flatMap((group) => {
    const shown = group.length > 2 ? group.slice(0, 1) : group;
    const others = group.length > 2 ? ` (and ${group.length - 1} more like it)` : '';
    const where = (one: Affected): string => (clusters.length > 1 ? `In ${one.cluster}: ` : '');
    return shown.map((one) => prose(`${where(one)}${describeRef(one)} ${one.symptom}${others}`));
  });
  return bounded(lines);
}

export function findingRows(finding: Finding, now: string): Row[] {
  const { object, change, path, remedy, sweep } = finding;
  const age = sweep?.state === 'open' ? Date.parse(now) - Date.parse(sweep.firstSeen) : 0;
  const where = object.cluster ? ` in ${listOf(finding.clusters ?? [object.cluster], maxClusters)}` : '';
  return rows({
    [finding.origin === 'model' ? 'Model' : 'Cause']: [prose(finding.explanation, finding.evidence)],
    Change: change ? changeItems(change) : [],
    Path: path.length > 1 ? path.map(pathItem) : [],
    Affects: affectedItems(finding),
    Open: age >= 1000 ? [prose(`First seen ${duration(age)} ago`)] : [],
    Object: [prose(`${describeRef(object)}${where} (${finding.cause})`)],
    Fix: [prose(remedy.summary), ...remedy.commands.map((text): Item => ({ type: 'command', text: plainLine(text) }))],
  });
}

function alertItems(alerts: readonly Alert[], now: string): Item[] {
  return (['firing', 'resolved'] as const).flatMap((status) => {
    const group = alerts.filter((alert) => alert.status === status);
    if (group.length === 0) return [];
    const names = [...new Set(group.map(({ labels }) => labels.alertname ?? 'unnamed'))];
    const began = group.reduce((first, { startsAt }) => Math.min(first, Date.parse(startsAt)), Infinity);
    const age = Date.parse(now) - began;
    const since = status === 'firing' && began > 0 && age >= 1000 ? ` for ${duration(age)}` : '';
    const many = group.length > names.length ? ` (${count(group.length, 'alert')})` : '';
    return [prose(`${listOf(names)}${many}, ${status}${since}`)];
  });
}

function runbookItem(runbook: RunbookRef): Item {
  const stamp = stampOf(runbook);
  return prose(`${runbook.title} (${runbook.path}${stamp && ` at ${stamp}`})`);
}

export function gapText({ source, reason }: Report['gaps'][number]): string {
  const obvious = source === 'kubernetes' || reason.toLowerCase().includes(source.toLowerCase());
  return obvious ? reason : `${source}: ${reason}`;
}

/** What a model said. The first row names it, and a claim that failed the check has a row of its own. */
export function modelRows(
  { name, state, question, claims, dropped, waitingFor, run }: ModelPart,
  missing = '',
  label = 'Claims',
): Row[] {
  const said = (verified: boolean, lead = ''): Item[] =>
    claims.filter((claim) => claim.verified === verified).map(({ text, evidence }) => prose(lead + text, evidence));
  const verified = said(true);
  const outcomes = {
    answered:
      verified.length > 0
        ? 'says this. Its names, quotes and numbers are in the evidence; its reasoning is unchecked.'
        : 'said nothing that the evidence bears out.',
    waiting: 'has not finished.',
    failed: 'gave no answer.',
  };
  const call = waitingFor && `${waitingFor.tool} ${waitingFor.arguments}`;
  return rows({
    Question: [prose(question ?? '')],
    // Without an answer, the summary says it.
    'Not found': verified.length > 0 ? [prose(missing)] : [],
    Model: [prose(`${name} ${outcomes[state]}`)],
    [question === undefined ? label : 'Answer']: verified,
    Unproven: said(false, 'Unverified: '),
    Dropped: dropped > 0 ? [prose(`${count(dropped, 'claim')} that failed the check`)] : [],
    Waiting: call ? [prose(`Run ${run} needs a person's approval to call ${call}`)] : [],
  });
}

function recalledItems(report: Report, role: Report['recalled'][number]['role']): Item[] {
  const entries = report.recalled.filter((entry) => entry.role === role);
  return entries.flatMap((entry) => recalledLines(entry, report)).map((line) => prose(line));
}

/** In a report of several clusters, what is resolved in some may still be open in others. */
export function resolvedLines({ resolved = [], clusters }: Report): string[] {
  if (!clusters) return resolved.map(({ title }) => title);
  return sharing(resolved.map(({ title, object }) => [title, object.cluster])).map(
    ([title, names]) => `In ${names}: ${title}`,
  );
}

/** Each text once, with the clusters that have it. */
function sharing(pairs: [text: string, cluster: string][]): [text: string, clusters: string][] {
  const groups = new Map<string, Set<string>>();
  for (const [text, cluster] of pairs) groups.set(text, (groups.get(text) ?? new Set<string>()).add(cluster));
  return [...groups].map(([text, names]) => [text, listOf([...names], maxClusters)]);
}

/** The clusters that gave no answer. Each has a gap that says why. */
function silentIn({ clusters = [], gaps }: Report): Set<string> {
  const reasons = new Set(gaps.map(({ reason }) => reason));
  const silent = clusters.filter(({ name, summary }) => reasons.has(`No answer from ${name}: ${summary}`));
  return new Set(silent.map(({ name }) => name));
}

/** What each cluster said, trouble first. Clusters that said the same share a line. */
export function clusterLines(report: Report): string[] {
  const { clusters = [] } = report;
  const silent = silentIn(report);
  const words = (name: string, summary: string): string => (silent.has(name) ? 'No answer.' : clip(summary, 300));
  const order = ['degraded', 'concluded', 'inconclusive', 'healthy'];
  const sorted = clusters.toSorted((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
  return sharing(sorted.map(({ name, status, summary }) => [`(${status}): ${words(name, summary)}`, name])).map(
    ([text, names]) => `${names} ${text}`,
  );
}

function resolvedItems(report: Report): Item[] {
  return bounded(resolvedLines(report).map((line) => prose(line)));
}

/** What happened since the previous sweep, in a morning report. */
export function nightRows(report: Report): Row[] {
  if (!report.morning) return [];
  const { alerts, noisy, logErrors } = morningLines(report.morning);
  const items = (lines: string[]): Item[] => lines.map((line) => prose(line));
  return rows({ Resolved: resolvedItems(report), Fired: items(alerts), Noisy: items(noisy), Logs: items(logErrors) });
}

/** What holds for the whole report rather than for one finding. */
export function reportRows(report: Report): Row[] {
  return rows({
    Clusters: bounded(
      clusterLines(report).map((line) => prose(line)),
      maxClusters,
    ),
    Resolved: report.morning ? [] : resolvedItems(report),
    'Seen before': recalledItems(report, 'precedent'),
    Caution: recalledItems(report, 'counter-example'),
    Note: recalledItems(report, 'note'),
    Alert: report.morning ? [] : alertItems(report.alerts, report.at),
    Runbook: bounded(report.runbooks.map(runbookItem)),
    'Ruled out': bounded(report.ruledOut.map((text) => prose(text))),
    'Not seen': bounded(
      [...new Set(report.gaps.map(gapText))].map((text) => prose(text)),
      maxItems + Math.min(silentIn(report).size, maxClusters),
    ),
  });
}
