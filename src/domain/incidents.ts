import type { Alert } from './alerts.ts';
import type { Report, Severity } from './report.ts';

/** Which alerts count, and for how long. Durations are in milliseconds. */
export interface AlertPolicy {
  /** An alert that has all labels of one entry is dropped. */
  ignore: readonly Record<string, string>[];
  minSeverity: Severity;
  /** Before investigating an alert that is not critical. */
  wait: number;
  reopenWithin: number;
  /** With no word from its sender. */
  expireAfter: number;
}

export type IncidentState = 'open' | 'resolved';

/** The alerts about one subject, from the first that fires to the last that resolves. A public format. */
export interface Incident {
  id: string;
  state: IncidentState;
  cluster: string;
  subject: string;
  openedAt: string;
  updatedAt: string;
  resolvedAt: string | null;
  alerts: Alert[];
  /** How many investigations have ended in a report. */
  investigations: number;
  /** The latest one. */
  report: Report | null;
}

export interface IncidentPage {
  /** Newest first. */
  items: Incident[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

/** What the alerts of one incident have in common. */
export interface IncidentIdentity {
  /** Equal for alerts that belong together. At most one open incident has it. */
  key: string;
  cluster: string;
  subject: string;
}

export interface StoredAlert {
  alert: Alert;
  /** When it arrived in this form. Here and in the ports below, times are milliseconds since the epoch. */
  receivedAt: number;
}

export interface IncidentReader {
  get(id: string): Promise<Incident | undefined>;
  /** `cursor` is the id of the last incident already seen. */
  list(page: { limit: number; cursor?: string | undefined; state?: IncidentState | undefined }): Promise<IncidentPage>;
}

export interface Incidents extends IncidentReader {
  /** The open incident with this key, or else the newest. */
  latest(key: string): Promise<{ id: string; state: IncidentState } | undefined>;
  /** Returns the new incident's id. */
  open(identity: IncidentIdentity, now: number): Promise<string>;
  resolve(id: string, now: number): Promise<void>;
  alert(id: string, fingerprint: string): Promise<StoredAlert | undefined>;
  putAlerts(id: string, alerts: readonly Alert[], now: number): Promise<void>;
  isFiring(id: string): Promise<boolean>;
  addReport(id: string, report: Report, now: number): Promise<void>;
}
