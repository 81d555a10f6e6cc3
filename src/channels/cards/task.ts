import { type Card, type CardPart, longestCall } from '../../domain/chat.ts';
import { type AwaitedCall, awaitedCalls, progressCard } from '../../domain/task-progress.ts';
import type { TaskTree } from '../../domain/tasks.ts';
import { clip, listOf } from '../../domain/text.ts';
import { taskPage } from '../links.ts';
import { plainLine, spelledOut } from '../render/plain.ts';
import type { CardSettings } from './incident.ts';
import { rank, said } from './parts.ts';
import { reportCard } from './report.ts';

/** Something that people must hear of, once for each `key`. */
export interface TaskNews {
  key: string;
  card: Card;
}

function finished(card: Card, { id }: TaskTree, { prefix = '', publicUrl }: CardSettings): Card {
  const links = publicUrl ? [{ text: 'Task', url: taskPage(publicUrl, id) }] : [];
  return { ...card, headline: plainLine(`${prefix} ${card.headline}`), links };
}

function about(lead: string, { request }: TaskTree, tone: Card['tone'], parts: CardPart[]): Card {
  return { tone, headline: `${lead}: ${clip(request, 160)}`, parts, links: [], actions: [] };
}

/** All of the arguments or none, and with none it cannot be approved here. */
function approvalCard({ card, approval, subject, code }: AwaitedCall, task: TaskTree, heard: boolean): Card {
  const block = spelledOut(`${approval.tool} ${approval.arguments}`);
  const whole = block.length <= longestCall;
  const who = `${card.agent}${card.clusters.length > 0 ? `, on ${listOf(card.clusters)},` : ''}`;
  const call: CardPart = whole
    ? {
        label: 'Call',
        spans: [plainLine(`${who} makes this call only if it is approved.`)],
        block,
        expendable: rank.core,
      }
    : said('Call', `The call to ${clip(approval.tool, 80)} is too long for this card.`, rank.core);
  const how =
    heard && whole
      ? [{ code: `approve ${code}` }, ' or ', { code: `deny ${code}` }]
      : ['On the page of task ', { code: card.id }];
  const parts = [
    call,
    said('Expires', `${approval.expiresAt.slice(0, 16).replace('T', ' ')} UTC`, rank.core),
    { label: 'Decide', spans: how, expendable: rank.fix },
  ];
  const choices = heard ? [...(whole ? [true] : []), false] : [];
  return {
    ...about('Approval needed', task, 'warning', parts),
    actions: choices.map((approve) => ({
      text: approve ? 'Approve' : 'Deny',
      action: { type: 'approval', subject, approve },
    })),
  };
}

function blockedCard(task: TaskTree, heard: boolean): Card {
  const next = heard
    ? ['Reply in this thread, or say ', { code: 'cancel' }, '.']
    : ['Reply or cancel on the page of task ', { code: task.id }];
  return about('Blocked', task, 'warning', [
    said('Needs', task.needs?.text ?? '', rank.core),
    ...(task.result ? [said('So far', task.result.summary, rank.change)] : []),
    { label: 'Next', spans: next, expendable: rank.fix },
  ]);
}

function resultCard(task: TaskTree): Card {
  const { summary = '', report, proposals = [] } = task.result ?? {};
  if (task.state === 'cancelled') return about('Cancelled', task, 'info', [said('Result', summary, rank.core)]);
  const shown = report && reportCard(report);
  if (shown && report.audit) return shown;
  const details = (shown?.parts ?? []).filter(({ label }) => label !== 'Summary' || report?.summary !== summary);
  // A model's summary repeats its claims, without their citations.
  const answered = report?.summary === summary && report.model?.claims.some(({ verified }) => verified);
  return about('Done', task, shown?.tone ?? 'info', [
    ...(answered ? [] : [said('Result', summary, rank.core)]),
    ...details,
    ...(proposals.length > 0 ? [said('Proposals', listOf(proposals), rank.fix)] : []),
  ]);
}

export function rollingCard(task: TaskTree, settings: CardSettings): Card {
  return finished(progressCard(task), task, settings);
}

export function hasEnded({ state }: TaskTree): boolean {
  return state === 'done' || state === 'cancelled';
}

/** What needs a person now, or else the result. */
export function taskNews(task: TaskTree, settings: CardSettings): TaskNews[] {
  const heard = Boolean(settings.interactive);
  const news = (key: string, card: Card): TaskNews => ({ key, card: finished(card, task, settings) });
  if (hasEnded(task)) return [news('result', resultCard(task))];
  const calls = awaitedCalls(task).map((call) => news(call.subject, approvalCard(call, task, heard)));
  const cards = task.children.some(({ state }) => state === 'blocked') ? task.children : [task];
  const stuck = task.state === 'blocked' && cards.some(({ needs }) => needs && !needs.approval);
  return stuck ? [...calls, news(`blocked ${task.updatedAt}`, blockedCard(task, heard))] : calls;
}
