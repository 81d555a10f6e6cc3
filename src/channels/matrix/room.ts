import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { ChatRoom, Post, Posted } from '../../domain/chat.ts';
import type { HttpService } from '../../domain/http.ts';
import { matrixApi, refusedWith, retryFor } from './api.ts';
import { editContent, postContent } from './content.ts';
import { history, type Member, ownField, readEvent } from './events.ts';
import { type Listening, listenTo } from './listen.ts';
import { enter, mayNotPost, whoAmI } from './membership.ts';
import { allowedOn } from './reactions.ts';

interface MatrixSettings extends Pick<Listening, 'room' | 'pause'> {
  http: HttpService;
  /** How long `http` waits for an answer, in milliseconds. A long poll must end well before that. */
  timeout?: number;
}

/** How far the homeserver's clock may be behind Lookout's. */
const clockSkewMs = 3_600_000;

function transactionId(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\n')).digest('base64url');
}

/** A homeserver forgets a transaction after a while, and with a new login. The room's history does not. */
async function alreadySent(member: Member, key: string, triedSince: number): Promise<string | undefined> {
  for await (const page of history(member, { filter: { senders: [member.me], types: ['m.room.message'] } })) {
    const found = page.find(({ sender, content }) => sender === member.me && content[ownField]?.key === key);
    if (found) return found.event_id;
    if (page.some(({ origin_server_ts }) => origin_server_ts < triedSince - clockSkewMs)) break;
  }
  return undefined;
}

/** Only a fault of the message itself is final. For any other, the message waits until that is put right. */
async function sendOnce(member: Member, key: string, { triedSince }: Post, json: object): Promise<Posted> {
  const earlier = triedSince === undefined ? undefined : await alreadySent(member, key, triedSince);
  if (earlier) return { outcome: 'sent', id: earlier };
  const path = ['rooms', member.room, 'send', 'm.room.message', key];
  try {
    const { event_id } = await member.api(path, z.object({ event_id: z.string() }), { method: 'PUT', json });
    return { outcome: 'sent', id: event_id };
  } catch (error) {
    if (refusedWith(error, 400, 413)) return { outcome: 'rejected', reason: retryFor(error).reason };
    throw refusedWith(error, 403) ? mayNotPost(member) : error;
  }
}

async function edit(member: Member, post: Post & { message: string }): Promise<Posted> {
  const { card, message } = post;
  const asksApproval = card.actions.some(({ action }) => action.type === 'approval');
  const original = asksApproval ? await readEvent(member, message) : undefined;
  const actions = card.actions.filter(({ action }) => allowedOn(original, action));
  const key = transactionId('edit', message, post.key);
  const posted = await sendOnce(member, key, post, editContent({ ...card, actions }, key, message));
  return posted.outcome === 'sent' ? { ...posted, id: message } : posted;
}

/** One unencrypted room, through the client-server API. `http` carries the access token. */
export function matrixRoom({ http, room, timeout = 10_000, pause }: MatrixSettings): ChatRoom {
  /** The token, the membership and the room's encryption can each change at any time, so none is remembered. */
  async function attempt(signal: AbortSignal, send: (member: Member) => Promise<Posted>): Promise<Posted> {
    try {
      const api = matrixApi(http, signal);
      const member = { api, room, me: await whoAmI(api) };
      await enter(member);
      return await send(member);
    } catch (error) {
      return retryFor(error);
    }
  }

  const pollMs = Math.min(25_000, Math.round(timeout / 2));
  return {
    post(post, signal) {
      const key = transactionId('post', post.key);
      return attempt(signal, (member) => sendOnce(member, key, post, postContent(post.card, key, post.thread)));
    },
    edit: (post, signal) => attempt(signal, (member) => edit(member, post)),
    listen: (listener, signal) => listenTo({ api: matrixApi(http, signal), room, pollMs, pause }, listener, signal),
    close: () => http.close(),
  };
}
