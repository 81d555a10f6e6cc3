import type { Budget, Model, ToolSpec } from '../../domain/model.ts';
import type { EngineTask, Trajectory } from '../../domain/runs.ts';
import { stepsOf } from './history.ts';
import type { Ruler } from './prompt.ts';
import type { TokenRate } from './rate.ts';

export const OUT_OF_TIME = 'The model did not answer before the deadline.';

/** What a run against a real model has at hand. */
export interface LiveRun {
  /** The engine's own copy of the task's trajectory, which grows. */
  run: Trajectory;
  task: EngineTask;
  model: Model;
  budget: Budget;
  /** The agent's own, from the configuration. */
  instructions?: string | undefined;
  rate: TokenRate;
  specs: ToolSpec[];
  ruler: Ruler;
  began: number;
}

export function msLeft({ task }: LiveRun): number {
  return (task.endsAt ?? Number.POSITIVE_INFINITY) - Date.now();
}

export function slowestReplyMs({ run }: LiveRun): number {
  return Math.max(0, ...stepsOf(run.steps, 'model').map(({ reply, ms }) => (reply.outcome === 'answered' ? ms : 0)));
}

/** The time that is kept for asking for the answer. */
export function answerReserveMs(live: LiveRun): number {
  const { task, began } = live;
  return task.endsAt === undefined ? 0 : Math.max((task.endsAt - began) / 4, slowestReplyMs(live) * 1.5);
}
