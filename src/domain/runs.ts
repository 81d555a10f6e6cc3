import type { ModelReply, ToolCall } from './model.ts';
import type { Evidence } from './report.ts';
import type { Tool } from './tools.ts';

/** What an engine starts from: the code's report, reduced. All of it is redacted. */
export interface Brief {
  /** What a person asked. Without it, the task is to find the root cause. */
  question?: string;
  /** Fits the tokens that it was asked to fit, and shows evidence under its ids. */
  text: string;
  /** All that can be cited or paged through, whether or not `text` had room for it. */
  evidence: Evidence[];
}

/** An answer that fits the schema. Nothing in it is checked yet, so it is never shown as it is. */
export interface Answer {
  claims: { text: string; evidence: string[] }[];
  /** Only when the model names a root cause. Its claims are the explanation. */
  cause?: { kind: string; namespace: string; name: string; title: string; fix: string };
}

export type ToolOutcome = 'ok' | 'absent' | 'unknown' | 'refused';

/** One thing that happened in a run, redacted. `ms` is how long it took. */
export type RunStep =
  | { type: 'model'; reply: ModelReply; promptTokens: number; ms: number }
  /** `told` is what the model was given for it, before any shortening to fit the window. */
  | { type: 'tool'; call: ToolCall; outcome: ToolOutcome; told: string; evidence: string[]; ms: number }
  /** What the loop itself said to the model, such as why its answer needs repair. */
  | { type: 'note'; text: string; kind?: 'last-step' | 'repair' | 'call-as-text' }
  | { type: 'approval'; call: ToolCall; approved: boolean; by: string; at: string };

export type RunEnding =
  | { state: 'running' }
  | { state: 'waiting'; call: ToolCall }
  | { state: 'answered'; answer: Answer }
  | { state: 'failed'; reason: string };

/** All that a run did: enough to replay it without a model or a cluster, and to go on with it. A stored format. */
export interface Trajectory {
  format: 'lookout-run';
  version: 1;
  id: string;
  at: string;
  engine: 'built-in' | 'holmes';
  model: string;
  /** Without it, the investigator. */
  agent?: string;
  /** The names of the tools that it was offered and that write. */
  writers?: string[];
  brief: Brief;
  steps: RunStep[];
  /** What the tools added, numbered on from the brief's. */
  evidence: Evidence[];
  usage: { modelCalls: number; toolCalls: number; inputTokens: number; outputTokens: number; ms: number };
  ending: RunEnding;
}

/** A person's word on the call that a run waits for. */
export interface Decision {
  approved: boolean;
  by: string;
  at: string;
}

export interface EngineTask {
  /** New, or stored and to be gone on with. The engine does not modify it. */
  trajectory: Trajectory;
  /** For a trajectory that waits. */
  decision?: Decision | undefined;
  tools: readonly Tool[];
  /** Applied to all that a model or an outside engine returns, and once more to all that is sent. */
  redact<T>(value: T): T;
  /** The deadline. */
  signal: AbortSignal;
  /** When the deadline falls, by `Date.now()`, so that an engine can ask for an answer in time. */
  endsAt?: number | undefined;
  /** Told of each step as it ends, for progress and metrics. */
  onStep?: ((step: RunStep) => void) | undefined;
  /**
   * Awaited after the `approval` step is added and before the call runs. If a stored trajectory ends in such a step,
   * the call may have taken effect, and is never made again.
   */
  checkpoint?: ((trajectory: Trajectory) => Promise<void>) | undefined;
}

export interface Engine {
  kind: Trajectory['engine'];
  model: string;
  /** How large a brief it can take. */
  briefTokens: number;
  /** Never throws, ends promptly when the signal aborts, and never yields `running`. */
  run(task: EngineTask): Promise<Trajectory>;
}
