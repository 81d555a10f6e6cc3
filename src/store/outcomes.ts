import { sql } from 'kysely';
import type { Outcomes } from '../domain/outcomes.ts';
import type { Database } from './schema.ts';

export function outcomesIn(db: Database): Outcomes {
  return {
    async add({ proposal, incident, fingerprint, cause, kind, worked, summaries, at }) {
      const about = { proposal_id: proposal, incident_id: incident, fingerprint, cause, kind };
      const added = await db
        .insertInto('outcomes')
        .values({ ...about, worked: Number(worked), disputed: 0, created_at: at, body: JSON.stringify(summaries) })
        .onConflict((conflict) => conflict.column('proposal_id').doNothing())
        .executeTakeFirstOrThrow();
      return Number(added.numInsertedOrUpdatedRows) > 0;
    },

    async of(incident, fingerprint) {
      const merged = db.selectFrom('incidents').select('id').where('merged_into', '=', incident);
      const rows = await db
        .selectFrom('outcomes')
        .select(['worked', 'body'])
        .where('fingerprint', '=', fingerprint)
        .where((row) => row.or([row('incident_id', '=', incident), row('incident_id', 'in', merged)]))
        .orderBy('created_at')
        .execute();
      return rows.map(({ worked, body }) => ({ worked: worked === 1, summaries: JSON.parse(body) as string[] }));
    },

    async dispute(fingerprint) {
      await db.updateTable('outcomes').set({ disputed: 1 }).where('fingerprint', '=', fingerprint).execute();
    },

    async record(cause, kind) {
      const { matches, successes } = await db
        .selectFrom('outcomes')
        .select(sql<number>`count(*)`.as('matches'))
        .select(sql<number>`count(case when worked = 1 and disputed = 0 then 1 end)`.as('successes'))
        .where('cause', '=', cause)
        .where('kind', '=', kind)
        .executeTakeFirstOrThrow();
      return { matches: Number(matches), successes: Number(successes) };
    },
  };
}
