import type { Alert } from '../domain/alerts.ts';
import type { Inbox, Parcel } from '../domain/inbox.ts';
import { severities } from '../domain/report.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';

const priorities = [...severities.keys()];

function alertsIn(body: string): Alert[] | undefined {
  try {
    const alerts: unknown = JSON.parse(body);
    return Array.isArray(alerts) ? alerts : undefined;
  } catch {
    return undefined;
  }
}

export function inboxIn(db: Database): Inbox {
  async function insert(alerts: readonly Alert[], priority: number, now: number): Promise<string> {
    const id = newId(now);
    const row = { priority, id, size: alerts.length, failures: 0, created_at: now, due_at: 0 };
    await db
      .insertInto('inbox')
      .values({ ...row, body: JSON.stringify(alerts) })
      .execute();
    return id;
  }

  function deletion({ id }: Pick<Parcel, 'id'>) {
    return db.deleteFrom('inbox').where('priority', 'in', priorities).where('id', '=', id);
  }

  return {
    async add(alerts, severity, now) {
      await insert(alerts, severities.indexOf(severity), now);
    },

    async due({ limit, now, minSeverity }) {
      const rows = await db
        .selectFrom('inbox')
        .select(['id', 'failures', 'created_at as receivedAt', 'body'])
        .where('priority', '<=', severities.indexOf(minSeverity))
        .where('due_at', '<=', now)
        .orderBy('priority')
        .orderBy('id')
        .limit(limit)
        .execute();
      return rows.map(({ body, ...parcel }) => ({ ...parcel, alerts: alertsIn(body) }));
    },

    async remove(parcel) {
      await deletion(parcel).execute();
    },

    async split(parcel) {
      const [row] = await deletion(parcel).returningAll().execute();
      if (!row) return;
      const bodies = alertsIn(row.body)?.map((alert) => JSON.stringify([alert])) ?? [row.body];
      for (const [index, body] of bodies.entries()) {
        const id = row.id + String(index).padStart(4, '0');
        await db
          .insertInto('inbox')
          .values({ ...row, id, size: 1, failures: row.failures + 1, body })
          .execute();
      }
    },

    async setAside({ id, failures }, reason, until) {
      await db
        .updateTable('inbox')
        .set({ failures: failures + 1, reason, due_at: until })
        .where('priority', 'in', priorities)
        .where('id', '=', id)
        .execute();
    },

    async probe(now) {
      await deletion({ id: await insert([], 0, now) }).execute();
    },

    async backlog() {
      const { all, setAside, oldestAt } = await db
        .selectFrom('inbox')
        .select(({ fn }) => [
          fn.sum('size').as('all'),
          fn.count('reason').as('setAside'),
          fn.min<number | null>('created_at').filterWhere('reason', 'is', null).as('oldestAt'),
        ])
        .executeTakeFirstOrThrow();
      return { waiting: Number(all) - Number(setAside), setAside: Number(setAside), oldestAt: oldestAt ?? undefined };
    },
  };
}
