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
  subject_messages: { channel: string; id: string; task_id: string | null; proposal_id: string | null };
  task_threads: { task_id: string; channel: string; body: string };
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

/** Part of schema version 1, after the tasks and the proposals. */
export const subjectTables = [
  `create table subject_messages (
      channel text not null,
      id text not null,
      task_id text references tasks (id) on delete cascade,
      proposal_id text references proposals (id) on delete cascade,
      primary key (channel, id)
    )`,
  'create index subject_messages_by_task on subject_messages (task_id)',
  'create index subject_messages_by_proposal on subject_messages (proposal_id)',
  `create table task_threads (
      task_id text not null references tasks (id) on delete cascade,
      channel text not null,
      body text not null,
      primary key (task_id, channel)
    )`,
];
