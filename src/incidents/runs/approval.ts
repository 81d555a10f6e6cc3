import type { RunHead } from '../../domain/run-queue.ts';
import type { Decision, Trajectory } from '../../domain/runs.ts';
import type { Activity } from '../activity.ts';

export const approvalLastsMs = 86_400_000;

/** Models reuse ids. One that was decided before gets a suffix, so that a repeated approval cannot fit a later call. */
export function awaitedCall({ ending, steps }: Trajectory): RunHead['waitingFor'] {
  if (ending.state !== 'waiting') return null;
  const { id, name, arguments: given } = ending.call;
  const earlier = steps.filter((step) => step.type === 'approval');
  const reused = earlier.some(({ call }, at) => id === call.id || id === `${call.id}#${at + 1}`);
  return { call: reused ? `${id}#${earlier.length + 1}` : id, tool: name, arguments: given };
}

/** The waiting run, queued to go on before any that is less urgent than a question. */
export function decided(run: RunHead, decision: Decision): RunHead {
  return { ...run, state: 'queued', decision, waitingFor: null, dueAt: null, attempts: 0, priority: 0 };
}

export function decisionMade({ id, waitingFor }: RunHead, { approved, by }: Decision): Activity {
  return { type: 'run-decided', run: id, ...waitingFor, approved, by };
}

/** A call that nobody decided on is refused, and the model answers from what it has. */
export function expiry(now: number): Decision {
  return { approved: false, by: '(expired)', at: new Date(now).toISOString() };
}
