import { z } from 'zod';
import { type Api, lenient, MatrixError, refusedWith } from './api.ts';

/** The field in which a message of Lookout's keeps its key, and what reactions to it stand for. */
export const ownField = 'lookout.message';

const eventId = z.string().regex(/^\$[!-~]{1,254}$/);

const action = z.discriminatedUnion('type', [
  z.object({ type: z.literal('verdict'), right: z.boolean() }),
  z.object({ type: z.literal('approval'), subject: z.string(), approve: z.boolean() }),
]);

const own = lenient(z.object({ key: z.string(), actions: z.array(action) }));

const content = z.object({
  msgtype: lenient(z.string()),
  body: lenient(z.string()),
  formatted_body: lenient(z.string()),
  membership: lenient(z.string()),
  'm.mentions': lenient(z.object({ user_ids: z.array(z.unknown()) })),
  'm.relates_to': lenient(
    z.object({
      rel_type: lenient(z.string()),
      event_id: lenient(eventId),
      key: lenient(z.string()),
      'm.in_reply_to': lenient(z.object({ event_id: eventId })),
    }),
  ),
  [ownField]: own,
});

const event = z.object({
  event_id: eventId,
  type: z.string(),
  sender: z.string(),
  origin_server_ts: z.number(),
  state_key: lenient(z.string()),
  content,
  unsigned: lenient(
    z.object({
      prev_content: lenient(z.object({ membership: z.string() })),
      'm.relations': lenient(z.object({ 'm.replace': z.object({ sender: z.string(), content: lenient(content) }) })),
    }),
  ),
});

export type RoomEvent = z.infer<typeof event>;

export const eventList = z.array(lenient(event)).transform((all) => all.filter((each) => each !== undefined));

/** Few enough that a page of the largest events can still be read. */
export const pageSize = 50;

/** Lookout's account, in its room. */
export interface Member {
  api: Api;
  room: string;
  me: string;
}

/** Undefined if there is no such event, or Lookout may not see it. */
export async function readEvent({ api, room }: Member, id: string): Promise<RoomEvent | undefined> {
  try {
    return await api(['rooms', room, 'event', id], lenient(event));
  } catch (error) {
    if (refusedWith(error, 400, 403)) return undefined;
    if (error instanceof MatrixError && error.details.errcode === 'M_NOT_FOUND') return undefined;
    throw error;
  }
}

const page = z.object({ chunk: eventList, end: lenient(z.string()) });

/** Pages of the room's history, threads included, from the newest event to the oldest. */
export async function* history(
  { api, room }: Member,
  range: { filter: object; from?: string; to?: string },
): AsyncGenerator<RoomEvent[]> {
  const query = { dir: 'b', limit: String(pageSize), filter: JSON.stringify(range.filter), to: range.to };
  for (let { from } = range; ; ) {
    const { chunk, end } = await api(['rooms', room, 'messages'], page, { query: { ...query, from } });
    yield chunk;
    if (end === undefined || end === from) return;
    from = end;
  }
}
