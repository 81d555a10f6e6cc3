import { createHash } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { Report } from '../../domain/report.ts';
import type { RunHead, StoredRun } from '../../domain/run-queue.ts';
import type { StepOutcome } from '../../domain/tasks.ts';
import { iso } from '../../domain/text.ts';
import { LeaseLost, type Store } from '../../domain/work.ts';
import { ask } from '../../incidents/question.ts';
import type { Job } from './job.ts';
import { outageOf } from './reach.ts';

export interface AnswerOptions {
  store: Store;
  /** Whether the runs' queue has a model behind it. */
  hasModel: boolean;
  /** Wakes the runs' worker, which otherwise finds the run at its next poll. */
  onQueued?: (() => void) | undefined;
}

const pollMs = 200;
/** After a person's own question, for which somebody is waiting. */
const priority = 1;

/** It follows from the card alone, so a step that a crash repeats finds its run. Like any id, it sorts by time. */
function runId(task: string, ordinal: number): string {
  return task.slice(0, 14) + createHash('sha256').update(`${task}/${ordinal}`).digest('hex').slice(0, 10);
}

function sawNothing({ status, findings, evidence, model }: Report): boolean {
  return status === 'degraded' && findings.length === 0 && evidence.every(({ source }) => source === 'docs') && !model;
}

function isSpent({ state, report }: StoredRun): boolean {
  return state === 'done' && (report === null || sawNothing(report));
}

/** The card's run. There is a new one only after the last has ended with nothing to show. */
function runFor({ task, words, cluster }: Job, store: Store): Promise<RunHead> {
  return store.transact(async ({ runs, tasks }) => {
    // A cancellation ends the card's runs, and reaches its worker only a moment later.
    if ((await tasks.record(task.id))?.task.state === 'cancelled') throw new LeaseLost();
    for (let ordinal = 0; ; ordinal++) {
      const id = runId(task.id, ordinal);
      const run = await runs.get(id);
      if (run && isSpent(run)) continue;
      const order = { id, cluster: cluster.name, incident: null, question: words, namespace: task.namespace, priority };
      return run ?? runs.add({ ...order, askedBy: task.requestedBy, task: task.id }, Date.now());
    }
  });
}

function outcomeOf(report: Report, { gate }: Job): StepOutcome {
  if (!sawNothing(report)) return { outcome: 'done', result: { summary: report.summary, report } };
  return outageOf(gate) ?? { outcome: 'retry', reason: report.gaps[0]?.reason ?? report.summary };
}

async function throughQueue(job: Job, { store, onQueued }: AnswerOptions): Promise<StepOutcome> {
  const { id } = await runFor(job, store);
  onQueued?.();
  for (;;) {
    const run = await store.runs.head(id);
    if (run?.waitingFor) {
      const text = `The model asks to call ${run.waitingFor.tool}. Approve or deny this one call.`;
      const approval = { run: id, ...run.waitingFor, expiresAt: iso(run.dueAt ?? 0) };
      return { outcome: 'blocked', needs: { text, approval } };
    }
    const report = run?.state === 'done' && (await store.runs.get(id))?.report;
    if (report) return outcomeOf(report, job);
    if (!run || run.state === 'done') return { outcome: 'retry', reason: run?.reason ?? 'The run gave no answer.' };
    await pause(pollMs, undefined, { signal: job.signal });
  }
}

/** As `lookout ask` would. A model is reached only through the runs' queue, which holds it to its budget. */
export async function answer(job: Job, options: AnswerOptions): Promise<StepOutcome> {
  if (options.hasModel) return throughQueue(job, options);
  const { report } = await ask(
    { question: job.words, namespace: job.task.namespace ?? undefined },
    job.gate,
    undefined,
  );
  return outcomeOf(report, job);
}
