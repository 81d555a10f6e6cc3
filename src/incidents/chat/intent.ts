import type { ChatEvent } from '../../domain/chat.ts';
import type { ChatRight, Intent } from '../../domain/chat-events.ts';
import { builtInKinds, matchKind } from '../../domain/kinds.ts';
import { mentionsIn } from '../question-words.ts';

type Spoken = Extract<ChatEvent, { type: 'message' }>;

const plainCommands = ['status', 'changes', 'recheck', 'propose', 'help', 'tasks', 'cancel'] as const;
/** What follows "why" in talk, and names nothing. */
const fillers = /^(though|tho|then|me|us|bother|exactly|yes|ever|wait|else|today|those|twice)$/;
/** Words that open a sentence as a name would: "So, why...?" */
const openers = new Set(
  `ok okay so hm hmm hey hi hello well also and but wait btw now then yes no yeah right thanks sorry please question q
  why again actually anyway however first next oh strange weird odd interesting lookout`.split(/\s+/),
);

function withoutEnding(text: string): string {
  let end = text.length;
  while (end > 0 && /[\s.,;:!?…？！。]/.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** `api`, `deploy/api` or `pod api-1`, each with an optional `in shop` or `-n shop`. */
function namesAnObject(words: string): boolean {
  const [, kind, name] = /^(?:(\S+) )?([a-z0-9][a-z0-9./-]*)(?: (?:in|-n) [a-z0-9-]+)?$/.exec(words) ?? [];
  if (name === undefined || fillers.test(name) || mentionsIn(name).length === 0) return false;
  return kind === undefined || (kind !== 'no' && matchKind(kind, builtInKinds) !== undefined);
}

function commandIn(text: string): Intent | undefined {
  const [, note] = /^note[:,]?\s+(.+)$/is.exec(text) ?? [];
  if (note) return { type: 'note', text: note };
  const words = withoutEnding(text).toLowerCase().replaceAll('`', '').replace(/\s+/g, ' ');
  const plain = plainCommands.find((command) => command === words);
  if ((plain === 'propose' || plain === 'cancel') && /[?？]/.test(text)) return { type: 'help' };
  if (plain) return { type: plain };
  if (words === 'why') return { type: 'status' };
  if (words === 'note') return { type: 'help' };
  const [, decision, code] = /^(approve|deny)(?: ([0-9a-f]{6}))?$/.exec(words) ?? [];
  // "approve?" asks a colleague, and decides nothing.
  if (decision && /[?？]/.test(text)) return { type: 'help' };
  if (decision) return { type: 'approval', approve: decision === 'approve', ...(code && { code }) };
  const object = words.startsWith('why ') ? words.slice(4) : '';
  return namesAnObject(object) ? { type: 'why', text: object } : undefined;
}

/** A mention, or the "Ada: " that clients write for one. */
function addressesAnother(text: string): boolean {
  if (/(^|[\s(])@[\p{L}\p{N}_]|<[@!]\w/u.test(text)) return true;
  const [, first, second] = /^(\p{L}[\p{L}\p{N}._-]*)( \p{Lu}\p{L}*)?[:,]\s/u.exec(text) ?? [];
  return first !== undefined && (second !== undefined || !openers.has(first.toLowerCase()));
}

function spokenIntent({ text: raw, mentionsLookout, mentionsOthers }: Spoken): Intent | undefined {
  const text = raw.replace(/^[\s:,]+/, '').trim();
  const command = commandIn(text);
  if (mentionsLookout) return command ?? (withoutEnding(text) ? { type: 'question', text } : { type: 'help' });
  if (command?.type === 'note') return command;
  if (mentionsOthers) return undefined;
  if (command) return command;
  const words = withoutEnding(text);
  const asks = words !== '' && /[?？]/.test(text.slice(words.length));
  return asks && !addressesAnother(text) ? { type: 'question', text } : undefined;
}

/** Undefined for what people say to each other. Nothing is redacted yet. */
export function intentOf(event: ChatEvent): Intent | undefined {
  return event.type === 'action' ? event.action : spokenIntent(event);
}

/** Talk that is addressed to nobody else, and may be what a blocked task waits for. */
export function remarkIn(event: ChatEvent): Intent | undefined {
  if (event.type !== 'message' || event.mentionsOthers || /(^|[\s(])@[\p{L}\p{N}_]/u.test(event.text)) return undefined;
  return event.text.trim() ? { type: 'remark', text: event.text.trim() } : undefined;
}

export function rightFor({ type }: Intent): ChatRight | undefined {
  if (type === 'help' || type === 'refused') return undefined;
  if (type === 'approval') return 'approve';
  return type === 'verdict' || type === 'note' ? 'curate' : 'ask';
}
