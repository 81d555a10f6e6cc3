import { z } from 'zod';
import { lenient } from './api.ts';
import { eventList, history, type Member, pageSize, type RoomEvent } from './events.ts';

const types = ['m.room.message', 'm.reaction', 'm.room.member', 'm.room.encryption'];
const nothing = { not_types: ['*'] };

const timeline = z.object({ events: eventList, limited: lenient(z.boolean()), prev_batch: lenient(z.string()) });
const byRoom = z.record(z.string(), z.object({ timeline: lenient(timeline) })).optional();
const answer = z.object({
  next_batch: z.string(),
  rooms: z.object({ join: byRoom, invite: byRoom, leave: byRoom }).optional(),
});

export function sync({ api, room }: Member, since?: string, waitMs = 0): Promise<z.infer<typeof answer>> {
  const events = { types, limit: since ? pageSize : 1 };
  const filter = JSON.stringify({
    presence: nothing,
    account_data: nothing,
    room: { rooms: [room], timeline: events, state: nothing, ephemeral: nothing, account_data: nothing },
  });
  return api(['sync'], answer, { query: { filter, since, timeout: String(waitMs), set_presence: 'offline' } });
}

/** Whether a request waits for news, so that it is no message and its length says nothing of the homeserver. */
export function isLongPoll(path: string): boolean {
  return path.startsWith('/_matrix/client/v3/sync?');
}

export interface News {
  events: RoomEvent[];
  next: string;
  /** Lookout was removed from the room, or encryption was turned on. */
  unsettled: boolean;
}

/** All that happened after `since`. After a join, a homeserver also sends older events, which are left out. */
export async function newsSince(member: Member, since: string, waitMs: number): Promise<News> {
  const { next_batch: next, rooms } = await sync(member, since, waitMs);
  const latest = rooms?.join?.[member.room]?.timeline;
  const events = latest?.events ?? [];
  if (latest?.limited && latest.prev_batch) {
    const gap = history(member, { filter: { types }, from: latest.prev_batch, to: since });
    for await (const page of gap) events.unshift(...page.toReversed());
  }
  const joinedAt = events.findLastIndex(
    ({ state_key, content, unsigned }) =>
      state_key === member.me && content.membership === 'join' && unsigned?.prev_content?.membership !== 'join',
  );
  const unsettled = Boolean(rooms?.leave?.[member.room]) || events.some(({ type }) => type === 'm.room.encryption');
  return { events: events.slice(joinedAt + 1), next, unsettled };
}
