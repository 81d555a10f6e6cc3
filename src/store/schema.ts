import type { Kysely } from 'kysely';
import type { InboxRow } from './inbox-table.ts';
import type { IncidentTables } from './incident-tables.ts';

// The tables use only text and integers, which SQLite and PostgreSQL treat alike. A time is milliseconds since the
// epoch, and a `body` is JSON.

interface JobRow {
  incident_id: string;
  /** Lowest first. */
  priority: number;
  state: 'waiting' | 'claimed';
  requests: number;
  attempts: number;
  created_at: number;
  /** When it may next be claimed. For a claimed row, the end of the lease. */
  due_at: number;
}

interface MessageRow {
  id: string;
  channel: string;
  incident_id: string;
  /** Orders the messages of one incident and channel. */
  position: number;
  state: 'waiting' | 'claimed' | 'set-aside';
  attempts: number;
  created_at: number;
  /** Null once set aside. */
  due_at: number | null;
  reason: string | null;
  body: string;
}

interface JournalRow {
  id: string;
  /** The cluster and the object. */
  object_key: string;
  created_at: number;
  /** Orders the entries of one object. */
  position: number;
  body: string;
}

export interface Tables extends IncidentTables {
  schema_version: { version: number };
  inbox: InboxRow;
  jobs: JobRow;
  outbox: MessageRow;
  journal: JournalRow;
}

export type Database = Kysely<Tables>;
