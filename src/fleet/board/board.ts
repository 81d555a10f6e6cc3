import { messageOf } from '../../domain/errors.ts';
import type { TaskRecord } from '../../domain/task-queue.ts';
import type { Performer, StepOutcome, StepWork } from '../../domain/tasks.ts';
import { clip, duration } from '../../domain/text.ts';
import { type Claim, LeaseLost, type Store } from '../../domain/work.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import type { Observe } from '../../incidents/activity.ts';
import { createWorker, insist, renewEach } from '../../incidents/worker.ts';
import { createTaskDesk, type DeskOptions, type TaskDesk } from './desk.ts';
import { observingTasks } from './news.ts';
import { claimTasks, settleStep } from './queue.ts';
import { nextStep } from './rules.ts';
import { createStalls, mostStalled } from './stalls.ts';
import { workers } from './turns.ts';

interface BoardOptions extends Omit<DeskOptions, 'now'> {
  performer: Performer;
  observe: Observe;
  /** A last resort: a performer has deadlines of its own. */
  stepDeadlineMs?: number;
  /** How long a cluster may keep a card waiting before another takes its place. */
  patienceMs?: number;
}

export interface Board {
  desk: TaskDesk;
  /** For those who use the desk within transactions of their own, so that what they change is logged and taken up. */
  store: Store;
  /** Call it once the store has recovered. */
  start(): void;
  /** Work that has not ended after `graceMs` is left for the next start. */
  stop(graceMs: number): Promise<void>;
}

/** Between looks at an empty board. A card wakes the replica that took it, so these find only what a dead one left. */
const restMs = 5000;

async function workOf({ tasks }: Store, { task: { id } }: TaskRecord): Promise<StepWork> {
  const [own, children] = await Promise.all([tasks.whole(id), tasks.wholeChildren(id)]);
  if (!own) throw new LeaseLost();
  const childrenKept = children.map(({ kept }) => kept);
  return { ...own, step: nextStep(own.task), children: children.map(({ task }) => task), childrenKept };
}

function redacted(outcome: StepOutcome, patterns: readonly RegExp[]): StepOutcome {
  const { text } = createRedactor(patterns);
  if (outcome.outcome === 'retry') return { ...outcome, reason: clip(text(outcome.reason), 500) };
  if (outcome.outcome === 'blocked') return { ...outcome, needs: { ...outcome.needs, text: text(outcome.needs.text) } };
  const { result } = outcome;
  return result ? { ...outcome, result: { ...result, summary: text(result.summary) } } : outcome;
}

/** Undefined once `stopping` aborts, since what a step makes of being cut short is no answer. It waits for neither. */
async function attempt(work: StepWork, stopping: AbortSignal, options: BoardOptions): Promise<StepOutcome | undefined> {
  const { performer, stepDeadlineMs = 1_800_000 } = options;
  if (stopping.aborted) return undefined;
  const over = new AbortController();
  const signal = AbortSignal.any([stopping, over.signal]);
  const deadline = setTimeout(() => over.abort(), stepDeadlineMs);
  const cut = new Promise<StepOutcome>((resolve) => {
    const reason = `The step did not end within ${duration(stepDeadlineMs)}.`;
    signal.addEventListener('abort', () => resolve({ outcome: 'retry', reason }));
  });
  let outcome: StepOutcome;
  try {
    outcome = await Promise.race([cut, performer(work, signal)]);
  } catch (error) {
    outcome = { outcome: 'retry', reason: messageOf(error) };
  }
  clearTimeout(deadline);
  over.abort();
  return stopping.aborted ? undefined : redacted(outcome, options.redact);
}

async function run(claimed: TaskRecord, stopping: AbortSignal, options: BoardOptions): Promise<void> {
  const { store } = options;
  let card = claimed;
  while (card.task.state === 'running') {
    const before = card;
    const outcome = await attempt(await workOf(store, before), stopping, options);
    await insist(async () => {
      card = await store.transact((tx) => settleStep(tx, before, outcome, Date.now()));
    }, stopping);
  }
}

export function createBoard(given: BoardOptions): Board {
  const { observe, performer } = given;
  let started = false;
  let changes = 0;
  let rest = { changes, until: 0 };
  const store = observingTasks(given.store, (activities) => {
    for (const activity of activities) observe(activity);
    changes += 1;
    if (started) worker.wake();
  });
  const stalls = createStalls(() => worker.wake(), given.patienceMs);
  const options: BoardOptions = {
    ...{ ...given, store },
    performer: (work, signal) => performer({ ...work, reaching: stalls.reachingFor(work.task.id) }, signal),
  };

  async function claim({ limit: room, now, until }: Claim): Promise<TaskRecord[]> {
    const limit = Math.min(room, room - mostStalled + stalls.ids.size);
    if (limit <= 0 || (rest.changes === changes && now < rest.until)) return [];
    const next = { changes, until: now + restMs };
    return claimTasks(store, { limit, now, until, stalled: stalls.ids }, () => {
      rest = next;
    });
  }

  const worker = createWorker<TaskRecord>({
    concurrency: workers + mostStalled,
    claim,
    renew: renewEach(store, ({ tasks }, card, until) => tasks.renew(card, until)),
    run: (card, stopping) => run(card, stopping, options),
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
  return {
    desk: createTaskDesk(options),
    store,
    start() {
      started = true;
      worker.wake();
    },
    stop: worker.stop,
  };
}
