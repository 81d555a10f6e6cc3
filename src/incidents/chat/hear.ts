import type { ChatEvent } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import type { Transaction } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { maxQuestionLength } from '../question.ts';
import { intentOf } from './intent.ts';

export interface ChatUser {
  id: string;
  can: readonly string[];
}

export interface Wish {
  id: string;
  user: string;
  message: string;
  intent: Intent;
}

export const mostPerMinute = 10;
const minuteMs = 60_000;

/** A bystander's thumb, or a question to the room, is no attempt to use Lookout. */
function insists(event: ChatEvent, { type }: Intent): boolean {
  return event.type === 'message' ? event.mentionsLookout || type !== 'question' : type === 'approval';
}

function safe(intent: Intent, redact: readonly RegExp[]): Intent {
  if (!('text' in intent)) return intent;
  const long: Intent = { type: 'refused', why: 'long' };
  if (intent.text.length > maxQuestionLength) return long;
  // PostgreSQL stores no NUL.
  const text = createRedactor(redact).text(intent.text.replaceAll('\0', ''));
  return text.length > maxQuestionLength ? long : { ...intent, text };
}

/** The events that are meant for Lookout, fit to be stored. Of a stranger's words, nothing is left. */
export function wishesIn(events: readonly ChatEvent[], users: readonly ChatUser[], redact: readonly RegExp[]): Wish[] {
  return events.flatMap((event): Wish[] => {
    const intent = intentOf(event);
    if (!intent) return [];
    const { id, user } = event;
    const message = event.type === 'message' ? event.thread : event.message;
    if (users.some((each) => each.id === user)) return [{ id, user, message, intent: safe(intent, redact) }];
    return insists(event, intent) ? [{ id, user, message, intent: { type: 'refused', why: 'stranger' } }] : [];
  });
}

function isTooFast(intent: Intent): boolean {
  return intent.type === 'refused' && intent.why === 'rate';
}

/** Stores the new wishes in Lookout's threads. Past the rate, the first becomes a refusal and the rest are dropped. */
export async function keep(tx: Transaction, channel: string, wishes: readonly Wish[], now: number): Promise<void> {
  for (const wish of wishes) {
    const stranger = wish.intent.type === 'refused' && wish.intent.why === 'stranger';
    const ours = await tx.threads.message(channel, wish.message);
    if (!ours && (stranger || !(await tx.chatEvents.posting(channel)))) continue;
    const recent = await tx.chatEvents.recent(channel, wish.user, now - minuteMs);
    const over = recent.length >= mostPerMinute;
    if (over && (stranger || recent.some(isTooFast))) continue;
    const intent: Intent = over ? { type: 'refused', why: 'rate' } : wish.intent;
    await tx.chatEvents.add({ ...wish, channel, intent, heardAt: now });
  }
}
