import { sql } from 'kysely';
import type { Message, Notification, Outbox } from '../domain/work.ts';
import { newId } from './ids.ts';
import type { ChannelRow, Database } from './schema.ts';

/** After this many failures in a row a channel counts as down, and gets one message every `probeEveryMs`. */
const failuresWhenDown = 5;
const probeEveryMs = 2000;

/** The message that is blocked behind the row. */
const follower = sql<string | null>`(
  select later.id from outbox as later
  where later.incident_id = outbox.incident_id and later.channel = outbox.channel and later.position > outbox.position
  order by later.position limit 1)`.as('next');

/** Make one for each transaction. */
export function outboxIn(db: Database): Outbox {
  const knownUp = new Set<string>();

  async function stateOf(name: string): Promise<ChannelRow> {
    const row = await db.selectFrom('channels').selectAll().where('name', '=', name).executeTakeFirst();
    return row ?? { name, failures: 0, probe_at: 0, paused_until: 0 };
  }

  async function save(row: ChannelRow): Promise<void> {
    await db
      .insertInto('channels')
      .values(row)
      .onConflict((conflict) => conflict.column('name').doUpdateSet(row))
      .execute();
  }

  /** The number of the attempt names the claim. */
  function updateHeld({ id, attempt }: Message) {
    return db.updateTable('outbox').where('id', '=', id).where('attempts', '=', attempt).where('state', '=', 'claimed');
  }

  /** The receiver has answered for good, so it is up, and the incident's next message may go. */
  async function moveOn({ channel }: Message, next: string | null): Promise<void> {
    if (next) await db.updateTable('outbox').set({ state: 'waiting' }).where('id', '=', next).execute();
    if (knownUp.has(channel)) return;
    knownUp.add(channel);
    await db
      .updateTable('channels')
      .set({ failures: 0 })
      .where('name', '=', channel)
      .where('failures', '>', 0)
      .execute();
  }

  async function add(channels: readonly string[], notification: Notification, now: number, dueAt = now): Promise<void> {
    if (channels.length === 0) return;
    const earlier = await db
      .selectFrom('outbox')
      .select(['channel', 'position', 'state'])
      .where('incident_id', '=', notification.incident.id)
      .execute();
    const busy = new Set(earlier.filter(({ state }) => state !== 'set-aside').map(({ channel }) => channel));
    const shared = {
      incident_id: notification.incident.id,
      position: earlier.reduce((last, { position }) => Math.max(last, position), 0) + 1,
      attempts: 0,
      created_at: now,
      due_at: dueAt,
      body: JSON.stringify(notification),
    };
    const rows = channels.map(
      (channel) => ({ id: newId(now), channel, state: busy.has(channel) ? 'blocked' : 'waiting', ...shared }) as const,
    );
    await db.insertInto('outbox').values(rows).execute();
  }

  return {
    add,

    async roll(channel, notification, now, dueAt) {
      const last = await db
        .selectFrom('outbox')
        .select(['id', 'attempts', 'state', 'due_at'])
        .where((row) => row.and({ incident_id: notification.incident.id, channel }))
        .orderBy('position', 'desc')
        .limit(1)
        .executeTakeFirst();
      // One that was tried may have arrived, and its receiver would then drop other content under the same id.
      if (!last || last.attempts > 0 || last.state === 'set-aside') return add([channel], notification, now, dueAt);
      const newer = { body: JSON.stringify(notification), due_at: Math.min(last.due_at, dueAt) };
      await db.updateTable('outbox').set(newer).where('id', '=', last.id).execute();
    },

    async claim(channel, { limit, now, until }) {
      const state = await stateOf(channel);
      const down = state.failures >= failuresWhenDown;
      if (now < state.paused_until || (down && now < state.probe_at)) return [];
      await db
        .updateTable('outbox')
        .set((row) => ({ state: 'waiting', due_at: row.ref('created_at') }))
        .where((row) => row.and({ channel, state: 'claimed' }).and('due_at', '<=', now))
        .execute();
      const due = db
        .selectFrom('outbox')
        .select('id')
        .where((row) => row.and({ channel, state: 'waiting' }).and('due_at', '<=', now))
        .orderBy('due_at')
        .limit(down ? 1 : limit);
      const ids = (await due.execute()).map(({ id }) => id);
      if (ids.length === 0) return [];
      if (down) await save({ ...state, probe_at: now + probeEveryMs });
      const rows = await db
        .updateTable('outbox')
        .set((row) => ({ state: 'claimed', due_at: until, attempts: row('attempts', '+', 1) }))
        .where('id', 'in', ids)
        .returning(['id', 'channel', 'attempts as attempt', 'created_at as createdAt', 'body'])
        .execute();
      return rows.map(({ body, ...message }) => ({ ...message, notification: JSON.parse(body) as Notification }));
    },

    async renew(message, until) {
      return (await updateHeld(message).set({ due_at: until }).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
    },

    async complete(message) {
      const row = await db
        .deleteFrom('outbox')
        .where((row) => row.and({ id: message.id, attempts: message.attempt }).and('state', '<>', 'set-aside'))
        .returning(follower)
        .executeTakeFirst();
      if (row) await moveOn(message, row.next);
    },

    async retry(message, at, pauseUntil = 0) {
      await updateHeld(message).set({ state: 'waiting', due_at: at }).execute();
      knownUp.delete(message.channel);
      const state = await stateOf(message.channel);
      await save({ ...state, failures: state.failures + 1, paused_until: Math.max(state.paused_until, pauseUntil) });
    },

    async setAside(message, reason) {
      const row = await updateHeld(message).set({ state: 'set-aside', reason }).returning(follower).executeTakeFirst();
      if (row) await moveOn(message, row.next);
    },

    async abandon({ except, before, limit }) {
      const stale = db.selectFrom('outbox').select('id').where('state', '<>', 'set-aside').where('due_at', '<', before);
      const stray = except.length > 0 ? stale.where('channel', 'not in', except) : stale;
      // An incident's messages go together, so that none is left blocked behind one that is gone.
      const rows = await stray.select(['incident_id', 'channel']).limit(limit).execute();
      let count = 0;
      for (const { incident_id, channel } of rows) {
        const { numUpdatedRows } = await db
          .updateTable('outbox')
          .set({ state: 'set-aside', reason: 'The channel is no longer configured.' })
          .where((row) => row.and({ incident_id, channel }).and('state', '<>', 'set-aside'))
          .executeTakeFirstOrThrow();
        count += Number(numUpdatedRows);
      }
      return count;
    },
  };
}
