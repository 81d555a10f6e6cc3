import { literal, renderMarkdown } from '../channels/render/markdown.ts';
import { plainLine } from '../channels/render/plain.ts';
import type { Incident, IncidentPage } from '../domain/incidents.ts';
import type { Ref } from '../domain/objects.ts';
import type { Gap, Report } from '../domain/report.ts';
import { clip, count } from '../domain/text.ts';

/** In characters: about 4,000 tokens. */
export const longestResult = 16_000;
const mostGaps = 8;

export function line(text: string, limit = 300): string {
  return literal(clip(plainLine(text), limit));
}

function nameOf({ kind, namespace, name }: Ref): string {
  return `${kind}/${name}${namespace ? ` in ${namespace}` : ''}`;
}

export function gapLines(gaps: readonly Gap[]): string[] {
  const shown = gaps.slice(0, mostGaps).map(({ reason }) => `- ${line(reason)}`);
  const more = gaps.length > mostGaps ? [`- and ${gaps.length - mostGaps} more`] : [];
  return gaps.length ? ['', '**Not checked:**', ...shown, ...more] : [];
}

/** As many whole items as fit. What could not be checked is always told. */
export function listing(head: string, items: readonly string[], tail: readonly string[] = []): string {
  let room = longestResult - 200 - [head, ...tail].join('\n').length;
  const shown = items.filter((item) => {
    room -= item.length + 1;
    return room >= 0;
  });
  const more = shown.length < items.length ? [`- and ${items.length - shown.length} more. Ask for less at once.`] : [];
  return [head, '', ...shown, ...more, ...tail].join('\n').trimEnd();
}

/** One line for each finding. */
export function overview({ status, summary, findings, gaps }: Report): string {
  const items = findings.map(
    ({ severity, object, title, cause }) => `- ${severity}, ${line(nameOf(object))}: ${line(title)} (${line(cause)})`,
  );
  return listing(`**${status}:** ${line(summary, 600)}`, items, gapLines(gaps));
}

/** The whole report if it fits, else its first findings with their evidence, else the overview. */
export function details(report: Report, room = longestResult): string {
  const whole = report.findings.length <= 5 ? renderMarkdown(report) : undefined;
  if (whole && whole.length <= room) return whole;
  for (const most of [5, 3, 1]) {
    const findings = report.findings.slice(0, most);
    const cited = JSON.stringify([findings, report.model]);
    const evidence = report.evidence
      .filter(({ id }) => cited.includes(`"${id}"`))
      .map((each) => (each.excerpt.length > 1500 ? { ...each, excerpt: `${each.excerpt.slice(0, 1500)}…` } : each));
    const rest = report.findings.length - findings.length;
    const note = `Shortened to fit.${rest ? ` Left out: ${count(rest, 'finding')}, which sweep lists.` : ''}`;
    const text = `${renderMarkdown({ ...report, findings, evidence })}\n${note}`;
    if (text.length <= room) return text;
  }
  return overview({ ...report, findings: report.findings.slice(0, 5) });
}

function headline({ id, state, cluster, subject, openedAt, alertCount }: Incident): string {
  return line(
    `${id}, ${state}, opened ${openedAt}: ${clip(subject, 120)} on ${cluster}, ${count(alertCount, 'alert')}.`,
  );
}

export function incidentList({ items, next }: IncidentPage): string {
  if (items.length === 0) return 'There are no such incidents.';
  const lines = items.map((each) => `- ${headline(each)} ${line(each.report?.summary ?? 'No report yet.')}`);
  return listing(`${count(items.length, 'incident')}, newest first.`, lines, next ? ['', `More: cursor ${next}`] : []);
}

export function incidentDetails(incident: Incident): string {
  const head = `${headline(incident)}\n\n`;
  return head + (incident.report ? details(incident.report, longestResult - head.length) : 'No report yet.');
}
