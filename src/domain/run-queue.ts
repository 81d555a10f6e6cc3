import type { Report } from './report.ts';
import type { Decision, Trajectory } from './runs.ts';
import type { Claim } from './work.ts';

export const runStates = ['queued', 'running', 'waiting', 'done'] as const;
export type RunState = (typeof runStates)[number];

/** `skipped`: there was no room or no model for it. `superseded`: its incident moved on, or ended. */
export const runOutcomes = ['answered', 'failed', 'skipped', 'superseded'] as const;
export type RunOutcome = (typeof runOutcomes)[number];

/** Work for the model: a person's question or, without one, an incident's root cause. */
export interface RunOrder {
  cluster: string;
  incident: string | null;
  /** Redacted. */
  question: string | null;
  namespace: string | null;
  askedBy: string | null;
  /** For a card's run: the agent whose work it is, and the card. Any other run is the investigator's. */
  agent?: string;
  task?: string;
  /** Lowest first. */
  priority: number;
}

/** A run without its large parts. Times are milliseconds since the epoch. */
export interface RunHead extends RunOrder {
  readonly id: string;
  readonly createdAt: number;
  readonly updatedAt: number;
  state: RunState;
  /** Claims since it was last queued on purpose. One that a crash cut short counts. */
  attempts: number;
  /** Names the claim of a running run. */
  lease: string | null;
  /** When a running run's lease ends, a waiting run's approval expires, or a queued run is no longer worth starting. */
  dueAt: number | null;
  /** On a running run, it tells the worker to stop. */
  outcome: RunOutcome | null;
  reason: string | null;
  waitingFor: { call: string; tool: string; arguments: string } | null;
  /** Made, and not yet in the trajectory. */
  decision: Decision | null;
}

export interface RunContents {
  /** The code's report that an incident's trajectory began from, and whose evidence ids it cites. */
  basis: Report | null;
  report: Report | null;
  trajectory: Trajectory | null;
}

export type StoredRun = RunHead & RunContents;

export interface RunFilter {
  limit: number;
  cursor?: string | undefined;
  state?: RunState | undefined;
  incident?: string | undefined;
}

export interface RunReader {
  head(id: string): Promise<RunHead | undefined>;
  get(id: string): Promise<StoredRun | undefined>;
  /** Newest first. */
  list(filter: RunFilter): Promise<{ items: RunHead[]; next: string | null }>;
  /** All that are not done, or those of one incident, in the order in which they would start. */
  unfinished(incident?: string): Promise<RunHead[]>;
}

export interface Runs extends RunReader {
  add(order: RunOrder & { id?: string }, now: number, dueAt?: number): Promise<RunHead>;
  /** Contents that are left out stay as they are. */
  save(head: RunHead, now: number, contents?: Partial<RunContents>): Promise<void>;
  /** Over all replicas, at most `slots` run at once, and one for each incident. A lapsed lease is offered again. */
  claim(claim: Claim, slots: number, perCluster?: number): Promise<RunHead[]>;
  /** The run as it is now. Throws `LeaseLost`. */
  held(claimed: RunHead): Promise<RunHead>;
  /** False if the lease is lost, or the run is told to stop. */
  renew(claimed: RunHead, until: number): Promise<boolean>;
}
