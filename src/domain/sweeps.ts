import type { ReportStatus } from './report.ts';

/** What one line of sweeps looks at. */
export interface SweepScope {
  /** Empty for the sweep that gathers a fleet's. */
  cluster: string;
  /** Null for the whole cluster. */
  namespace: string | null;
}

/** A past sweep of the server's. A public format. */
export interface SweepSummary extends SweepScope {
  /** That of the incident which holds its report. */
  id: string;
  at: string;
  status: ReportStatus;
  summary: string;
  new: number;
  open: number;
  resolved: number;
  changed: boolean;
  /** `sweep.quiet` kept it from the channels. */
  silent: boolean;
}

export interface SweepReader {
  /** Newest first. `cursor` is the id of the last sweep already seen. */
  list(page: { limit: number; cursor?: string | undefined }): Promise<{ items: SweepSummary[]; next: string | null }>;
  /** What the scope's latest sweep kept for the next, and that sweep's id. It outlasts the retention. */
  baseline(scope: SweepScope): Promise<{ sweep: string; kept: unknown } | undefined>;
}

export interface Sweeps extends SweepReader {
  get(id: string): Promise<SweepSummary | undefined>;
  /** Without `kept`, the scope's baseline stays as it is. */
  add(sweep: SweepSummary, kept?: unknown): Promise<void>;
  /** Every slot of the schedule up to this time has had its sweep. Undefined before there was a schedule. */
  scheduledUntil(): Promise<number | undefined>;
  setScheduledUntil(time: number): Promise<void>;
}
