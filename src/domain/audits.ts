import type { Finding, Report, ReportStatus } from './report.ts';

/** One check in one cluster. */
export interface CheckRun {
  cluster: string;
  check: string;
  /** What the cluster was compared with: repositories, other clusters, or the target version. */
  against: string[];
  /** What it asked for in vain: `Kind`, `Kind/namespace`, `Kind/namespace/name`, or a sentence. */
  unread: string[];
}

/** A finding that the configuration accepts. */
export interface Excepted extends Pick<Finding, 'fingerprint' | 'severity' | 'cause' | 'object' | 'title' | 'file'> {
  reason: string;
  until: string | null;
}

/** What only an audit's report has. A public, stored format: see docs/audit.md. */
export interface AuditPart {
  /** Null for the whole cluster. */
  namespace: string | null;
  checks: CheckRun[];
  excepted: Excepted[];
  /** Sentences about exceptions that have expired or match nothing. */
  notes: string[];
}

/** A past audit of the server's. A public format. */
export interface AuditSummary {
  /** Also that of its card on the task board. */
  id: string;
  at: string;
  clusters: string[];
  namespace: string | null;
  status: ReportStatus;
  summary: string;
  new: number;
  open: number;
  resolved: number;
  excepted: number;
}

export interface AuditReader {
  /** Newest first. `cursor` is the id of the last audit already seen. */
  list(page: { limit: number; cursor?: string | undefined }): Promise<{ items: AuditSummary[]; next: string | null }>;
  report(id: string): Promise<Report | undefined>;
}

/** What one line of audits looks at. */
export type AuditLine = { cluster: string; namespace: string | null };

export interface Audits extends AuditReader {
  add(summary: AuditSummary, report: Report, now: number): Promise<void>;
  /** What the line's latest audit kept for the next. It outlasts the retention. */
  baseline(line: AuditLine): Promise<unknown>;
  setBaseline(line: AuditLine, kept: unknown): Promise<void>;
  /** Every slot of the schedule up to this time has had its card. Undefined before there was a schedule. */
  scheduledUntil(): Promise<number | undefined>;
  setScheduledUntil(time: number): Promise<void>;
}
