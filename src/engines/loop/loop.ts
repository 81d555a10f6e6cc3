import type { ToolCall } from '../../domain/model.ts';
import type { RunEnding, RunStep } from '../../domain/runs.ts';
import { clip, sentence } from '../../domain/text.ts';
import { faultIn } from '../answer.ts';
import { isClosed, pendingCall, roundsOf, type StepOf, setbacks, stepsOf } from './history.ts';
import { judge } from './replies.ts';

const RETRIES = 3;

/** All that the loop cannot tell from its steps: live, or from a recording. An ending stops the run. */
export interface World {
  ask(): Promise<StepOf<'model'> | RunEnding>;
  call(call: ToolCall): Promise<StepOf<'tool' | 'approval'> | RunEnding>;
  /** Why the next request must be the last, if it must. */
  exhausted(): string | undefined;
}

export function failed(reason: string): RunEnding {
  return { state: 'failed', reason };
}

function afterReply(steps: readonly RunStep[]): RunStep | RunEnding | undefined {
  const round = roundsOf(steps).at(-1);
  if (!round || round.results.length > 0 || round.notes.length > 0) return undefined;
  if (round.reply.finish === 'content-filter') return failed("The provider's content filter withheld the answer.");
  const verdict = judge(round.reply);
  if ('answer' in verdict) return { state: 'answered', answer: verdict.answer };
  if (verdict.callAsText && !round.last) {
    const text = 'A tool call written as text is not run. Make a real tool call, or answer.';
    return { type: 'note', kind: 'call-as-text', text };
  }
  const problem = sentence(clip(verdict.problem, 400));
  if (stepsOf(steps, 'note').some(({ kind }) => kind === 'repair')) {
    return failed(`The model gave no valid answer, even when asked again. ${faultIn(problem)}`);
  }
  return {
    type: 'note',
    kind: 'repair',
    text: `Your reply is not a valid answer. ${problem} Reply with the JSON alone.`,
  };
}

function afterSetback(steps: readonly RunStep[]): RunEnding | undefined {
  const attempts = setbacks(steps);
  const reply = attempts.at(-1)?.reply;
  if (!reply || reply.outcome === 'answered') return undefined;
  if (reply.outcome === 'failed') return failed(reply.reason);
  if (attempts.length <= RETRIES) return undefined;
  const hint = reply.outcome === 'overflow' ? " Set model.contextTokens to the server's real window." : '';
  return failed(`${sentence(reply.reason)} Gave up after ${attempts.length} attempts.${hint}`);
}

async function next(steps: readonly RunStep[], world: World): Promise<RunStep | RunEnding> {
  const call = pendingCall(steps);
  if (call) return world.call(call);
  const consequence = afterSetback(steps) ?? afterReply(steps);
  if (consequence) return consequence;
  const why = isClosed(steps) ? undefined : world.exhausted();
  if (why === undefined) return world.ask();
  return { type: 'note', kind: 'last-step', text: `${why} Answer now from the evidence above, with the JSON alone.` };
}

/** Adds to `steps` until the run ends. What comes next follows from them alone, so a stored run can go on. */
export async function loop(steps: RunStep[], world: World, onStep?: (step: RunStep) => void): Promise<RunEnding> {
  for (;;) {
    const step = await next(steps, world);
    if ('state' in step) return step;
    steps.push(step);
    onStep?.(step);
  }
}
