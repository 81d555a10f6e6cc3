import type { AuditReader, Audits } from './audits.ts';
import type { Card } from './chat.ts';
import type { ChatEventReader, ChatEvents } from './chat-events.ts';
import type { History } from './history.ts';
import type { Inbox } from './inbox.ts';
import type { Incident, IncidentReader, Incidents } from './incidents.ts';
import type { LessonReader, Lessons } from './lessons.ts';
import type { Memory, MemoryIndex, MemoryReader } from './memory.ts';
import type { Outcomes } from './outcomes.ts';
import type { PostmortemReader, Postmortems } from './postmortems.ts';
import type { Proposals, ProposalWorkReader } from './proposal-work.ts';
import type { Proposal } from './proposals.ts';
import type { Report, Severity } from './report.ts';
import type { RunReader, Runs } from './run-queue.ts';
import type { SweepReader, Sweeps } from './sweeps.ts';
import type { Tasks, TaskWorkReader } from './task-queue.ts';
import type { TaskTree } from './tasks.ts';
import type { Threads } from './threads.ts';
import type { UpdateTurns } from './update-turns.ts';
import type { VectorLedger, VectorShelf } from './vectors.ts';
import type { IncidentSearch } from './views.ts';

/** Work that is claimed is hidden from other workers until `until`, and is then offered again. */
export interface Claim {
  limit: number;
  now: number;
  until: number;
}

export interface JobClaim extends Claim {
  /** The jobs of these clusters' incidents are passed over, and keep their place. */
  exceptClusters?: readonly string[];
}

export interface Job {
  incidentId: string;
  /** From 1. An attempt that a crash cut short counts. */
  attempt: number;
  /** How often the job had been enqueued when it was claimed. */
  requests: number;
  /** Names the claim. Once another worker has taken the job over, nothing done under this one has any effect. */
  lease: string;
}

/** The job was taken over or dropped. Thrown within a transaction, so that the report and its messages roll back. */
export class LeaseLost extends Error {
  constructor() {
    super('The job was taken over by another worker, or dropped.');
  }
}

/** The database as a whole failed, so the work that met the failure is not to blame for it. */
export class DatabaseUnavailable extends Error {}

/** Investigations to run, most severe first. An incident has at most one job, so its reports come in order. */
export interface Queue {
  /**
   * Joins the incident's waiting job, which keeps the higher severity. If that is already
   * running, it runs once more afterwards.
   */
  enqueue(incidentId: string, severity: Severity, now: number): Promise<void>;
  /** Whether a job waits or runs. */
  has(incidentId: string): Promise<boolean>;
  /** Removes the incident's job, as after a merge. Another worker that is running it loses its lease. */
  drop(incidentId: string): Promise<void>;
  claim(claim: JobClaim): Promise<Job[]>;
  /** False if the lease is lost. */
  renew(job: Job, until: number): Promise<boolean>;
  /** Throws `LeaseLost`. */
  complete(job: Job, now: number): Promise<void>;
  /** Like `complete`, but the job is kept and counted until its incident is enqueued again or deleted. */
  setAside(job: Job, reason: string, now: number): Promise<void>;
  retry(job: Job, at: number): Promise<void>;
  /** Gives the job back without counting the attempt. */
  release(job: Job, now: number): Promise<void>;
}

export interface Notification {
  /**
   * A webhook gets the first three alone. `explained`: how the incident ended is now known. `reply` answers a person in
   * the incident's thread, with `card` or else with `report`.
   */
  event: 'report' | 'resolved' | 'proposal' | 'merged' | 'explained' | 'reply' | 'task';
  /** As it was at the time of the event. For a proposal that has none, a stand-in with the proposal's id: see `isStandIn`. */
  incident: Omit<Incident, 'report'>;
  report: Report | null;
  /** The incident's, by which it was routed. */
  severity?: Severity | undefined;
  /** Of a reply. The channel adds its prefix. */
  card?: Card | undefined;
  /** Of a reply: the first message of the thread in which the person wrote. Default: the incident's. */
  thread?: string | undefined;
  /** With the event `proposal`: as it was then. */
  proposal?: Proposal | undefined;
  /** With the event `task`: the request's card as it was then. `incident` stands in for it, and `thread` is where it was asked. */
  task?: TaskTree | undefined;
  /** Of a reply outside any incident's thread. */
  outside?: true;
}

