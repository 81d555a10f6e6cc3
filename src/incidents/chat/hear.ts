import type { ChatEvent } from '../../domain/chat.ts';
import type { Intent } from '../../domain/chat-events.ts';
import { clip } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { maxQuestionLength } from '../question.ts';
import { mostPerMinute } from './answers.ts';
import { tasksBelow } from './fleet-thread.ts';
import { intentOf, remarkIn } from './intent.ts';
import { awaitsReply } from './tasks.ts';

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

const minuteMs = 60_000;
const dayMs = 86_400_000;

/** A bystander's thumb, or a question to the room, is no attempt to use Lookout. */
function insists(event: ChatEvent, { type }: Intent): boolean {
  return event.type === 'message'
    ? event.mentionsLookout || !['question', 'remark', 'cancel'].includes(type)
    : type === 'approval';
}

function safe(intent: Intent, redact: readonly RegExp[]): Intent {
  if (!('text' in intent)) return intent;
  const long: Intent = { type: 'refused', why: 'long' };
  // Long talk is cut, since refusing it would answer what was not said to Lookout.
  if (intent.type === 'remark') {
    const text = createRedactor(redact).text(intent.text.replaceAll('\0', ''));
    return { ...intent, text: clip(text, maxQuestionLength - 1) };
  }
  if (intent.text.length > maxQuestionLength) return long;
  // PostgreSQL stores no NUL.
  const text = createRedactor(redact).text(intent.text.replaceAll('\0', ''));
  return text.length > maxQuestionLength ? long : { ...intent, text };
}

/** A message that is in no thread is its own thread's first, and its event's id ends with its own. */
function mentionIn(event: ChatEvent): Pick<Intent, 'mention'> {
  if (event.type !== 'message' || !event.mentionsLookout) return {};
  return { mention: event.id.endsWith(event.thread) ? 'room' : 'thread' };
}

/** The events that are meant for Lookout, fit to be stored. Of a stranger's words, nothing is left. */
export function wishesIn(events: readonly ChatEvent[], users: readonly ChatUser[], redact: readonly RegExp[]): Wish[] {
  return events.flatMap((event): Wish[] => {
    const intent = intentOf(event) ?? remarkIn(event);
    if (!intent) return [];
    const { id, user } = event;
    const message = event.type === 'message' ? event.thread : event.message;
    if (users.some((each) => each.id === user))
      return [{ id, user, message, intent: { ...safe(intent, redact), ...mentionIn(event) } }];
    return insists(event, intent) ? [{ id, user, message, intent: { type: 'refused', why: 'stranger' } }] : [];
  });
}

function isTooFast(intent: Intent): boolean {
  return intent.type === 'refused' && intent.why === 'rate';
}

function isStranger(intent: Intent): boolean {
  return intent.type === 'refused' && intent.why === 'stranger';
}

async function isForLookout(
  tx: Transaction,
  channel: string,
  { user, message, intent }: Wish,
  now: number,
): Promise<boolean> {
  if (intent.mention) return true;
  const subject = await tx.threads.subject(channel, message);
  if (!subject) {
    if (intent.type === 'cancel') return (await tasksBelow(tx, channel, message)).length > 0;
    if (intent.type === 'remark') return (await tasksBelow(tx, channel, message)).some(awaitsReply);
    if (await tx.threads.message(channel, message)) return true;
    return !isStranger(intent) && tx.chatEvents.posting(channel);
  }
  if (isStranger(intent)) return !(await tx.chatEvents.recent(channel, user, now - dayMs)).some(isStranger);
  if (intent.type !== 'remark' && intent.type !== 'question') return intent.type !== 'verdict';
  const task = 'task' in subject ? await tx.tasks.get(subject.task) : undefined;
  return task !== undefined && awaitsReply(task);
}

/** Stores the new wishes that are for Lookout. Past the rate, the first becomes a refusal and the rest are dropped. */
export async function keep(tx: Transaction, channel: string, wishes: readonly Wish[], now: number): Promise<void> {
  // After an outage, a request and its cancelling come together, before there is a task to know the thread by.
  const askedIn = new Set<string>();
  for (const wish of wishes) {
    const stranger = isStranger(wish.intent);
    const takesBack = wish.intent.type === 'cancel' && askedIn.has(wish.message);
    if (!takesBack && !(await isForLookout(tx, channel, wish, now))) continue;
    if (wish.intent.type === 'question' || wish.intent.type === 'why') askedIn.add(wish.message);
    const recent = await tx.chatEvents.recent(channel, wish.user, now - minuteMs);
    const over = recent.length >= mostPerMinute;
    if (over && (stranger || recent.some(isTooFast))) continue;
    const { mention } = wish.intent;
    const intent: Intent = over ? { type: 'refused', why: 'rate', ...(mention && { mention }) } : wish.intent;
    await tx.chatEvents.add({ ...wish, channel, intent, heardAt: now });
  }
}
