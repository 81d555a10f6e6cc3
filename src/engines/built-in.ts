import { messageOf } from '../domain/errors.ts';
import type { Budget, Model } from '../domain/model.ts';
import type { Engine, EngineTask, RunEnding, Trajectory } from '../domain/runs.ts';
import { clip, sentence } from '../domain/text.ts';
import { type Limits, newLimits } from './limits.ts';
import { makeCall } from './loop/calls.ts';
import type { LiveRun } from './loop/live-run.ts';
import { failed, loop, type World } from './loop/loop.ts';
import { newRuler } from './loop/prompt.ts';
import { ask, exhausted } from './loop/requests.ts';
import { pageSpec } from './loop/results.ts';

/** The system prompt and the tools. */
const FIXED_TOKENS = 2500;
/** Every request repeats the brief, so it stays small in any window. The model can page what it shortens. */
const BRIEF_TOKENS = { least: 600, most: 1000 };
const NO_SLOT = 'The deadline passed before the model was free. See model.budget.concurrency.';

async function drive(
  shared: Pick<LiveRun, 'model' | 'budget' | 'rate' | 'instructions'>,
  run: Trajectory,
  task: EngineTask,
): Promise<RunEnding> {
  try {
    const given = task.tools.map(({ spec }) => spec).filter(({ name }) => name !== pageSpec.name);
    const live = {
      ...shared,
      run,
      task,
      specs: [...task.redact(given), pageSpec],
      ruler: newRuler(),
      began: Date.now(),
    };
    const world: World = {
      ask: () => ask(live),
      call: (call) => makeCall(live, call),
      exhausted: () => exhausted(live),
    };
    return await loop(run.steps, world, task.onStep);
  } catch (error) {
    return failed(`The run broke off: ${sentence(clip(task.redact(messageOf(error))))}`);
  }
}

/** Lookout's own tool loop. Its runs share the limits on concurrency and on tokens a minute. */
export function builtInEngine(options: {
  model: Model;
  name: string;
  budget: Budget;
  limits?: Limits;
  instructions?: string;
}): Engine {
  const { model, name, budget, instructions } = options;
  const { turns, rate } = options.limits ?? newLimits(budget);
  const shared = { model, budget, rate, instructions };
  const room = Math.floor((budget.contextTokens - budget.outputTokens - FIXED_TOKENS) / 2);
  return {
    kind: 'built-in',
    model: name,
    briefTokens: Math.max(BRIEF_TOKENS.least, Math.min(BRIEF_TOKENS.most, room)),
    async run(task) {
      const run = structuredClone(task.trajectory);
      const { state } = run.ending;
      if (state !== 'running' && !(state === 'waiting' && task.decision)) return run;
      const began = Date.now();
      run.ending = { state: 'running' };
      run.ending = (await turns.hold(task.signal, () => drive(shared, run, task))) ?? failed(NO_SLOT);
      run.usage.ms += Date.now() - began;
      return run;
    },
  };
}
