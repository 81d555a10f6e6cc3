import type { RunEnding, RunStep, Trajectory } from '../domain/runs.ts';
import { parseAnswer } from './answer.ts';
import { withEvidenceIds } from './holmes/evidence.ts';
import { roundsOf } from './loop/history.ts';
import { failed, loop, type World } from './loop/loop.ts';

/** Gives the loop what the model, the tools, a person and the limits gave it when `recording` was made. */
function recordedWorld(recording: Trajectory, steps: readonly RunStep[]): World {
  const upcoming = (): RunStep | undefined => recording.steps[steps.length];

  function stop(): RunEnding {
    if (!upcoming() && recording.ending.state !== 'answered') return recording.ending;
    return failed(`The replay parts from the recording at step ${steps.length + 1}.`);
  }

  return {
    async ask() {
      const step = upcoming();
      return step?.type === 'model' ? step : stop();
    },
    async call({ id }) {
      const step = upcoming();
      return (step?.type === 'tool' || step?.type === 'approval') && step.call.id === id ? step : stop();
    },
    exhausted() {
      const step = upcoming();
      return step?.type === 'note' && step.kind === 'last-step' ? step.text.split(/(?<=\.) /)[0] : undefined;
    },
  };
}

/** An outside engine's loop is its own, so only its answer is read again. */
function reread({ steps, ending }: Trajectory): RunEnding {
  const text = roundsOf(steps).at(-1)?.reply.text;
  if (ending.state !== 'answered' || text === undefined) return ending;
  const parsed = parseAnswer(text);
  return 'answer' in parsed
    ? { state: 'answered', answer: withEvidenceIds(parsed.answer, steps) }
    : failed(parsed.problem);
}

/** Runs the loop again on the recorded replies and results, with no model and no cluster. */
export async function replay(trajectory: Trajectory): Promise<Trajectory> {
  const recording = structuredClone(trajectory);
  if (recording.engine !== 'built-in') return { ...recording, ending: reread(recording) };
  const steps: RunStep[] = [];
  const ending = await loop(steps, recordedWorld(recording, steps));
  return { ...recording, steps, ending };
}
