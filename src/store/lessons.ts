import { sql } from 'kysely';
import type { Lessons, Taught } from '../domain/lessons.ts';
import type { Report } from '../domain/report.ts';
import type { Database } from './schema.ts';

const latestRevisions = 12;

export function lessonsIn(db: Database): Lessons {
  const due = (now: number) => db.selectFrom('lessons').selectAll().where('due_at', '<=', now);
  const update = (incidentId: string) => db.updateTable('lessons').where('incident_id', '=', incidentId);
  return {
    anyDue: async (now) => (await due(now).limit(1).executeTakeFirst()) !== undefined,

    async revisions(incidentId) {
      const newest = sql<number>`(select revision from incidents where id = ${incidentId}) - ${sql.lit(latestRevisions)}`;
      const rows = await db
        .selectFrom('reports')
        .select(['created_at', 'body'])
        .where('incident_id', '=', incidentId)
        .where((row) => row.or([row('revision', '=', 1), row('revision', '>', newest)]))
        .orderBy('revision')
        .execute();
      return rows.map(({ created_at, body }) => ({ at: created_at, report: JSON.parse(body) as Report }));
    },

    async ended(incidentId, { from, to }, dueAt) {
      const anew = { began_at: from, ended_at: to, fresh: 1, attempts: 0 };
      const sooner = sql<number>`case when lessons.due_at < excluded.due_at then lessons.due_at else excluded.due_at end`;
      await db
        .insertInto('lessons')
        .values({ incident_id: incidentId, ...anew, due_at: dueAt, version: 0, standing: 0, body: '[]' })
        .onConflict((conflict) =>
          conflict.column('incident_id').doUpdateSet({ ...anew, due_at: sooner, version: sql`lessons.version + 1` }),
        )
        .execute();
      await db.updateTable('incidents').set({ recovery: null }).where('id', '=', incidentId).execute();
    },

    async relapsed(incidentId, now, regardless = false) {
      const idle = update(incidentId).where('due_at', 'is', null);
      await (regardless ? idle : idle.where('standing', '=', 1)).set({ due_at: now }).execute();
    },

    async claim({ limit, now, until }) {
      const rows = await due(now).orderBy('due_at').limit(limit).execute();
      if (rows.length === 0) return [];
      const ids = rows.map(({ incident_id }) => incident_id);
      await db
        .updateTable('lessons')
        .set({ due_at: until, version: sql`version + 1`, attempts: sql`attempts + 1` })
        .where('incident_id', 'in', ids)
        .execute();
      return rows.map((row) => ({
        incidentId: row.incident_id,
        version: row.version + 1,
        attempt: row.attempts + 1,
        span: { from: row.began_at, to: row.ended_at },
        fresh: row.fresh === 1,
        taught: JSON.parse(row.body) as Taught[],
      }));
    },

    async complete({ incidentId, version }) {
      const done = { due_at: null, fresh: 0, attempts: 0, version: version + 1 };
      const result = await update(incidentId).where('version', '=', version).set(done).executeTakeFirstOrThrow();
      return Number(result.numUpdatedRows) > 0;
    },

    async record(incidentId, taught, recovery) {
      const standing = Number(taught.some((each) => each.standing));
      await update(incidentId)
        .set({ standing, body: JSON.stringify(taught) })
        .execute();
      await db.updateTable('incidents').set({ recovery }).where('id', '=', incidentId).execute();
    },

    async taught(incidentId) {
      const row = await db
        .selectFrom('lessons')
        .select('body')
        .where('incident_id', '=', incidentId)
        .executeTakeFirst();
      return JSON.parse(row?.body ?? '[]') as Taught[];
    },

    async amend(incidentId, taught, disproved) {
      const standing = Number(taught.some((each) => each.standing));
      await update(incidentId)
        .set({ standing, body: JSON.stringify(taught), version: sql`version + 1` })
        .execute();
      if (disproved) await db.updateTable('incidents').set({ recovery: null }).where('id', '=', incidentId).execute();
    },

    async countedByMerged(incidentId) {
      const rows = await db
        .selectFrom('lessons')
        .innerJoin('incidents', 'incidents.id', 'lessons.incident_id')
        .select('body')
        .where('merged_into', '=', incidentId)
        .execute();
      return rows.flatMap(({ body }) => (JSON.parse(body) as Taught[]).map(({ fingerprint }) => fingerprint));
    },
  };
}
