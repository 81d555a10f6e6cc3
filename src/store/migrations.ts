import { sql } from 'kysely';
import { LookoutError } from '../domain/errors.ts';
import { aftermathTables } from './aftermath-tables.ts';
import { auditTables } from './audits-tables.ts';
import { chatEventTables } from './chat-events-tables.ts';
import { inboxTable } from './inbox-table.ts';
import { incidentTables } from './incident-tables.ts';
import { memoryTables } from './memory-tables.ts';
import { proposalTables } from './proposals-tables.ts';
import { runsTable } from './runs-table.ts';
import type { Database } from './schema.ts';
import { sweepTables } from './sweeps-tables.ts';
import { tasksTable } from './tasks-table.ts';
import { subjectTables, threadTables } from './threads-tables.ts';
import { vectorTables } from './vectors-tables.ts';

/** Each entry takes the schema one version further, on SQLite and PostgreSQL alike. Never edit a released one. */
export const migrations: readonly (readonly string[])[] = [
  [
    inboxTable,
    ...incidentTables,
    `create table jobs (
      incident_id text not null primary key references incidents (id) on delete cascade,
      priority integer not null,
      state text not null,
      lease text,
      reason text,
      requests integer not null,
      attempts integer not null,
      created_at bigint not null,
      due_at bigint not null
    )`,
    'create index jobs_in_order on jobs (state, priority, due_at)',
    `create table outbox (
      id text not null primary key,
      channel text not null,
      incident_id text not null,
      position integer not null,
      state text not null,
      attempts integer not null,
      created_at bigint not null,
      due_at bigint not null,
      reason text,
      body text not null
    )`,
    'create index outbox_due on outbox (state, channel, due_at)',
    'create unique index outbox_in_order on outbox (incident_id, channel, position)',
    `create table channels (
      name text not null primary key,
      failures integer not null,
      probe_at bigint not null,
      paused_until bigint not null
    )`,
    'create index incidents_to_prune on incidents (state, resolved_at)',
    `create table journal (
      id text not null primary key,
      object_key text not null,
      written_at bigint not null,
      seen_by text not null,
      created_at bigint not null,
      position integer not null,
      body text not null
    )`,
    'create index journal_by_object on journal (object_key, position)',
    'create index journal_by_age on journal (created_at)',
    ...runsTable,
    ...tasksTable,
    ...proposalTables,
    ...sweepTables,
    ...auditTables,
    ...threadTables,
    ...chatEventTables,
    ...memoryTables,
    ...vectorTables,
    ...aftermathTables,
    ...subjectTables,
  ],
];

/** Call it in a transaction. It writes even when the schema is current, so a read-only database is found at start. */
export async function migrate(db: Database): Promise<void> {
  await sql`create table if not exists schema_version (version integer not null)`.execute(db);
  const { version = 0 } = (await db.selectFrom('schema_version').select('version').executeTakeFirst()) ?? {};
  if (version > migrations.length) {
    throw new LookoutError('input', {
      message: `The database was written by a newer Lookout (schema ${version}; this one knows ${migrations.length}).`,
      hint: 'Upgrade Lookout, or point storage.url at another database.',
    });
  }
  for (const statement of migrations.slice(version).flat()) await sql.raw(statement).execute(db);
  await db.deleteFrom('schema_version').execute();
  await db.insertInto('schema_version').values({ version: migrations.length }).execute();
}

/** Whether `migrate` would have nothing to do. */
export async function isCurrent(db: Database): Promise<boolean> {
  const query = db.selectFrom('schema_version').select('version');
  return (await query.executeTakeFirst().catch(() => undefined))?.version === migrations.length;
}
