export interface InboxRow {
  id: string;
  /** Lowest first. */
  priority: number;
  /** How many alerts the body holds. */
  size: number;
  failures: number;
  created_at: number;
  due_at: number;
  /** Null unless it is set aside. */
  reason: string | null;
  body: string;
}

/** Part of schema version 1. It has one index, because each costs a page in every acknowledgement's commit. */
export const inboxTable = `create table inbox (
      priority integer not null,
      id text not null,
      size integer not null,
      failures integer not null,
      created_at bigint not null,
      due_at bigint not null,
      reason text,
      body text not null,
      primary key (priority, id)
    )`;
