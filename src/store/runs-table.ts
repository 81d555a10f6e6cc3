import type { RunState } from '../domain/run-queue.ts';

export interface RunRow {
  id: string;
  /** No foreign key: a run that is still working must outlive its incident. */
  incident_id: string | null;
  state: RunState;
  due_at: number | null;
  updated_at: number;
  /** JSON, as are the rest: the fields of the head that no query needs. */
  body: string;
  basis: string | null;
  report: string | null;
  trajectory: string | null;
}

/** Part of schema version 1. */
export const runsTable = [
  `create table runs (
      id text not null primary key,
      incident_id text,
      state text not null,
      due_at bigint,
      updated_at bigint not null,
      body text not null,
      basis text,
      report text,
      trajectory text
    )`,
  'create index runs_by_state on runs (state, updated_at)',
  'create index runs_by_incident on runs (incident_id)',
];
