export interface ChatEventTables {
  chat_events: {
    channel: string;
    id: string;
    /** Sorts in the order of arrival. */
    position: string;
    user_id: string;
    state: 'heard' | 'following' | 'done';
    attempts: number;
    created_at: number;
    due_at: number;
    message_id: string;
    run_id: string | null;
    shown_call: string | null;
    body: string;
  };
  chat_cursors: { channel: string; mark: string };
  chat_refusals: { incident_id: string; channel: string; user_id: string; reason: string };
}

/** Part of schema version 1. */
export const chatEventTables = [
  `create table chat_events (
      channel text not null,
      id text not null,
      position text not null,
      user_id text not null,
      state text not null,
      attempts integer not null,
      created_at bigint not null,
      due_at bigint not null,
      message_id text not null,
      run_id text,
      shown_call text,
      body text not null,
      primary key (channel, id)
    )`,
  'create index chat_events_due on chat_events (state, channel, due_at)',
  'create index chat_events_by_user on chat_events (channel, user_id, created_at)',
  'create table chat_cursors (channel text not null primary key, mark text not null)',
  `create table chat_refusals (
      incident_id text not null references incidents (id) on delete cascade,
      channel text not null,
      user_id text not null,
      reason text not null,
      primary key (incident_id, channel, user_id, reason)
    )`,
];
