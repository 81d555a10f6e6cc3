import type { TaskState } from '../domain/tasks.ts';

export interface TaskRow {
  id: string;
  parent_id: string | null;
  request_key: string | null;
  cluster: string | null;
  state: TaskState;
  attempts: number;
  due_at: number | null;
  lease: string | null;
  updated_at: number;
  /** JSON, as are the rest: the card without its report, and who follows it. */
  body: string;
  report: string | null;
  kept: string | null;
}

/** Part of schema version 1. */
export const tasksTable = [
  `create table tasks (
      id text not null primary key,
      parent_id text references tasks (id) on delete cascade,
      request_key text unique,
      cluster text,
      state text not null,
      attempts integer not null,
      due_at bigint,
      lease text,
      updated_at bigint not null,
      body text not null,
      report text,
      kept text
    )`,
  'create index tasks_by_parent on tasks (parent_id, id)',
  'create index tasks_by_state on tasks (state, updated_at)',
  'create index tasks_due on tasks (due_at)',
];
