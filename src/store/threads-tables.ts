interface ThreadRow {
  incident_id: string;
  channel: string;
  root: string | null;
  /** Null until a chat channel has posted. */
  body: string | null;
}

interface ThreadMessageRow {
  channel: string;
  id: string;
  incident_id: string;
  revision: number | null;
}

export interface ThreadTables {
  threads: ThreadRow;
  thread_messages: ThreadMessageRow;
}

/** Part of schema version 1. */
export const threadTables = [
  `create table threads (
      incident_id text not null references incidents (id) on delete cascade,
      channel text not null,
      root text,
      body text,
      primary key (incident_id, channel)
    )`,
  `create table thread_messages (
      channel text not null,
      id text not null,
      incident_id text not null references incidents (id) on delete cascade,
      revision integer,
      primary key (channel, id)
    )`,
  'create index thread_messages_by_incident on thread_messages (incident_id)',
];
