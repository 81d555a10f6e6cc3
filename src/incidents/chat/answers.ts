import { describeField } from '../../diagnose/changes/touches.ts';
import type { Card, CardPart } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Evidence, Finding, Gap, Report } from '../../domain/report.ts';
import { clip, count, duration, sentence } from '../../domain/text.ts';
import type { Changes } from '../changes.ts';
import { maxQuestionLength } from '../question.ts';

/** Requests from one person. */
export const mostPerMinute = 10;
const mostChanges = 5;
const mostEvidence = 3;
const excerptLines = 6;

export function notice(headline: string, parts: CardPart[] = [], tone: Card['tone'] = 'info'): Card {
  return { tone, headline, parts, links: [], actions: [] };
}

export function part(label: string, text: string, expendable: number, block?: string): CardPart {
  return { label, spans: [text], expendable, ...(block && { block }) };
}

function cited(text: string, ids: readonly string[]): string {
  return ids.length > 0 ? `${sentence(text)} [${ids.join(', ')}]` : sentence(text);
}

function shortened(excerpt: string): string {
  const lines = excerpt.trim().split('\n');
  const shown = lines.slice(0, excerptLines).map((line) => (line.length > 200 ? clip(line) : line));
  const more = lines.length - shown.length;
  return [...shown, ...(more > 0 ? [`(${count(more, 'more line')})`] : [])].join('\n');
}

/** Every citation gets its command, and the first few their excerpt too. */
function evidenceParts(ids: readonly string[], evidence: readonly Evidence[]): CardPart[] {
  const entries = [...new Set(ids)].flatMap((id) => evidence.find((each) => each.id === id) ?? []);
  return entries.map(({ id, query, excerpt }, at) => ({
    label: id,
    spans: [{ code: query }],
    ...(at < mostEvidence && { block: shortened(excerpt) }),
    expendable: 5 + at,
  }));
}

function gapParts(gaps: readonly Gap[]): CardPart[] {
  const shown = gaps.slice(0, 3).map(({ reason }) => part('Gap', reason, 2));
  return gaps.length > 3 ? [...shown, part('Gap', `And ${gaps.length - 3} more.`, 2)] : shown;
}

function findingParts({ origin, explanation, evidence, change, remedy }: Finding): CardPart[] {
  return [
    part(origin === 'model' ? 'A model suggests' : 'Cause', cited(explanation, evidence), 1),
    ...(change ? [part('Change', cited(change.summary, change.evidence), 2, fieldsOf(change))] : []),
    part('Fix', remedy.summary, 3, remedy.commands.join('\n')),
  ];
}

function fieldsOf({ fields }: Changes['changes'][number]): string {
  return shortened(fields.map(describeField).join('\n'));
}

/** What a report says, with the evidence that it cites. */
export function reportCard(report: Report, headline = report.summary): Card {
  const [first, ...others] = report.findings;
  const claims = report.model?.claims ?? [];
  const ids = [...claims, first, first?.change].flatMap((each) => each?.evidence ?? []);
  const parts = [
    ...(headline === report.summary ? [] : [{ spans: [report.summary], expendable: 0 }]),
    ...claims.map(({ text, evidence, verified }) => part(verified ? 'Model' : 'Unverified', cited(text, evidence), 1)),
    ...(first ? findingParts(first) : []),
    ...others.slice(0, 3).map(({ title }) => part('Also', sentence(title), 4)),
    ...(others.length > 3 ? [part('Also', `${count(others.length - 3, 'more finding')}.`, 4)] : []),
    ...gapParts(report.gaps),
    ...evidenceParts(ids, report.evidence),
  ];
  return notice(headline, parts, report.status === 'healthy' ? 'good' : (first?.severity ?? 'info'));
}

export function answerCard(report: Report): Card {
  const verified = report.model?.claims.some((claim) => claim.verified);
  if (!verified) return reportCard(report);
  // The summary repeats the claims, without their citations.
  const headline = clip(report.summary, 160);
  return reportCard({ ...report, summary: headline });
}

export function statusCard(
  { subject, openedAt, resolvedAt, alertCount, recovery, report }: Incident,
  now: number,
): Card {
  const ago = (time: string): string => duration(now - Date.parse(time));
  const state = resolvedAt
    ? `${subject} recovered ${ago(resolvedAt)} ago.`
    : `${subject} is still firing: ${count(alertCount, 'alert')}, opened ${ago(openedAt)} ago.`;
  if (!report) return notice(`${state} There is no report yet.`);
  const card = reportCard(report, state);
  const age = part('Diagnosed', `${ago(report.at)} ago. Say "recheck" to look again.`, 2);
  const parts = [...(recovery ? [part('Recovery', recovery, 1)] : []), age, ...card.parts];
  return { ...card, parts, ...(resolvedAt && { tone: 'good' }) };
}

export function changesCard(place: string, { changes, more, evidence, gaps }: Changes): Card {
  const shown = changes.slice(0, mostChanges);
  const older = more + changes.length - shown.length;
  const none = gaps.length > 0 ? `No change was found in what could be read of ${place}.` : undefined;
  if (shown.length === 0) return notice(none ?? `No rollout or edit is on record in ${place}.`, gapParts(gaps));
  const ids = shown.flatMap((change) => change.evidence);
  return notice(`The latest changes in ${place}, newest first.`, [
    ...shown.map((change, at) => part('Change', cited(change.summary, change.evidence), at, fieldsOf(change))),
    ...(older > 0 ? [part('Left out', `${count(older, 'older change')}.`, 2)] : []),
    ...gapParts(gaps),
    ...evidenceParts(ids, evidence).map(({ block, ...rest }) => rest),
  ]);
}

const commands = [
  ['status', 'the state and the latest diagnosis'],
  ['why <object>', 'investigates one object, such as deployment/api'],
  ['changes', "the latest rollouts and edits in the incident's namespace"],
  ['recheck', 'investigates the incident again'],
  ['note <text>', 'leaves a note in memory'],
  ['propose', 'drafts a fix for the incident'],
  ['tasks', 'lists the open tasks'],
  ['approve, deny', 'decides on a call or a diff that waits, by the code on its card'],
] as const;

export function helpCard(hasModel: boolean): Card {
  const answered = hasModel ? 'The model answers it.' : 'With no model, the answer is what code finds.';
  return notice('What Lookout answers in this thread.', [
    ...commands.map(([code, what]) => ({ spans: [{ code }, `: ${what}`], expendable: 0 })),
    part('A question', `Mention Lookout, or end with a question mark. ${answered}`, 1),
    part('Right or wrong', 'Use the button or the reaction on a diagnosis.', 2),
  ]);
}

/** It ends in no question mark and holds no mention, so that another bot has nothing to answer. */
export function refusalCard(why: Extract<Intent, { type: 'refused' }>['why']): Card {
  if (why === 'stranger') return notice('Lookout answers only the users listed for this channel. It says so once.');
  if (why === 'long') return notice(`That is longer than ${count(maxQuestionLength, 'character')}. Shorten it.`);
  if (why === 'rate') return notice(`That is more than ${mostPerMinute} requests in a minute. Wait, then ask again.`);
  return notice(`That needs "${why}" in the user's "can" for this channel. Lookout says so once.`);
}
