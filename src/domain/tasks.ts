import type { Report } from './report.ts';

export const taskStates = [
  'queued',
  'running',
  /** For its children. */
  'waiting',
  /** For a person. No worker holds it. */
  'blocked',
  'done',
  'cancelled',
] as const;
export type TaskState = (typeof taskStates)[number];

/** `change` is the only kind that may lead to a pull request, and `agent` the only one that may call a tool that writes. */
export const taskKinds = ['question', 'audit', 'change', 'agent'] as const;
export type TaskKind = (typeof taskKinds)[number];

export interface TaskStep {
  title: string;
  done: boolean;
}

export interface TaskResult {
  summary: string;
  /** A parent's holds its children's findings, and a gap for each cluster that gave none. */
  report?: Report;
  proposals?: string[];
}

/** What a blocked card asks of a person. With `approval` it is a decision on that very call; otherwise any reply resumes it. */
export interface TaskNeed {
  text: string;
  approval?: { run: string; call: string; tool: string; arguments: string; expiresAt: string };
}

/** A card on the board. Redacted. A public, stored format: see docs/tasks.md. */
export interface Task {
  id: string;
  parent: string | null;
  kind: TaskKind;
  request: string;
  /** The name of an agent profile. */
  agent: string;
  /** A child has one. */
  clusters: string[];
  namespace: string | null;
  requestedBy: string | null;
  state: TaskState;
  steps: TaskStep[];
  /** Tries that failed since it was last queued by a person. */
  attempts: number;
  /** Why the last try failed, and when the next is due. */
  retry: { reason: string; at: string } | null;
  needs: TaskNeed | null;
  /** What people said to unblock it, oldest first. */
  replies: { at: string; by: string | null; text: string }[];
  result: TaskResult | null;
  createdAt: string;
  updatedAt: string;
}

/** A card without its report. */
export type TaskHead = Omit<Task, 'result'> & { result: Omit<TaskResult, 'report'> | null };

export type TaskTree = Task & { children: TaskHead[] };

export interface TaskRequest {
  request: string;
  /** Default: what the request's words say, and never `change` unless they ask for a pull request. */
  kind?: TaskKind | undefined;
  agent?: string | undefined;
  /** Default: those that the request names, or all. */
  clusters?: string[] | undefined;
  /** What "all" is, where the request was made below a report of only these. */
  among?: string[] | undefined;
  namespace?: string | undefined;
  /** The same key gives the same card, so a request can be sent again. */
  key?: string | undefined;
  /** The channel, and the thread in it, that follows the card. */
  chat?: { channel: string; thread?: string | undefined } | undefined;
}

export interface TaskPlan extends Pick<Task, 'kind' | 'agent' | 'clusters' | 'namespace'> {
  steps: string[];
  /** With these, each cluster gets a child card that has them. */
  childSteps?: string[];
}

/** `refused` names what is wrong with the request, such as a cluster that is not configured. */
export type Planner = (request: TaskRequest) => TaskPlan | { refused: string };

export type StepOutcome =
  /** `kept` is stored with the step, and given to the later ones. The last step must bring a result. */
  | { outcome: 'done'; kept?: unknown; result?: TaskResult }
  | { outcome: 'retry'; reason: string }
  | { outcome: 'blocked'; needs: TaskNeed; kept?: unknown };

export interface StepWork {
  task: Task;
  /** The index of the first step that is not done. */
  step: number;
  kept: unknown;
  /** Whole, and each done or cancelled. */
  children: Task[];
  /** What each of them kept, in their order. */
  childrenKept?: unknown[];
  /** Wraps the wait for a cluster's first answer, so that one which hangs keeps no other from its turn. */
  reaching?<T>(answer: Promise<T>): Promise<T>;
}

/** Does one step. A crash repeats it, so it must do no harm twice. The signal aborts when the card is no longer held. */
export type Performer = (work: StepWork, signal: AbortSignal) => Promise<StepOutcome>;

export interface TaskFilter {
  limit: number;
  cursor?: string | undefined;
  state?: TaskState | undefined;
}

export interface TaskReader {
  get(id: string): Promise<TaskTree | undefined>;
  /** Cards without a parent, newest first. */
  list(filter: TaskFilter): Promise<{ items: TaskHead[]; next: string | null }>;
}
