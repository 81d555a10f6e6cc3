import type { Alert } from './alerts.ts';
import type { Report, Severity } from './report.ts';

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
  list(page: { limit: number; cursor?: string | undefined }): Promise<IncidentPage>;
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

/** Work that is claimed is hidden from other workers until `until`, and is then offered again. */
export interface Claim {
  limit: number;
  now: number;
  until: number;
}

export interface Job {
  incidentId: string;
  /** From 1. An attempt that a crash cut short counts. */
  attempt: number;
  /** How often the job had been enqueued when it was claimed. */
  requests: number;
}

/** Investigations to run, most severe first. An incident has at most one job, so its reports come in order. */
export interface Queue {
  /** Joins the incident's waiting job. If that is already running, it runs once more afterwards. */
  enqueue(incidentId: string, severity: Severity, now: number): Promise<void>;
  has(incidentId: string): Promise<boolean>;
  claim(claim: Claim): Promise<Job[]>;
  complete(job: Job, now: number): Promise<void>;
  retry(job: Job, at: number): Promise<void>;
  /** Gives the job back without counting the attempt. */
  release(job: Job, now: number): Promise<void>;
}

export interface Notification {
  event: 'report' | 'resolved';
  /** As it was at the time of the event. */
  incident: Omit<Incident, 'report'>;
  report: Report | null;
}

/** One notification on its way to one channel. */
export interface Message {
  /** The same in every attempt, so that a receiver can drop repeats. */
  id: string;
  attempt: number;
  createdAt: number;
  notification: Notification;
}

/** Messages not yet delivered. Those of one incident reach a channel in the order they were added. */
export interface Outbox {
  add(channels: readonly string[], notification: Notification, now: number): Promise<void>;
  claim(channel: string, claim: Claim): Promise<Message[]>;
  complete(message: Message): Promise<void>;
  retry(message: Message, at: number): Promise<void>;
  /** Keeps the message, but never offers it again. */
  setAside(message: Message, reason: string): Promise<void>;
}

export interface Transaction {
  incidents: Incidents;
  queue: Queue;
  outbox: Outbox;
}

export interface Backlog {
  jobs: number;
  messages: number;
  setAside: number;
}

export interface Store {
  /**
   * Resolves once everything that `work` wrote is durable; if it rejects, nothing was written. Callers may share a
   * commit, and `work` may be run again, so it must have no effect outside the transaction.
   */
  transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  incidents: IncidentReader;
  backlog(): Promise<Backlog>;
  /** Offers at once the work that an earlier process had claimed. Call it before any worker starts. */
  recover(now: number): Promise<void>;
  close(): Promise<void>;
}

/** The outcome of one attempt. A `reason` is logged, so it holds no address and no secret. */
export type Delivery =
  | { outcome: 'sent' }
  | { outcome: 'retry'; reason: string; afterMs?: number | undefined }
  | { outcome: 'rejected'; reason: string };

/** Renders a message and tries once to send it. The outbox owns retries. */
export type Channel = (message: Message, signal: AbortSignal) => Promise<Delivery>;