/** Whether `incident` is no stored incident, and only stands for a task, or a proposal that has none. */
export function isStandIn({ incident, proposal, task, outside }: Notification): boolean {
  return outside === true || incident.id === proposal?.id || incident.id === task?.id;
}

/** One notification on its way to one channel. */
export interface Message {
  /** The same in every attempt, so that a receiver can drop repeats. */
  id: string;
  channel: string;
  attempt: number;
  createdAt: number;
  notification: Notification;
}

/** Messages not yet delivered. Those of one incident reach a channel in the order they were added. */
export interface Outbox {
  add(channels: readonly string[], notification: Notification, now: number): Promise<void>;
  /** Like `add`, but it takes the place of the incident's last message if that has not been tried yet. */
  roll(channel: string, notification: Notification, now: number, dueAt: number): Promise<void>;
  /** Offers nothing while the channel is paused, and one message now and then while it keeps failing. */
  claim(channel: string, claim: Claim): Promise<Message[]>;
  /** False if the lease is lost. */
  renew(message: Message, until: number): Promise<boolean>;
  complete(message: Message): Promise<void>;
  /** `pauseUntil` holds back the whole channel. */
  retry(message: Message, at: number, pauseUntil?: number): Promise<void>;
  /** Keeps the message, but never offers it again. */
  setAside(message: Message, reason: string): Promise<void>;
  /** Sets aside a batch of the messages for other channels that were due `before`, and returns how many. */
  abandon(batch: { except: readonly string[]; before: number; limit: number }): Promise<number>;
}

export interface Transaction {
  inbox: Inbox;
  incidents: Incidents;
  queue: Queue;
  outbox: Outbox;
  threads: Threads;
  chatEvents: ChatEvents;
  lessons: Lessons;
  runs: Runs;
  tasks: Tasks;
  proposals: Proposals;
  sweeps: Sweeps;
  audits: Audits;
  memory: Memory;
  outcomes: Outcomes;
  postmortems: Postmortems;
  updateTurns: UpdateTurns;
}

export interface Backlog {
  jobs: number;
  messages: number;
  /** Messages that were given up on. */
  setAside: number;
  jobsSetAside: number;
  /** The age of the oldest of `jobs`, or 0. */
  oldestJobMs: number;
  oldestMessageMs: number;
}

export interface Store {
  /**
   * Resolves once everything that `work` wrote is durable. If it rejects, nothing was written, or all of it if the
   * connection broke during the commit. Transactions behave as if they ran one at a time, across replicas too. Callers
   * may share a commit, and `work` may be run again, so it must have no effect outside the transaction.
   */
  transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  incidents: IncidentReader;
  history: History;
  views: IncidentSearch;
  chatEvents: ChatEventReader;
  lessons: LessonReader;
  runs: RunReader;
  tasks: TaskWorkReader;
  proposals: ProposalWorkReader;
  sweeps: SweepReader;
  audits: AuditReader;
  postmortems: PostmortemReader;
  memory: MemoryReader & MemoryIndex;
  vectors: { shelf: VectorShelf; ledger: VectorLedger };
  inbox: Pick<Inbox, 'backlog'>;
  backlog(now?: number): Promise<Backlog>;
  /**
   * Deletes a batch of the incidents resolved, the runs and tasks ended and the messages set aside `before`, and of the memory
   * that has expired by `now`, and returns how many.
   */
  prune(before: number, limit: number, now?: number): Promise<number>;
  /** Offers at once the work that an earlier process had claimed, unless replicas share the database. Call it first. */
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
