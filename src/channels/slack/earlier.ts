import type { MessageMetadata } from '@slack/web-api';
import { z } from 'zod';
import type { HttpService } from '../../domain/http.ts';
import { call, type Result } from './api.ts';

const eventType = 'lookout_message';
/** How far this machine's clock may be ahead of Slack's. */
const skewMs = 5 * 60_000;
const mostPages = 10;

const marked = z.object({
  ts: z.string(),
  metadata: z.object({ event_type: z.literal(eventType), event_payload: z.object({ key: z.string() }) }),
});

/** Slack has no idempotency key, so each post carries its own, unseen. */
export function metadataFor(key: string): MessageMetadata {
  return { event_type: eventType, event_payload: { key } };
}

/** The id of the message that an earlier attempt posted, if one did. */
export async function findEarlier(
  http: HttpService,
  { channel, thread, key, since }: { channel: string; thread: string | undefined; key: string; since: number },
  signal: AbortSignal,
): Promise<Result<string | undefined>> {
  const oldest = (Math.max(0, since - skewMs) / 1000).toFixed(6);
  let cursor: string | undefined;
  for (let page = 0; page < mostPages; page++) {
    const query = { channel, oldest, limit: 200, include_all_metadata: true, ...(cursor && { cursor }) };
    const result = await call<{ messages?: unknown[]; response_metadata?: { next_cursor?: string } }>(
      http,
      signal,
      ({ conversations }) => (thread ? conversations.replies({ ...query, ts: thread }) : conversations.history(query)),
    );
    if (!('value' in result)) return result;
    const { messages, response_metadata: more } = result.value;
    const found = (Array.isArray(messages) ? messages : [])
      .map((message) => marked.safeParse(message).data)
      .find((message) => message?.metadata.event_payload.key === key);
    cursor = more?.next_cursor;
    if (found || !cursor) return { value: found?.ts };
  }
  return { value: undefined };
}
