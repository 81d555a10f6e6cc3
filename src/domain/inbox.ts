import type { Alert } from './alerts.ts';
import type { Severity } from './report.ts';

/** A few alerts of one severity that arrived together. */
export interface Parcel {
  id: string;
  /** Undefined if what was stored cannot be read. */
  alerts: Alert[] | undefined;
  receivedAt: number;
  /** How often admitting it has failed. */
  failures: number;
}

/** Alerts that are acknowledged and redacted, and belong to no incident yet. */
export interface Inbox {
  add(alerts: readonly Alert[], severity: Severity, now: number): Promise<void>;
  /** The most severe first, and then in the order of arrival. */
  due(query: { limit: number; now: number; minSeverity: Severity }): Promise<Parcel[]>;
  remove(parcel: Parcel): Promise<void>;
  /** Counts a failure, and gives each alert a parcel of its own in the same place. */
  split(parcel: Parcel): Promise<void>;
  /** Counts a failure, and hides the parcel until `until`. */
  setAside(parcel: Parcel, reason: string, until: number): Promise<void>;
  /** Writes and leaves nothing, to show that the database takes writes. */
  probe(now: number): Promise<void>;
  /** In alerts. `oldestAt` is the arrival of the first that waits. */
  backlog(): Promise<{ waiting: number; setAside: number; oldestAt: number | undefined }>;
}
