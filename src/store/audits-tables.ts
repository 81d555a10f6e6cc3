export interface AuditTables {
  audits: { id: string; at: number; body: string; report: string };
  audit_baselines: { line: string; body: string };
  /** At most one row. */
  audit_schedule: { done_until: number };
}

/** Part of schema version 1. */
export const auditTables = [
  'create table audits (id text not null primary key, at bigint not null, body text not null, report text not null)',
  'create table audit_baselines (line text not null primary key, body text not null)',
  'create table audit_schedule (done_until bigint not null)',
];
