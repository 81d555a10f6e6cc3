import type { Inbox } from './inbox.ts';
import type { Incident, IncidentReader, Incidents } from './incidents.ts';
import type { Report, Severity } from './report.ts';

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
  inbox: Inbox;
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
  inbox: Pick<Inbox, 'backlog'>;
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
