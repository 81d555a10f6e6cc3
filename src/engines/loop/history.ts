import type { ModelAnswer, ToolCall } from '../../domain/model.ts';
import type { RunStep } from '../../domain/runs.ts';

export type StepOf<Type extends RunStep['type']> = Extract<RunStep, { type: Type }>;

/** A reply, and what followed it before the next. */
export interface Round {
  reply: ModelAnswer;
  /** Its request had no tools. */
  last: boolean;
  results: StepOf<'tool'>[];
  notes: StepOf<'note'>[];
}

export function stepsOf<Type extends RunStep['type']>(steps: readonly RunStep[], type: Type): StepOf<Type>[] {
  return steps.filter((step): step is StepOf<Type> => step.type === type);
}

function closes(step: RunStep): boolean {
  return step.type === 'note' && (step.kind === 'last-step' || step.kind === 'repair');
}

/** Whether the tools have been taken away. They never come back. */
export function isClosed(steps: readonly RunStep[]): boolean {
  return steps.some(closes);
}

export function roundsOf(steps: readonly RunStep[]): Round[] {
  const rounds: Round[] = [];
  let last = false;
  for (const step of steps) {
    last ||= closes(step);
    if (step.type === 'tool') rounds.at(-1)?.results.push(step);
    if (step.type === 'note') rounds.at(-1)?.notes.push(step);
    if (step.type === 'model' && step.reply.outcome === 'answered') {
      rounds.push({ reply: step.reply, last, results: [], notes: [] });
    }
  }
  return rounds;
}

/** The next call that has no result yet. */
export function pendingCall(steps: readonly RunStep[]): ToolCall | undefined {
  const round = roundsOf(steps).at(-1);
  return round && !round.last ? round.reply.calls[round.results.length] : undefined;
}

/** The requests since the last reply that brought none. */
export function setbacks(steps: readonly RunStep[]): StepOf<'model'>[] {
  const requests = stepsOf(steps, 'model');
  return requests.slice(requests.findLastIndex(({ reply }) => reply.outcome === 'answered') + 1);
}
