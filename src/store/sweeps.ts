import { createHash } from 'node:crypto';
import type { SweepScope, SweepSummary, Sweeps } from '../domain/sweeps.ts';
import type { Database } from './schema.ts';

/** The namespace comes from an alert's label, and may be too long for an index. */
export function keyOf({ cluster, namespace }: SweepScope): string {
  return createHash('sha256')
    .update(JSON.stringify([cluster, namespace]))
    .digest('base64url');
}

export function sweepsIn(db: Database): Sweeps {
  return {
    async list({ limit, cursor }) {
      const all = db.selectFrom('sweeps').select('body').orderBy('id', 'desc');
      const rows = await (cursor ? all.where('id', '<', cursor) : all).limit(limit + 1).execute();
      const items = rows.slice(0, limit).map(({ body }): SweepSummary => JSON.parse(body));
      return { items, next: rows.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    async get(id) {
      const row = await db.selectFrom('sweeps').select('body').where('id', '=', id).executeTakeFirst();
      return row && (JSON.parse(row.body) as SweepSummary);
    },

    async baseline(scope) {
      const row = await db
        .selectFrom('sweep_baselines')
        .selectAll()
        .where('scope', '=', keyOf(scope))
        .executeTakeFirst();
      return row && { sweep: row.sweep, kept: JSON.parse(row.body) };
    },

    async add(sweep, kept) {
      const listed = { body: JSON.stringify(sweep) };
      await db
        .insertInto('sweeps')
        .values({ id: sweep.id, ...listed })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(listed))
        .execute();
      if (kept === undefined) return;
      const baseline = { sweep: sweep.id, body: JSON.stringify(kept) };
      await db
        .insertInto('sweep_baselines')
        .values({ scope: keyOf(sweep), ...baseline })
        .onConflict((conflict) => conflict.column('scope').doUpdateSet(baseline))
        .execute();
    },

    async scheduledUntil() {
      const row = await db.selectFrom('sweep_schedule').select('done_until').executeTakeFirst();
      return row && Number(row.done_until);
    },

    async setScheduledUntil(time) {
      await db.deleteFrom('sweep_schedule').execute();
      await db.insertInto('sweep_schedule').values({ done_until: time }).execute();
    },
  };
}
