export interface SweepTables {
  sweeps: { id: string; body: string };
  sweep_baselines: { scope: string; sweep: string; body: string };
  /** At most one row. */
  sweep_schedule: { done_until: number };
}

/** Part of schema version 1. */
export const sweepTables = [
  `create table sweeps (
      id text not null primary key references incidents (id) on delete cascade,
      body text not null
    )`,
  'create table sweep_baselines (scope text not null primary key, sweep text not null, body text not null)',
  'create table sweep_schedule (done_until bigint not null)',
];
