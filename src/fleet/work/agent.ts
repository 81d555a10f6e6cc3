import { setTimeout as pause } from 'node:timers/promises';
import type { StoredRun } from '../../domain/run-queue.ts';
import type { Performer, StepOutcome, Task } from '../../domain/tasks.ts';
import { iso } from '../../domain/text.ts';
import type { Store } from '../../domain/work.ts';
import { accountOf, writesOf } from '../../incidents/runs/writes.ts';
import { newId } from '../../store/ids.ts';

export const agentSteps = ['Hand the request to the agent', 'Do the work, with approval for each write'];

interface AgentOptions {
  store: Store;
  /** Wakes the runs' worker, which otherwise finds the run at its next poll. */
  onQueued?(): void;
}

const pollMs = 200;

/** The id is stored before the run exists, so that a step that is repeated finds the same run. */
function nextRun(): { run: string } {
  return { run: newId(Date.now()) };
}

function enqueue(store: Store, id: string, task: Task): Promise<void> {
  const question = [task.request, ...task.replies.map(({ text }) => text)].join('\n');
  const order = { id, question, agent: task.agent, task: task.id, askedBy: task.requestedBy };
  return store.transact(async ({ runs, tasks }) => {
    // A cancellation ends the card's runs, and reaches its worker only a moment later.
    if ((await runs.head(id)) || (await tasks.record(task.id))?.task.state === 'cancelled') return;
    await runs.add({ ...order, cluster: '', incident: null, namespace: null, priority: 0 }, Date.now());
  });
}

function outcomeOf(run: StoredRun): StepOutcome | undefined {
  const { id, state, waitingFor, dueAt, report, trajectory } = run;
  if (waitingFor) {
    const approval = { run: id, ...waitingFor, expiresAt: iso(dueAt ?? 0) };
    const text = `The agent ${run.agent} asks to call ${waitingFor.tool}. Approve or deny this one call.`;
    return { outcome: 'blocked', needs: { text, approval }, kept: { run: id } };
  }
  if (state !== 'done') return undefined;
  if (run.outcome === 'answered' && report) return { outcome: 'done', result: { summary: report.summary, report } };
  const writes = trajectory ? writesOf(trajectory) : [];
  const text = `${accountOf(writes)} The agent did not finish: ${run.reason}`;
  // A new run would know nothing of these writes, and ask for them again.
  if (writes.some(({ fate }) => fate !== 'not-made')) return { outcome: 'done', result: { summary: text } };
  return { outcome: 'blocked', needs: { text: `${text} Reply to try again.` }, kept: nextRun() };
}

/** Drives a card of kind `agent`. The work itself is a run, and the card follows it. */
export function agentPerformer({ store, onQueued }: AgentOptions): Performer {
  return async ({ task, step, kept }, signal) => {
    if (step === 0) return { outcome: 'done', kept: nextRun() };
    const { run: id } = kept as ReturnType<typeof nextRun>;
    await enqueue(store, id, task);
    onQueued?.();
    for (;;) {
      const state = (await store.runs.head(id))?.state;
      const run = state === 'waiting' || state === 'done' ? await store.runs.get(id) : undefined;
      const outcome = run && outcomeOf(run);
      if (outcome) return outcome;
      await pause(pollMs, undefined, { signal });
    }
  };
}
