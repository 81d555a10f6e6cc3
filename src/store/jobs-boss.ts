import { createHash } from 'node:crypto';
import { CompiledQuery, sql } from 'kysely';
import PgBoss from 'pg-boss';
import type { Job } from '../domain/work.ts';
import type { JobCounts, Jobs, StoredJob } from './queue.ts';
import type { Database } from './schema.ts';

// pg-boss 10 sends, fetches and deletes the jobs. It cannot change a job or renew a lease, so that is SQL on its
// table. Its maintenance is off, because it would archive a job that has waited for long.

const schema = 'lookout_queue';
const name = 'investigate';
const table = sql.table(`${schema}.job`);
const states = { waiting: 'created', claimed: 'active', 'set-aside': 'failed' } as const;

/** pg-boss's own index makes every fetch sort all the jobs that wait. */
const indexes = `
  create index jobs_in_order on ${schema}.job (name, priority desc, created_on, id, start_after) where state < 'active';
  create index jobs_claimed on ${schema}.job (name, start_after) where state = 'active'`;

function idOf(incidentId: string): string {
  return createHash('sha256').update(incidentId).digest('hex').slice(0, 32);
}

/** pg-boss goes by the database's clock, so a job that need not wait gets a time that every clock has passed. */
function startOf({ state, dueAt, createdAt }: StoredJob): string {
  return new Date(state === 'waiting' && dueAt <= createdAt ? 0 : dueAt).toISOString();
}

function connectionOf(db: Database): PgBoss.Db {
  return {
    executeSql(text, values = []) {
      const plain = values.map((value) => (value?.constructor === Object ? JSON.stringify(value) : (value ?? null)));
      // Its migrations bring a transaction of their own, which would end the one that they run in.
      return db.executeQuery(CompiledQuery.raw(text.replace(/^\s*(BEGIN|COMMIT);$/gm, ''), plain));
    },
  };
}

/** Installs or upgrades pg-boss within the transaction `db`, and returns the jobs as any transaction sees them. */
export async function installBoss(db: Database): Promise<(db: Database) => Jobs> {
  const boss = new PgBoss({ db: connectionOf(db), schema, supervise: false, schedule: false });
  await boss.start();
  if (!(await boss.getQueue(name))) {
    await boss.createQueue(name);
    await sql.raw(indexes).execute(db);
  }
  return (transaction) => jobsInBoss(boss, transaction);
}

async function fetchIds(boss: PgBoss, db: Database, batchSize: number): Promise<string[]> {
  const connection = connectionOf(db);
  let query: Promise<{ rows: unknown[] }> | undefined;
  const executeSql: PgBoss.Db['executeSql'] = (text, values) => {
    query = connection.executeSql(text, values);
    return query;
  };
  // Statistics lag behind a storm, and would have the planner sort the whole queue.
  await sql`set local enable_sort = off; set local jit = off`.execute(db);
  const jobs = await boss.fetch(name, { batchSize, db: { executeSql } });
  // pg-boss takes a failed fetch for an empty queue.
  await query;
  await sql`set local enable_sort to default`.execute(db);
  return jobs.map(({ id }) => id);
}

/** pg-boss's fetch, which cannot pass over jobs. */
async function fetchIdsExcept(db: Database, limit: number, clusters: readonly string[]): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`
    update ${table} set state = 'active', started_on = now() where name = ${name} and id in (
      select id from ${table} job where name = ${name} and state < 'active' and start_after < now()
        and (select cluster from incidents where id = job.data->>'incidentId') <> all(${clusters})
      order by priority desc, created_on, id limit ${limit})
    returning id`.execute(db);
  return rows.map(({ id }) => id);
}

function jobsInBoss(boss: PgBoss, db: Database): Jobs {
  const options = { db: connectionOf(db) };
  return {
    async get(incidentId) {
      const { rows } = await sql<{ data: StoredJob }>`
        select data from ${table} where name = ${name} and id = ${idOf(incidentId)}`.execute(db);
      return rows[0]?.data;
    },

    async insert(incidentId, job) {
      const settings = { ...options, id: idOf(incidentId), priority: -job.priority, startAfter: startOf(job) };
      if (!(await boss.send(name, { ...job, incidentId }, settings))) throw new Error('pg-boss refused a job.');
    },

    async update(incidentId, job) {
      const data = JSON.stringify({
        ...job,
        incidentId,
        reason: job.reason && Buffer.from(job.reason).toString().replaceAll('\0', '\ufffd'),
      });
      await sql`
        update ${table}
        set data = ${data}, state = ${states[job.state]}, priority = ${-job.priority}, start_after = ${startOf(job)},
          created_on = case when (data->>'createdAt')::bigint = ${job.createdAt} then created_on else now() end
        where name = ${name} and id = ${idOf(incidentId)}`.execute(db);
    },

    async delete(incidentId) {
      await boss.deleteJob(name, idOf(incidentId), options);
    },

    async claim({ limit, now, until, exceptClusters = [] }, lease) {
      await sql`
        update ${table} set state = 'retry', start_after = 'epoch',
          data = data || jsonb_build_object('state', 'waiting', 'lease', null, 'dueAt', data->'createdAt')
        where name = ${name} and state = 'active' and start_after <= ${new Date(now).toISOString()}`.execute(db);
      const ids = await (exceptClusters.length > 0
        ? fetchIdsExcept(db, limit, exceptClusters)
        : fetchIds(boss, db, limit));
      if (ids.length === 0) return [];
      const claimed = JSON.stringify({ state: 'claimed', lease, dueAt: until });
      const { rows } = await sql<Job>`
        update ${table} set start_after = ${new Date(until).toISOString()},
          data = data || ${claimed}::jsonb || jsonb_build_object('attempts', (data->>'attempts')::int + 1)
        where name = ${name} and id = any(${ids})
        returning data->'incidentId' as "incidentId", data->'attempts' as attempt, data->'requests' as requests,
          data->'lease' as lease`.execute(db);
      return rows;
    },

    async count() {
      const { rows } = await sql<JobCounts>`
        select count(*) filter (where state <> 'failed') as live, count(*) filter (where state = 'failed') as "setAside",
          min((data->>'createdAt')::bigint) filter (where state <> 'failed') as oldest
        from ${table} where name = ${name}`.execute(db);
      return rows[0] as JobCounts;
    },
  };
}
