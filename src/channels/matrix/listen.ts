import { setTimeout as sleep } from 'node:timers/promises';
import type { ChatListener } from '../../domain/chat.ts';
import { type Api, refusedWith, retryFor } from './api.ts';
import type { Member } from './events.ts';
import { chatEvents } from './heard.ts';
import { enter, whoAmI } from './membership.ts';
import { type News, newsSince, sync } from './sync.ts';

export interface Listening {
  api: Api;
  room: string;
  /** How long the homeserver may hold a request while nothing happens. */
  pollMs: number;
  pause?: ((ms: number) => Promise<void>) | undefined;
}

const longestPauseMs = 30_000;

/** Without a mark, or with one that the homeserver does not know, listening starts from now. */
async function nextNews(member: Member, since: string | undefined, pollMs: number): Promise<News> {
  try {
    if (since) return await newsSince(member, since, pollMs);
  } catch (error) {
    if (!refusedWith(error, 400)) throw error;
  }
  return { events: [], next: (await sync(member)).next_batch, unsettled: false };
}

export async function listenTo(settings: Listening, listener: ChatListener, signal: AbortSignal): Promise<void> {
  const { api, room, pollMs, pause = (ms) => sleep(ms, undefined, { signal }).catch(() => undefined) } = settings;
  // The mark names its room, since it says nothing of what was heard in another.
  const prefix = `${room} `;
  let since = listener.cursor?.startsWith(prefix) ? listener.cursor.slice(prefix.length) : undefined;
  let member: Member | undefined;
  let failures = 0;

  async function hear(): Promise<void> {
    if (!member) {
      member = { api, room, me: await whoAmI(api) };
      await enter(member);
    }
    const { events, next, unsettled } = await nextNews(member, since, failures ? 0 : pollMs);
    if (next !== since) await listener.heard(await chatEvents(member, events), prefix + next);
    since = next;
    if (unsettled) await enter(member);
  }

  while (!signal.aborted) {
    try {
      await hear();
      if (failures) listener.deaf(undefined);
      failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      member = undefined;
      const { reason, afterMs = 0 } = retryFor(error);
      listener.deaf(reason);
      await pause(Math.max(Math.min(afterMs, 3_600_000), Math.min(1000 * 2 ** failures++, longestPauseMs)));
    }
  }
}
