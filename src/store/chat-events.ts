import type { ChatEvents, Intent, Said } from '../domain/chat-events.ts';
import type { RunHead } from '../domain/run-queue.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';

/** Longer than any service goes on delivering an event again. */
const leastKeptMs = 7 * 86_400_000;

async function due(db: Database, channel: string, now: number): Promise<string[]> {
  const rows = await db
    .selectFrom('chat_events as event')
    .leftJoin('runs', 'runs.id', 'event.run_id')
    .select(['event.id', 'event.shown_call', 'runs.state', 'runs.body'])
    .where('event.state', 'in', ['heard', 'following'])
    .where('event.channel', '=', channel)
    .where('event.due_at', '<=', now)
    .orderBy('event.position')
    .execute();
  return rows
    .filter(({ state, body, shown_call }) => {
      if (body === null || state === 'done') return true;
      return state === 'waiting' && (JSON.parse(body) as RunHead).waitingFor?.call !== shown_call;
    })
    .map(({ id }) => id);
}

function withoutText(intent: Intent): string {
  return JSON.stringify('text' in intent ? { ...intent, text: '' } : intent);
}

export function chatEventsIn(db: Database): ChatEvents {
  function updateHeld({ channel, id, attempt }: Said) {
    return db
      .updateTable('chat_events')
      .where((row) => row.and({ channel, id, attempts: attempt }).and('state', '<>', 'done'));
  }

  return {
    async cursor(channel) {
      const row = await db.selectFrom('chat_cursors').select('mark').where('channel', '=', channel).executeTakeFirst();
      return row?.mark;
    },

    async setCursor(channel, mark) {
      await db
        .insertInto('chat_cursors')
        .values({ channel, mark })
        .onConflict((conflict) => conflict.column('channel').doUpdateSet({ mark }))
        .execute();
    },

    async add({ channel, id, user, message, intent, heardAt }) {
      const added = await db
        .insertInto('chat_events')
        .values({
          ...{ channel, id, position: newId(heardAt), user_id: user, message_id: message },
          ...{ attempts: 0, created_at: heardAt, due_at: 0, body: JSON.stringify(intent) },
          state: 'heard',
        })
        .onConflict((conflict) => conflict.columns(['channel', 'id']).doNothing())
        .returning('id')
        .execute();
      return added.length > 0;
    },

    async recent(channel, user, since) {
      const rows = await db
        .selectFrom('chat_events')
        .select('body')
        .where((row) => row.and({ channel, user_id: user }).and('created_at', '>', since))
        .execute();
      return rows.map(({ body }) => JSON.parse(body) as Intent);
    },

    anyDue: async (channel, now) => (await due(db, channel, now)).length > 0,

    async claim(channel, { limit, now, until }) {
      const claimed: Said[] = [];
      for (const id of (await due(db, channel, now)).slice(0, limit)) {
        const row = await db
          .updateTable('chat_events')
          .set((old) => ({ due_at: until, attempts: old('attempts', '+', 1) }))
          .where((old) => old.and({ channel, id }))
          .returningAll()
          .executeTakeFirstOrThrow();
        const { user_id: user, message_id: message, created_at: heardAt, attempts: attempt, run_id: run } = row;
        claimed.push({ channel, id, user, message, heardAt, attempt, run, intent: JSON.parse(row.body) as Intent });
      }
      return claimed;
    },

    async hold(said, until) {
      return (await updateHeld(said).set({ due_at: until }).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
    },

    async follow(said, run, shown) {
      // The new count ends the claim, so that a late renewal cannot hide the event.
      await updateHeld(said)
        .set({ state: 'following', due_at: 0, run_id: run, shown_call: shown })
        .set({ attempts: said.attempt + 1, body: withoutText(said.intent) })
        .execute();
    },

    async finish(said) {
      await updateHeld(said)
        .set({ state: 'done', body: withoutText(said.intent) })
        .execute();
    },

    async shownCall(channel, run) {
      const row = await db
        .selectFrom('chat_events')
        .select('shown_call')
        .where((each) => each.and({ state: 'following', channel, run_id: run }))
        .executeTakeFirst();
      return row?.shown_call ?? undefined;
    },

    async firstRefusal({ channel, user }, incident, reason) {
      const added = await db
        .insertInto('chat_refusals')
        .values({ incident_id: incident, channel, user_id: user, reason })
        .onConflict((conflict) => conflict.doNothing())
        .returning('reason')
        .execute();
      return added.length > 0;
    },

    async posting(channel) {
      const tried = db.selectFrom('outbox').select('id').where('state', 'in', ['claimed', 'waiting']);
      const row = await tried.where('channel', '=', channel).where('attempts', '>', 0).limit(1).executeTakeFirst();
      return row !== undefined;
    },

    async undelivered(channel, incident, since) {
      const row = await db
        .selectFrom('outbox')
        .select('id')
        .where((each) => each.and({ incident_id: incident, channel }).and('created_at', '>=', since))
        .limit(1)
        .executeTakeFirst();
      return row !== undefined;
    },
  };
}

export async function pruneChatEvents(db: Database, before: number, now: number, limit: number): Promise<number> {
  const old = db
    .selectFrom('chat_events')
    .select('position')
    .where('created_at', '<', Math.min(before, now - leastKeptMs))
    .limit(limit);
  const { numDeletedRows } = await db.deleteFrom('chat_events').where('position', 'in', old).executeTakeFirstOrThrow();
  return Number(numDeletedRows);
}
