import type { Report } from './report.ts';
import type { Task, TaskHead, TaskReader, TaskRequest, TaskState } from './tasks.ts';

/** A card as the board keeps it, without what is large. */
export interface TaskRecord {
  task: TaskHead;
  /** When a worker must next look at it. For a running card, the end of the lease. Null while only others can move it. */
  dueAt: number | null;
  /** Names the claim on a running card. */
  lease: string | null;
  /** Who follows it. A child has none. */
  chat: NonNullable<TaskRequest['chat']> | null;
}

/** What is needed to choose among the cards that have a `dueAt`. */
export interface Ticket {
  id: string;
  /** Its parent, or else itself. */
  request: string;
  /** The one cluster that it works on. Empty for an agent's card, which has none, and null for one of several. */
  cluster: string | null;
  state: TaskState;
  attempts: number;
  dueAt: number;
}

/** What is left out stays as it is. */
export interface TaskContents {
  report?: Report | null | undefined;
  kept?: unknown;
}

export interface TaskWorkReader extends TaskReader {
  record(id: string): Promise<TaskRecord | undefined>;
  whole(id: string): Promise<{ task: Task; kept: unknown } | undefined>;
  /** In the order of their creation, as are `wholeChildren`. */
  children(parent: string): Promise<TaskRecord[]>;
  wholeChildren(parent: string): Promise<{ task: Task; kept: unknown }[]>;
  /** Whether a child still waits for its first try. */
  anyUntried(parent: string): Promise<boolean>;
  /** Oldest first. Of a large request's queued children, only those that are due first. */
  tickets(): Promise<Ticket[]>;
  /** The cards that are neither done nor cancelled. `requests` leaves children out. */
  open(): Promise<{ state: TaskState; cards: number; requests: number }[]>;
}

/** Only stores. What may follow what is in src/fleet/board/rules.ts. */
export interface Tasks extends TaskWorkReader {
  newId(now: number): string;
  /** `key` finds the first of them again. */
  add(records: readonly TaskRecord[], key?: string): Promise<void>;
  withKey(key: string): Promise<TaskRecord | undefined>;
  save(record: TaskRecord, contents?: TaskContents): Promise<void>;
  /** False if the lease is lost. */
  renew(claimed: TaskRecord, until: number): Promise<boolean>;
}
