import type { Message, Notification, Outbox } from '../domain/work.ts';
import { newId } from './ids.ts';
import type { ChannelRow, Database } from './schema.ts';

/** After this many failures in a row a channel counts as down, and gets one message every `probeEveryMs`. */
const failuresWhenDown = 5;
const probeEveryMs = 2000;

export function outboxIn(db: Database): Outbox {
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
  async function moveOn({ channel, notification }: Message): Promise<void> {
    const next = db
      .selectFrom('outbox')
      .select('id')
      .where('incident_id', '=', notification.incident.id)
      .where('channel', '=', channel)
      .where('state', '=', 'blocked')
      .orderBy('position')
      .limit(1);
    await db.updateTable('outbox').set({ state: 'waiting' }).where('id', '=', next).execute();
    await db
      .updateTable('channels')
      .set({ failures: 0 })
      .where('name', '=', channel)
      .where('failures', '>', 0)
      .execute();
  }

  return {
    async add(channels, notification, now) {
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
        due_at: now,
        body: JSON.stringify(notification),
      };
      const rows = channels.map(
        (channel) =>
          ({ id: newId(now), channel, state: busy.has(channel) ? 'blocked' : 'waiting', ...shared }) as const,
      );
      await db.insertInto('outbox').values(rows).execute();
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
      const { numDeletedRows } = await db
        .deleteFrom('outbox')
        .where((row) => row.and({ id: message.id, attempts: message.attempt }).and('state', '<>', 'set-aside'))
        .executeTakeFirstOrThrow();
      if (numDeletedRows > 0n) await moveOn(message);
    },

    async retry(message, at, pauseUntil = 0) {
      await updateHeld(message).set({ state: 'waiting', due_at: at }).execute();
      const state = await stateOf(message.channel);
      await save({ ...state, failures: state.failures + 1, paused_until: Math.max(state.paused_until, pauseUntil) });
    },

    async setAside(message, reason) {
      const { numUpdatedRows } = await updateHeld(message)
        .set({ state: 'set-aside', reason })
        .executeTakeFirstOrThrow();
      if (numUpdatedRows > 0n) await moveOn(message);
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
