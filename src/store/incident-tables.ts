import type { Alert } from '../domain/alerts.ts';
import type { IncidentState } from '../domain/incidents.ts';
import type { ReportStatus, Severity } from '../domain/report.ts';

export interface IncidentRow {
  id: string;
  group_key: string;
  /** Orders the incidents of one key. */
  generation: number;
  state: IncidentState | 'merged';
  cluster: string;
  subject: string;
  opened_at: number;
  updated_at: number;
  resolved_at: number | null;
  firing_since: number;
  merged_into: string | null;
  severity: Severity;
  episodes: number;
  investigations: number;
  revision: number;
  told: IncidentState | null;
  due_at: number | null;
  cause: string | null;
  /** Its report's first finding, in words that are the same in every cluster. */
  shared_cause: string | null;
  digest: string | null;
  retries: number;
  /** Of its latest end, once that has been learnt from. */
  recovery: string | null;
}

interface AlertRow {
  incident_id: string;
  fingerprint: string;
  status: Alert['status'];
  kind: string;
  received_at: number;
  heard_at: number;
  listed_by: string | null;
  /** JSON. */
  episodes: string;
  body: string;
}

interface ReportRow {
  incident_id: string;
  /** From 1 within the incident. */
  revision: number;
  created_at: number;
  body: string;
}

/** Of the latest report. */
interface GistRow {
  incident_id: string;
  revision: number;
  status: ReportStatus;
  headline: string;
  cause: string | null;
  /** In lower case. */
  words: string;
}

interface LessonRow {
  incident_id: string;
  /** Null when there is nothing to learn. For a claimed row, when it is offered again. */
  due_at: number | null;
  version: number;
  attempts: number;
  began_at: number;
  ended_at: number;
  fresh: number;
  /** 1 while a fix is credited that a reopening would test. */
  standing: number;
  body: string;
}

export interface IncidentTables {
  lessons: LessonRow;
  incidents: IncidentRow;
  alerts: AlertRow;
  reports: ReportRow;
  gists: GistRow;
}

/** Part of schema version 1. */
export const incidentTables = [
  `create table incidents (
      id text not null primary key,
      group_key text not null,
      generation integer not null,
      state text not null,
      cluster text not null,
      subject text not null,
      opened_at bigint not null,
      updated_at bigint not null,
      resolved_at bigint,
      firing_since bigint not null,
      merged_into text references incidents (id) on delete cascade,
      severity text not null,
      episodes integer not null,
      investigations integer not null,
      revision integer not null,
      told text,
      due_at bigint,
      cause text,
      shared_cause text,
      digest text,
      retries integer not null,
      recovery text
    )`,
  'create unique index incidents_by_key on incidents (group_key, generation)',
  'create index incidents_by_cause on incidents (cause, state) where cause is not null',
  "create index incidents_alike on incidents (shared_cause, cluster) where state = 'open' and cause is not null",
  'create index incidents_due on incidents (due_at) where due_at is not null',
  'create index incidents_merged on incidents (merged_into) where merged_into is not null',
  `create table alerts (
      incident_id text not null references incidents (id) on delete cascade,
      fingerprint text not null,
      status text not null,
      kind text not null,
      received_at bigint not null,
      heard_at bigint not null,
      listed_by text,
      episodes text not null,
      body text not null,
      primary key (incident_id, fingerprint)
    )`,
  'create index alerts_by_status on alerts (incident_id, status, kind)',
  "create index alerts_unheard on alerts (heard_at) where status = 'firing'",
  `create table reports (
      incident_id text not null references incidents (id) on delete cascade,
      revision integer not null,
      created_at bigint not null,
      body text not null,
      primary key (incident_id, revision)
    )`,
  `create table gists (
      incident_id text not null primary key references incidents (id) on delete cascade,
      revision integer not null,
      status text not null,
      headline text not null,
      cause text,
      words text not null
    )`,
  `create table lessons (
      incident_id text not null primary key references incidents (id) on delete cascade,
      due_at bigint,
      version integer not null,
      attempts integer not null,
      began_at bigint not null,
      ended_at bigint not null,
      fresh integer not null,
      standing integer not null,
      body text not null
    )`,
  'create index lessons_due on lessons (due_at) where due_at is not null',
];
