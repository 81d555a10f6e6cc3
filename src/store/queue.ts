import { sql } from 'kysely';
import { severities } from '../domain/report.ts';
import type { Job, Queue } from '../domain/work.ts';
import type { Database } from './schema.ts';

/** The queue as one table. Claims are safe because the embedded database has one writer at a time. */
export function queueIn(db: Database): Queue {
  async function putBack(job: Job, values: { due_at: number; attempts: number }): Promise<void> {
    await db
      .updateTable('jobs')
      .set({ state: 'waiting', ...values })
      .where('incident_id', '=', job.incidentId)
      .execute();
  }

  return {
    async enqueue(incidentId, severity, now) {
      const priority = severities.indexOf(severity);
      const fresh = { state: 'waiting', requests: 1, attempts: 0, created_at: now, due_at: now } as const;
      await db
        .insertInto('jobs')
        .values({ incident_id: incidentId, priority, ...fresh })
        .onConflict((conflict) =>
          conflict.column('incident_id').doUpdateSet({
            requests: sql`jobs.requests + 1`,
            priority: sql`case when excluded.priority < jobs.priority then excluded.priority else jobs.priority end`,
          }),
        )
        .execute();
    },

    async has(incidentId) {
      const job = await db.selectFrom('jobs').select('state').where('incident_id', '=', incidentId).executeTakeFirst();
      return job !== undefined;
    },

    async claim({ limit, now, until }) {
      const due = db.selectFrom('jobs').select('incident_id').where('due_at', '<=', now);
      return db
        .updateTable('jobs')
        .set((row) => ({ state: 'claimed', due_at: until, attempts: row('attempts', '+', 1) }))
        .where('incident_id', 'in', due.orderBy('priority').orderBy('created_at').limit(limit))
        .returning(['incident_id as incidentId', 'attempts as attempt', 'requests'])
        .execute();
    },

    async complete(job, now) {
      const { numDeletedRows } = await db
        .deleteFrom('jobs')
        .where('incident_id', '=', job.incidentId)
        .where('requests', '=', job.requests)
        .executeTakeFirstOrThrow();
      if (numDeletedRows === 0n) await putBack(job, { due_at: now, attempts: 0 });
    },

    retry: (job, at) => putBack(job, { due_at: at, attempts: job.attempt }),
    release: (job, now) => putBack(job, { due_at: now, attempts: job.attempt - 1 }),
  };
}
