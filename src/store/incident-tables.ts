import type { Alert } from '../domain/alerts.ts';
import type { IncidentState } from '../domain/incidents.ts';

export interface IncidentRow {
  id: string;
  group_key: string;
  state: IncidentState;
  cluster: string;
  subject: string;
  opened_at: number;
  updated_at: number;
  resolved_at: number | null;
  investigations: number;
}

interface AlertRow {
  incident_id: string;
  fingerprint: string;
  status: Alert['status'];
  received_at: number;
  body: string;
}

interface ReportRow {
  incident_id: string;
  /** From 1 within the incident. */
  investigation: number;
  created_at: number;
  body: string;
}

export interface IncidentTables {
  incidents: IncidentRow;
  alerts: AlertRow;
  reports: ReportRow;
}

/** Part of schema version 1. */
export const incidentTables = [
  `create table incidents (
      id text not null primary key,
      group_key text not null,
      state text not null,
      cluster text not null,
      subject text not null,
      opened_at bigint not null,
      updated_at bigint not null,
      resolved_at bigint,
      investigations integer not null
    )`,
  'create index incidents_by_key on incidents (group_key, state, id desc)',
  "create unique index incidents_open on incidents (group_key) where state = 'open'",
  `create table alerts (
      incident_id text not null references incidents (id) on delete cascade,
      fingerprint text not null,
      status text not null,
      received_at bigint not null,
      body text not null,
      primary key (incident_id, fingerprint)
    )`,
  'create index alerts_by_status on alerts (incident_id, status)',
  `create table reports (
      incident_id text not null references incidents (id) on delete cascade,
      investigation integer not null,
      created_at bigint not null,
      body text not null,
      primary key (incident_id, investigation)
    )`,
];
