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

/** The alerts about one workload or root cause, from the first that fires to the last that resolves. A public format. */
export interface Incident {
  id: string;
  state: IncidentState;
  cluster: string;
  subject: string;
  openedAt: string;
  updatedAt: string;
  resolvedAt: string | null;
  /** The incident that took this one's alerts. The state, alerts, counts and report are then that one's. */
  mergedInto: string | null;
  /** In a message, a sample of them. */
  alerts: Alert[];
  alertCount: number;
  /** How many times it has fired. */
  episodes: number;
  /** How many investigations have ended, with or without a new revision of the report. */
  investigations: number;
  /** The change after which it ended, in a sentence. It is known a moment after the end. */
  recovery?: string;
  /** The latest revision. */
  report: Report | null;
}

export interface IncidentPage {
  /** Newest first, without those that were merged. */
  items: Incident[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

/** What the alerts of one incident have in common. */
export interface IncidentIdentity {
  /** Equal for alerts that belong together. */
  key: string;
  cluster: string;
  subject: string;
}

/** An incident without its alerts and report. Here and below, times are milliseconds since the epoch. */
export interface IncidentHead {
  readonly id: string;
  readonly cluster: string;
  readonly subject: string;
  readonly openedAt: number;
  readonly mergedInto: string | null;
  /** Null while it is open. */
  resolvedAt: number | null;
  /** When it last opened or reopened. */
  firingSince: number;
  /** The highest among its alerts. */
  severity: Severity;
  episodes: number;
  investigations: number;
  /** Of the latest report, or 0. */
  revision: number;
  /** The state that the last message gave. */
  told: IncidentState | null;
  /** When to investigate it if it is open, or to tell of its end if it is not. */
  dueAt: number | null;
  /** The fingerprint of its root cause, if other incidents may merge on it. */
  cause: string | null;
  /** Equal for reports that say the same. */
  digest: string | null;
  /** How many investigations in a row were degraded. */
  retries: number;
}

export function newHead(
  id: string,
  { cluster, subject }: IncidentIdentity,
  now: number,
  severity: Severity,
): IncidentHead {
  const counts = { episodes: 1, investigations: 0, revision: 0, retries: 0 };
  const unset = { mergedInto: null, resolvedAt: null, told: null, dueAt: null, cause: null, digest: null };
  return { id, cluster, subject, severity, openedAt: now, firingSince: now, ...counts, ...unset };
}

/** When one firing began and ended. */
export type Episode = [start: number, end: number];

export interface StoredAlert {
  alert: Alert;
  /** Equal for alerts of one rule about one workload. */
  kind: string;
  /** When it arrived in this form. */
  receivedAt: number;
  /** When its sender last gave word of it. */
  heardAt: number;
  /** The latest that have ended, oldest first. */
  episodes: Episode[];
}

export interface AlertAddress {
  incidentId: string;
  fingerprint: string;
}

export interface FiringAlert extends AlertAddress {
  generatorURL: string | undefined;
  heardAt: number;
  /** The `run` of the Alertmanager that last listed it. */
  listedBy: string | null;
}

/** What an Alertmanager holds: every alert that has not ended, silenced and inhibited ones too. */
export interface ActiveAlerts {
  /** Differs after a restart. */
  run: string;
  startedAt: number;
  alerts: Pick<Alert, 'fingerprint' | 'generatorURL'>[];
}

export interface IncidentReader {
  /** With a `limit`, the alerts are a sample: firing ones first, and one of each kind before a second of any. */
  get(id: string, limit?: number): Promise<Incident | undefined>;
  head(id: string): Promise<IncidentHead | undefined>;
  /** `cursor` is the id of the last incident already seen. */
  list(page: { limit: number; cursor?: string | undefined; state?: IncidentState | undefined }): Promise<IncidentPage>;
  /** The ids of those whose `dueAt` has come. */
  due(now: number, limit: number): Promise<string[]>;
  /** Firing alerts of which there has been no word since `before`. */
  unheard(before: number, limit: number): Promise<AlertAddress[]>;
  /** A page of the cluster's firing alerts. */
  firing(cluster: string, page: { limit: number; after: AlertAddress | undefined }): Promise<FiringAlert[]>;
}

export interface Incidents extends IncidentReader {
  /** The newest incident with this key, or the one that it was merged into. */
  latest(key: string): Promise<IncidentHead | undefined>;
  /** The oldest open incident with this root cause. */
  withCause(cause: string, except: string): Promise<IncidentHead | undefined>;
  /** Returns the new incident's id. Its head is `newHead`. */
  open(identity: IncidentIdentity, now: number, severity?: Severity): Promise<string>;
  save(head: IncidentHead, now: number): Promise<void>;
  /** Moves the alerts over, and points the merged incident's id and key at the survivor. */
  merge(id: string, survivorId: string, now: number): Promise<void>;
  /** Those merged into this one whose own last message said that they were open. */
  mergedAndUntold(id: string): Promise<IncidentHead[]>;
  alert(id: string, fingerprint: string): Promise<StoredAlert | undefined>;
  putAlert(id: string, stored: StoredAlert): Promise<void>;
  markListed(alert: AlertAddress, run: string, now: number): Promise<void>;
  /** Whether any of its alerts is, or any of that kind. */
  isFiring(id: string, kind?: string): Promise<boolean>;
  /** Whether one of its alerts has all these labels. */
  hasAlertWith(id: string, labels: Readonly<Record<string, string>>): Promise<boolean>;
  report(head: IncidentHead): Promise<Report | undefined>;
  /** Stores it under its revision, in place of one that has the same. */
  putReport(id: string, report: Report, now: number): Promise<void>;
}
