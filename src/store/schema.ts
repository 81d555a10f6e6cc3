import type { Kysely } from 'kysely';
import type { AftermathTables } from './aftermath-tables.ts';
import type { AuditTables } from './audits-tables.ts';
import type { ChatEventTables } from './chat-events-tables.ts';
import type { InboxRow } from './inbox-table.ts';
import type { IncidentTables } from './incident-tables.ts';
import type { MemoryTables } from './memory-tables.ts';
import type { ProposalTables } from './proposals-tables.ts';
import type { RunRow } from './runs-table.ts';
import type { SweepTables } from './sweeps-tables.ts';
import type { TaskRow } from './tasks-table.ts';
import type { ThreadTables } from './threads-tables.ts';
import type { VectorTables } from './vectors-tables.ts';

// The tables use only text and integers, which SQLite and PostgreSQL treat alike. A time is milliseconds since the
// epoch, and a `body` is JSON.

export interface JobRow {
  incident_id: string;
  /** Lowest first. */
  priority: number;
  state: 'waiting' | 'claimed' | 'set-aside';
  lease: string | null;
  reason: string | null;
  requests: number;
  attempts: number;
  created_at: number;
  /** When it may next be claimed. For a claimed row, the end of the lease. */
  due_at: number;
}

interface MessageRow {
  id: string;
  channel: string;
  /** No foreign key: for a task, or a proposal without an incident, it is their id. */
  incident_id: string;
  /** Orders the messages of one incident and channel. */
  position: number;
  /** `blocked` while an earlier message of its incident is on its way to the channel. */
  state: 'blocked' | 'waiting' | 'claimed' | 'set-aside';
  attempts: number;
  created_at: number;
  due_at: number;
  reason: string | null;
  body: string;
}

export interface ChannelRow {
  name: string;
  /** Since the last message that it took or refused. */
  failures: number;
  /** When it may next be tried while it is down. */
  probe_at: number;
  /** The end of what Retry-After asked for. */
  paused_until: number;
}

interface JournalRow {
  id: string;
  /** The cluster and the object. */
  object_key: string;
  created_at: number;
  written_at: number;
  /** The processes that saw the change, separated by spaces. */
  seen_by: string;
  /** Orders the entries of one object. */
  position: number;
  body: string;
}

export interface Tables
  extends AftermathTables,
    ChatEventTables,
    IncidentTables,
    ProposalTables,
    SweepTables,
    AuditTables,
    ThreadTables,
    VectorTables,
    MemoryTables {
  schema_version: { version: number };
  inbox: InboxRow;
  jobs: JobRow;
  outbox: MessageRow;
  channels: ChannelRow;
  journal: JournalRow;
  runs: RunRow;
  tasks: TaskRow;
}

export type Database = Kysely<Tables>;
