/** No foreign key: an outcome outlives its incident and its proposal. */
interface OutcomeRow {
  proposal_id: string;
  incident_id: string;
  fingerprint: string;
  cause: string;
  kind: string;
  worked: number;
  /** 1 once a person has called the diagnosis wrong. */
  disputed: number;
  created_at: number;
  body: string;
}

interface PostmortemRow {
  incident_id: string;
  destination: string;
  ended_at: number;
  /** Null when nothing is owed. For a claimed row, when it is offered again. */
  due_at: number | null;
  version: number;
  failures: number;
  place: string | null;
}

export interface AftermathTables {
  outcomes: OutcomeRow;
  postmortems: PostmortemRow;
  update_turns: { repository: string; due_at: number; version: number; written: string };
}

/** Part of schema version 1. */
export const aftermathTables = [
  `create table outcomes (
      proposal_id text not null primary key,
      incident_id text not null,
      fingerprint text not null,
      cause text not null,
      kind text not null,
      worked integer not null,
      disputed integer not null,
      created_at bigint not null,
      body text not null
    )`,
  'create index outcomes_by_cause on outcomes (cause, kind)',
  'create index outcomes_by_fingerprint on outcomes (fingerprint)',
  `create table postmortems (
      incident_id text not null references incidents (id) on delete cascade,
      destination text not null,
      ended_at bigint not null,
      due_at bigint,
      version integer not null,
      failures integer not null,
      place text,
      primary key (incident_id, destination)
    )`,
  'create index postmortems_due on postmortems (destination, due_at) where due_at is not null',
  `create table update_turns (
      repository text not null primary key,
      due_at bigint not null,
      version integer not null,
      written text not null
    )`,
];
