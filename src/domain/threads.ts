import type { ModelPart, Severity } from './report.ts';

/** Which incidents a channel hears of. Each condition that is given must hold. */
export interface Match {
  /** One of the incident's alerts has all of them. */
  labels?: Record<string, string> | undefined;
  minSeverity?: Severity | undefined;
  clusters?: readonly string[] | undefined;
}

export interface Route {
  match?: Match | undefined;
  /** People read it, so it also hears of merges. A program gets `report`, `resolved` and `proposal` alone. */
  chat: boolean;
}

/** What a channel last said of an incident, against which the next message is news or not. */
export interface Gist {
  state: 'open' | 'resolved' | 'merged';
  /** The fingerprint of the last root cause that was named. */
  cause: string | null;
  /** The gravest so far. */
  severity: Severity;
  /** The subject of the approval that was last asked for. */
  approval: string | null;
  /** Whether a model's verified claims were shown. */
  advised: boolean;
}

export interface Thread {
  /** The service's id of the first message. Null if that is gone, or the service has no threads. */
  root: string | null;
  /** The service's id of the message that told of the latest end. */
  ending: string | null;
  /** The outbox message that was last dealt with, which a restart may offer again. */
  last: string;
  gist: Gist;
}

/** A message of Lookout's in a room. */
export interface ThreadMessage {
  incidentId: string;
  /** Of the incident's report that it shows, or null if it shows none. */
  revision: number | null;
}

/** What a message outside any incident's thread belongs to. */
export type Subject = { task: string } | { proposal: string };

/** What a channel has said of a request on the board. */
export interface TaskThread {
  root: string | null;
  /** The message that is edited. */
  progress: string | null;
  /** What was posted because it needs a person, or is the result. `approvable`: it showed a whole call. */
  told: { key: string; at: number; approvable: boolean }[];
}

/** What each channel knows of each incident. All of it is deleted with the incident, task or proposal. */
export interface Threads {
  /** The channels that were sent the incident's first message. */
  audience(incidentId: string): Promise<string[]>;
  join(incidentId: string, channels: readonly string[]): Promise<void>;
  get(incidentId: string, channel: string): Promise<Thread | undefined>;
  save(incidentId: string, channel: string, thread: Thread): Promise<void>;
  /** The channels in which it has a first message. */
  rooms(incidentId: string): Promise<string[]>;
  /** By the service's id. A thread's first message is among them. */
  message(channel: string, id: string): Promise<ThreadMessage | undefined>;
  putMessage(channel: string, id: string, message: ThreadMessage): Promise<void>;
  subject(channel: string, id: string): Promise<Subject | undefined>;
  /** Does nothing if the subject is no longer stored, and neither does `saveOfTask`. */
  putSubject(channel: string, id: string, subject: Subject): Promise<void>;
  ofTask(task: string, channel: string): Promise<TaskThread | undefined>;
  saveOfTask(task: string, channel: string, thread: TaskThread): Promise<void>;
}

/** `RUN:CALL`, which names the one call that a run waits for. A run's id holds no colon. */
export function approvalSubject(model: Pick<ModelPart, 'run' | 'waitingFor'> | undefined): string | undefined {
  return model?.waitingFor && `${model.run}:${model.waitingFor.call}`;
}
