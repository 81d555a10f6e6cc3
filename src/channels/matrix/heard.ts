import type { ChatEvent } from '../../domain/chat.ts';
import { type Member, type RoomEvent, readEvent } from './events.ts';
import { actionFor } from './reactions.ts';

const entities: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#39;': "'" };

/** The words that stand for Lookout in the plain body: those of its pill, which is usually its display name. */
function pillText(html: string, me: string): string | undefined {
  const unquoted = html.split('</mx-reply>').at(-1) ?? '';
  const pills = unquoted.matchAll(/<a [^<>]*href=["']https:\/\/matrix\.to\/#\/([^"'?<>]+)[^<>]*>([^<]+)<\/a>/g);
  const pill = [...pills].find(([, id = '']) => id.replace(/%40/g, '@').replace(/%3A/gi, ':') === me);
  return pill?.[2]?.replace(/&[#\w]+;/g, (entity) => entities[entity] ?? entity);
}

function withoutQuote(body: string): string {
  const lines = body.split('\n');
  const first = lines.findIndex((line) => !line.startsWith('>'));
  return first < 0 ? '' : lines.slice(first).join('\n');
}

function wording({ content }: RoomEvent, me: string): { text: string; mentionsLookout: boolean } {
  const { body = '', formatted_body = '' } = content;
  const said = (content['m.relates_to']?.['m.in_reply_to'] ? withoutQuote(body) : body).trim();
  const pill = pillText(formatted_body, me);
  const local = me.slice(1, me.indexOf(':')).toLowerCase();
  const typed = /^@[^\s:,]+(?=[:,]?(?:\s|$))|^[^\s:,]+(?=[:,]\s)/.exec(said)?.[0];
  const called = typed?.replace('@', '').toLowerCase() === local ? typed : undefined;
  const linked = `[${pill}](https://matrix.to/#/${me})`;
  const name = [linked, me, called, pill && `@${pill}`, pill].find((each) => each && said.includes(each));
  if (!name) return { text: said, mentionsLookout: content['m.mentions']?.user_ids.includes(me) ?? false };
  const at = said.indexOf(name);
  const after = said.slice(at + name.length).replace(/^[:,]?\s*/, '');
  return { text: (said.slice(0, at) + after).trim(), mentionsLookout: true };
}

function threadOf({ content }: RoomEvent): string | undefined {
  const relation = content['m.relates_to'];
  return relation?.rel_type === 'm.thread' ? relation.event_id : undefined;
}

/** A client without threads answers with a plain reply. */
async function threadRepliedTo(member: Member, { content }: RoomEvent): Promise<string | undefined> {
  const id = content['m.relates_to']?.['m.in_reply_to']?.event_id;
  const parent = id && (await readEvent(member, id));
  if (!parent) return undefined;
  return threadOf(parent) ?? (parent.sender === member.me ? parent.event_id : undefined);
}

async function fromMessage(member: Member, event: RoomEvent): Promise<ChatEvent | undefined> {
  const { content, event_id: id, sender: user } = event;
  if (content.msgtype !== 'm.text' || !content.body) return undefined;
  if (content['m.relates_to']?.rel_type === 'm.replace') return undefined;
  const words = wording(event, member.me);
  const thread = threadOf(event) ?? (await threadRepliedTo(member, event)) ?? (words.mentionsLookout ? id : undefined);
  const mentionsOthers = content['m.mentions']?.user_ids.some((each) => each !== member.me);
  return thread
    ? { id, user, type: 'message', thread, ...words, ...(mentionsOthers && { mentionsOthers }) }
    : undefined;
}

async function fromReaction(member: Member, event: RoomEvent): Promise<ChatEvent | undefined> {
  const { rel_type, event_id: message, key } = event.content['m.relates_to'] ?? {};
  if (rel_type !== 'm.annotation' || !message || !key) return undefined;
  const target = await readEvent(member, message);
  if (target?.sender !== member.me || target.content['m.relates_to']?.rel_type === 'm.replace') return undefined;
  const action = actionFor(target, key);
  return action && { id: event.event_id, user: event.sender, type: 'action', message, action };
}

/** What people did, in order. Notices, edits, and talk outside threads that does not name Lookout are left out. */
export async function chatEvents(member: Member, events: RoomEvent[]): Promise<ChatEvent[]> {
  const found: (ChatEvent | undefined)[] = [];
  for (const event of events.filter(({ sender }) => sender !== member.me)) {
    if (event.type === 'm.room.message') found.push(await fromMessage(member, event));
    if (event.type === 'm.reaction') found.push(await fromReaction(member, event));
  }
  return found.filter((each) => each !== undefined);
}
