import type { Notification, Outbox } from '../domain/work.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';

async function nextPosition(db: Database, incidentId: string): Promise<number> {
  const { last } = await db
    .selectFrom('outbox')
    .select((row) => row.fn.max<number | null>('position').as('last'))
    .where('incident_id', '=', incidentId)
    .executeTakeFirstOrThrow();
  return (last ?? 0) + 1;
}

function dueIds(db: Database, channel: string, now: number) {
  return db
    .selectFrom('outbox as message')
    .select('message.id')
    .where('message.channel', '=', channel)
    .where('message.due_at', '<=', now)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom('outbox as earlier')
            .select('earlier.id')
            .whereRef('earlier.incident_id', '=', 'message.incident_id')
            .whereRef('earlier.channel', '=', 'message.channel')
            .whereRef('earlier.position', '<', 'message.position')
            .where('earlier.state', '<>', 'set-aside'),
        ),
      ),
    )
    .orderBy('message.due_at');
}

export function outboxIn(db: Database): Outbox {
  return {
    async add(channels, notification, now) {
      if (channels.length === 0) return;
      const shared = {
        incident_id: notification.incident.id,
        position: await nextPosition(db, notification.incident.id),
        state: 'waiting',
        attempts: 0,
        created_at: now,
        due_at: now,
        body: JSON.stringify(notification),
      } as const;
      const rows = channels.map((channel) => ({ id: newId(now), channel, ...shared }));
      await db.insertInto('outbox').values(rows).execute();
    },

    async claim(channel, { limit, now, until }) {
      const rows = await db
        .updateTable('outbox')
        .set((row) => ({ state: 'claimed', due_at: until, attempts: row('attempts', '+', 1) }))
        .where('id', 'in', dueIds(db, channel, now).limit(limit))
        .returning(['id', 'attempts as attempt', 'created_at as createdAt', 'body'])
        .execute();
      return rows.map(({ body, ...message }) => ({ ...message, notification: JSON.parse(body) as Notification }));
    },

    async complete({ id }) {
      await db.deleteFrom('outbox').where('id', '=', id).execute();
    },

    async retry({ id }, at) {
      await db.updateTable('outbox').set({ state: 'waiting', due_at: at }).where('id', '=', id).execute();
    },

    async setAside({ id }, reason) {
      await db.updateTable('outbox').set({ state: 'set-aside', due_at: null, reason }).where('id', '=', id).execute();
    },
  };
}
