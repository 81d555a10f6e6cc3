import type { Card } from '../../domain/chat.ts';
import type { LinkSettings } from '../../domain/links.ts';
import { clip, duration, sentence } from '../../domain/text.ts';
import type { Notification } from '../../domain/work.ts';
import { linksFor } from '../links.ts';
import { plainLine } from '../render/plain.ts';
import type { News } from './news.ts';
import { rank, said } from './parts.ts';
import { approvalCard, reportCard, titleOf } from './report.ts';

export interface CardSettings extends LinkSettings {
  prefix?: string | undefined;
  /** Whether anyone is heard who could use a button. */
  interactive: boolean;
}

const verdicts: Card['actions'] = [
  { text: 'Right', action: { type: 'verdict', right: true } },
  { text: 'Wrong', action: { type: 'verdict', right: false } },
];
const leads = {
  reopened: 'Reopened',
  'cause-changed': 'Cause changed',
  'cause-found': 'Cause found',
  graver: 'Graver',
  advised: "A model's view",
};

function finished(card: Card, { incident, report }: Notification, settings: CardSettings): Card {
  const links = linksFor({ ...incident, id: incident.mergedInto ?? incident.id }, report, settings);
  const headline = [settings.prefix && plainLine(settings.prefix), card.headline].filter(Boolean).join(' ');
  return { ...card, headline, links, actions: settings.interactive ? card.actions : [] };
}

/** A room may hear of several clusters, and a phone shows the headline alone. */
function located(headline: string, { incident }: Notification): string {
  return [headline, clip(plainLine(incident.cluster), 100)].filter(Boolean).join(' · ');
}

function subjectOf(notification: Notification): string {
  return located(clip(plainLine(notification.incident.subject), 160), notification);
}

function diagnosis(notification: Notification): Card {
  const { incident, report, severity } = notification;
  if (!report) return { tone: 'warning', headline: subjectOf(notification), parts: [], links: [], actions: [] };
  const card = reportCard(report);
  // Any other headline is a finding's, which says where it is.
  if (report.morning || report.findings.length === 0) card.headline = located(card.headline, notification);
  if (report.morning) return card;
  const tone = severity === 'critical' && report.status !== 'healthy' ? severity : card.tone;
  return { ...card, tone, actions: report.findings.length > 0 && !incident.mergedInto ? verdicts : [] };
}

function resolvedLead({ incident: { openedAt, resolvedAt, episodes } }: Notification): string {
  const lasted = Date.parse(resolvedAt ?? '') - Date.parse(openedAt);
  return episodes === 1 && lasted >= 1000 ? `Resolved after ${duration(lasted)}` : 'Resolved';
}

function recoveryParts({ incident: { recovery } }: Notification): Card['parts'] {
  return recovery ? [said('Recovery', sentence(recovery), rank.core)] : [];
}

function mergeParts({ incident }: Notification): Card['parts'] {
  const spans = ['It has the same cause as incident ', { code: incident.mergedInto ?? '' }, ', and goes on there.'];
  return [{ label: 'Merged', spans, expendable: rank.core }];
}

/** A thread's first message, as it should read now. Once the incident is over, it no longer says what to do. */
export function firstCard(notification: Notification, settings: CardSettings): Card {
  const card = diagnosis(notification);
  const { event } = notification;
  if (event === 'report') return finished(card, notification, settings);
  const past = card.parts.filter(({ label }) => label !== 'Fix' && label !== "Model's fix" && label !== 'Alert');
  const over: Pick<Card, 'tone' | 'headline' | 'parts'> =
    event === 'merged'
      ? { tone: 'info', headline: `Merged: ${card.headline}`, parts: [...mergeParts(notification), ...past] }
      : {
          tone: 'good',
          headline: `${resolvedLead(notification)}: ${card.headline}`,
          parts: [...recoveryParts(notification), ...past],
        };
  return finished({ ...card, ...over }, notification, settings);
}

/** It names what it is about, since a notification or a channel without threads shows it alone. */
export function newsCard(news: News, notification: Notification, settings: CardSettings): Card {
  const { report } = notification;
  const bare = { links: [], actions: [] };
  if (news === 'merged') {
    const headline = `Merged: ${subjectOf(notification)}`;
    return finished({ tone: 'info', headline, parts: mergeParts(notification), ...bare }, notification, settings);
  }
  if (news === 'recovered') {
    const first = report?.findings[0];
    const parts = [...recoveryParts(notification), ...(first ? [said('Was', titleOf(first), rank.fix)] : [])];
    const headline = `${resolvedLead(notification)}: ${subjectOf(notification)}`;
    return finished({ tone: 'good', headline, parts, ...bare }, notification, settings);
  }
  const card = diagnosis(notification);
  const lead = news === 'graver' ? `Now ${notification.severity}` : leads[news];
  const headline = `${lead}: ${card.headline}`;
  return finished({ ...card, headline }, notification, settings);
}

/** Undefined unless a run waits. */
export function waitingCard(notification: Notification, settings: CardSettings): Card | undefined {
  const card = notification.report && approvalCard(notification.report);
  if (!card) return undefined;
  const elsewhere = settings.interactive ? [] : [said('Decide', "On Lookout's page of runs, or by its API.", rank.fix)];
  return finished({ ...card, parts: [...card.parts, ...elsewhere] }, notification, settings);
}

export function replyCard(notification: Notification, settings: CardSettings): Card {
  const { card, report } = notification;
  if (card) return { ...finished(card, notification, settings), links: card.links };
  const answer = report ? reportCard(report) : diagnosis(notification);
  return waitingCard(notification, settings) ?? finished(answer, notification, settings);
}
