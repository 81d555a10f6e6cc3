import { sql } from 'kysely';
import { severities } from '../domain/report.ts';
import type { Jobs, StoredJob } from './queue.ts';
import type { Database, JobRow } from './schema.ts';

function rowOf({ createdAt, dueAt, ...rest }: StoredJob): Omit<JobRow, 'incident_id'> {
  return { ...rest, created_at: createdAt, due_at: dueAt };
}

/** Offers again, in their old place in the queue, the jobs whose lease ends by `time`. */
export async function endLeases(db: Database, time: number): Promise<void> {
  await sql`update jobs set state = 'waiting', lease = null, due_at = created_at
    where state = 'claimed' and due_at <= ${time}`.execute(db);
}

/** The embedded database's jobs, in one table. */
export function jobsInTable(db: Database): Jobs {
  return {
    get: (incidentId) =>
      db
        .selectFrom('jobs')
        .select(['state', 'priority', 'requests', 'attempts', 'lease', 'reason'])
        .select(['created_at as createdAt', 'due_at as dueAt'])
        .where('incident_id', '=', incidentId)
        .executeTakeFirst(),

    async insert(incidentId, job) {
      const row = { incident_id: incidentId, ...rowOf(job) };
      await db.insertInto('jobs').values(row).execute();
    },

    async update(incidentId, job) {
      await db.updateTable('jobs').set(rowOf(job)).where('incident_id', '=', incidentId).execute();
    },

    async delete(incidentId) {
      await db.deleteFrom('jobs').where('incident_id', '=', incidentId).execute();
    },

    async claim({ limit, now, until, exceptClusters = [] }, lease) {
      await endLeases(db, now);
      const due = db
        .selectFrom('jobs')
        .select('incident_id')
        .where('state', '=', 'waiting')
        // Naming each priority lets the index skip the jobs that are not due.
        .where('priority', 'in', [...severities.keys()])
        .where('due_at', '<=', now)
        .$if(exceptClusters.length > 0, (query) =>
          query.where(sql`(select cluster from incidents where id = jobs.incident_id)`, 'not in', exceptClusters),
        );
      const rows = await db
        .updateTable('jobs')
        .set((row) => ({ state: 'claimed', lease, due_at: until, attempts: row('attempts', '+', 1) }))
        .where('incident_id', 'in', due.orderBy('priority').orderBy('due_at').limit(limit))
        .returning(['incident_id as incidentId', 'attempts as attempt', 'requests'])
        .execute();
      return rows.map((row) => ({ ...row, lease }));
    },

    count: () => countWork(db, 'jobs'),
  };
}

export function countWork(db: Database, table: 'jobs' | 'outbox'): ReturnType<Jobs['count']> {
  return db
    .selectFrom(table)
    .select([
      sql<number>`count(*) filter (where state <> 'set-aside')`.as('live'),
      sql<number>`count(*) filter (where state = 'set-aside')`.as('setAside'),
      sql<number | null>`min(created_at) filter (where state <> 'set-aside')`.as('oldest'),
    ])
    .executeTakeFirstOrThrow();
}
