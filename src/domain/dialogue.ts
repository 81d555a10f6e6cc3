import type { JsonSchema } from './model.ts';

export interface Question {
  system: string;
  text: string;
  answerSchema: JsonSchema;
}

export type Turn =
  /** The JSON objects in the reply, as the model wrote them. With `cut`, it ran out of room. */
  | { objects: unknown[]; cut: boolean }
  /** The question was too long after all. `room` is now smaller. */
  | { overflow: true }
  /** It may quote the provider, so redact it. */
  | { refused: string; passing?: boolean };

/** A few questions to a model, within one run's budget. Each stands alone: the model remembers none. */
export interface Dialogue {
  model: string;
  /** The tokens that the next question may take. */
  room(): number;
  tokensIn(text: string): number;
  /** Never throws. */
  ask(question: Question): Promise<Turn>;
}

/** Does the work once the model is free. Undefined if the signal aborts before then. */
export type Converse = <T>(signal: AbortSignal, work: (dialogue: Dialogue) => Promise<T>) => Promise<T | undefined>;
