import type { AuditSummary, Audits } from '../domain/audits.ts';
import type { Database } from './schema.ts';
import { keyOf } from './sweeps.ts';

export function auditsIn(db: Database): Audits {
  return {
    async list({ limit, cursor }) {
      const all = db.selectFrom('audits').select('body').orderBy('id', 'desc');
      const rows = await (cursor ? all.where('id', '<', cursor) : all).limit(limit + 1).execute();
      const items = rows.slice(0, limit).map(({ body }): AuditSummary => JSON.parse(body));
      return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    async report(id) {
      const row = await db.selectFrom('audits').select('report').where('id', '=', id).executeTakeFirst();
      return row && JSON.parse(row.report);
    },

    async add(summary, report, now) {
      const row = { at: now, body: JSON.stringify(summary), report: JSON.stringify(report) };
      await db
        .insertInto('audits')
        .values({ id: summary.id, ...row })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
    },

    async baseline(line) {
      const row = await db.selectFrom('audit_baselines').selectAll().where('line', '=', keyOf(line)).executeTakeFirst();
      return row && JSON.parse(row.body);
    },

    async setBaseline(line, kept) {
      const row = { body: JSON.stringify(kept) };
      await db
        .insertInto('audit_baselines')
        .values({ line: keyOf(line), ...row })
        .onConflict((conflict) => conflict.column('line').doUpdateSet(row))
        .execute();
    },

    async scheduledUntil() {
      const row = await db.selectFrom('audit_schedule').select('done_until').executeTakeFirst();
      return row && Number(row.done_until);
    },

    async setScheduledUntil(time) {
      await db.deleteFrom('audit_schedule').execute();
      await db.insertInto('audit_schedule').values({ done_until: time }).execute();
    },
  };
}

export async function pruneAudits(db: Database, before: number, limit: number): Promise<number> {
  const old = db.selectFrom('audits').select('id').where('at', '<', before).limit(limit);
  return Number((await db.deleteFrom('audits').where('id', 'in', old).executeTakeFirstOrThrow()).numDeletedRows);
}
