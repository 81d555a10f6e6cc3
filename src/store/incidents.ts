import type { Alert } from '../domain/alerts.ts';
import type { Incident, Incidents } from '../domain/incidents.ts';
import type { Report } from '../domain/report.ts';
import { newId } from './ids.ts';
import type { IncidentRow } from './incident-tables.ts';
import type { Database } from './schema.ts';

function iso(time: number): string {
  return new Date(time).toISOString();
}

async function load(db: Database, row: IncidentRow): Promise<Incident> {
  const alerts = await db
    .selectFrom('alerts')
    .select('body')
    .where('incident_id', '=', row.id)
    .orderBy('received_at')
    .orderBy('fingerprint')
    .execute();
  const report = await db
    .selectFrom('reports')
    .select('body')
    .where('incident_id', '=', row.id)
    .where('investigation', '=', row.investigations)
    .executeTakeFirst();
  return {
    id: row.id,
    state: row.state,
    cluster: row.cluster,
    subject: row.subject,
    openedAt: iso(row.opened_at),
    updatedAt: iso(row.updated_at),
    resolvedAt: row.resolved_at === null ? null : iso(row.resolved_at),
    alerts: alerts.map(({ body }) => JSON.parse(body) as Alert),
    investigations: row.investigations,
    report: report ? (JSON.parse(report.body) as Report) : null,
  };
}

export function incidentsIn(db: Database): Incidents {
  return {
    async get(id) {
      const row = await db.selectFrom('incidents').selectAll().where('id', '=', id).executeTakeFirst();
      return row && load(db, row);
    },

    async list({ limit, cursor, state }) {
      const all = db.selectFrom('incidents').selectAll().orderBy('id', 'desc');
      const newest = state ? all.where('state', '=', state) : all;
      const rows = await (cursor ? newest.where('id', '<', cursor) : newest).limit(limit + 1).execute();
      const items: Incident[] = [];
      for (const row of rows.slice(0, limit)) items.push(await load(db, row));
      return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    latest(key) {
      const withKey = db.selectFrom('incidents').select(['id', 'state']).where('group_key', '=', key);
      // "open" sorts before "resolved".
      return withKey.orderBy('state').orderBy('id', 'desc').limit(1).executeTakeFirst();
    },

    async open({ key, cluster, subject }, now) {
      const id = newId(now);
      const times = { opened_at: now, updated_at: now };
      await db
        .insertInto('incidents')
        .values({ id, group_key: key, state: 'open', cluster, subject, investigations: 0, ...times })
        .execute();
      return id;
    },

    async resolve(id, now) {
      const resolved = { state: 'resolved', resolved_at: now, updated_at: now } as const;
      await db.updateTable('incidents').set(resolved).where('id', '=', id).execute();
    },

    async alert(id, fingerprint) {
      const row = await db
        .selectFrom('alerts')
        .select(['body', 'received_at'])
        .where('incident_id', '=', id)
        .where('fingerprint', '=', fingerprint)
        .executeTakeFirst();
      return row && { alert: JSON.parse(row.body) as Alert, receivedAt: row.received_at };
    },

    async putAlerts(id, alerts, now) {
      for (const alert of alerts) {
        const values = { status: alert.status, received_at: now, body: JSON.stringify(alert) };
        await db
          .insertInto('alerts')
          .values({ incident_id: id, fingerprint: alert.fingerprint, ...values })
          .onConflict((conflict) => conflict.columns(['incident_id', 'fingerprint']).doUpdateSet(values))
          .execute();
      }
      await db.updateTable('incidents').set({ updated_at: now }).where('id', '=', id).execute();
    },

    async isFiring(id) {
      const alerts = db.selectFrom('alerts').select('status').where('incident_id', '=', id);
      return (await alerts.where('status', '=', 'firing').limit(1).executeTakeFirst()) !== undefined;
    },

    async addReport(id, report, now) {
      const { investigations } = await db
        .updateTable('incidents')
        .set((row) => ({ investigations: row('investigations', '+', 1), updated_at: now }))
        .where('id', '=', id)
        .returning('investigations')
        .executeTakeFirstOrThrow();
      await db
        .insertInto('reports')
        .values({ incident_id: id, investigation: investigations, created_at: now, body: JSON.stringify(report) })
        .execute();
    },
  };
}
