import type { Alert } from './alerts.ts';
import type { Incident } from './incidents.ts';
import type { MemoryEntry } from './memory.ts';
import type { Finding, Gap, ReportStatus, Severity } from './report.ts';
import type { Series } from './signals.ts';

// What the server gives its own web page under /ui/api. They change together, so none of this is public.

export interface Session {
  /** Null for the shared API token. */
  name: string | null;
  can: string[];
  clusters: string[];
  hasModel: boolean;
  version: string;
}

export interface IncidentRow
  extends Pick<
    Incident,
    'id' | 'state' | 'cluster' | 'subject' | 'openedAt' | 'updatedAt' | 'resolvedAt' | 'alertCount'
  > {
  severity: Severity;
  /** Null until the first report. */
  status: ReportStatus | null;
  /** The first finding's title, or else the summary. */
  headline: string | null;
  cause: string | null;
}

export interface IncidentRows {
  items: IncidentRow[];
  next: string | null;
  /** Of all that match. */
  total: number;
}

export interface IncidentFilter {
  /** Words that must all occur, each taken literally and in any letter case. */
  q?: string | undefined;
  state?: Incident['state'] | undefined;
  severity?: Severity | undefined;
  cluster?: string | undefined;
  status?: ReportStatus | undefined;
}

export interface IncidentSearch {
  /** Newest first, without those that were merged. `cursor` is the id of the last incident already seen. */
  search(page: IncidentFilter & { limit: number; cursor?: string | undefined }): Promise<IncidentRows>;
  /** Differs once an incident or a run has changed, on any replica. */
  pulse(): Promise<string>;
}

export interface Moment {
  at: string;
  type: 'change' | 'alert-fired' | 'alert-resolved' | 'report' | 'recovered';
  text: string;
  /** The change that the report blames. */
  blamed?: boolean;
}

export interface IncidentView {
  incident: Incident;
  /** Oldest first. */
  timeline: Moment[];
  links: { text: string; url: string }[];
  /** What memory holds of the diagnosis, if anything. It may have been judged in chat, or in an earlier incident. */
  standing?: MemoryEntry['standing'] | undefined;
}

/** The metric behind an incident's alert, or why there is none. */
export type Plot =
  { alert: Alert['labels'][string]; expr: string; threshold: number | null; series: Series[] } | { reason: string };

export interface NoisyRules {
  items: NoisyRule[];
  /** Why a rule may have no findings. */
  gaps?: Gap[];
}

export interface NoisyRule {
  alertname: string;
  cluster: string;
  times: number;
  firingMs: number;
  lastAt: string;
  /** What the review of the rule found, with its fix. */
  findings: Pick<Finding, 'title' | 'explanation' | 'remedy'>[];
}
