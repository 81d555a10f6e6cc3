import { randomUUID } from 'node:crypto';
import type { TaskRecord, Ticket } from '../../domain/task-queue.ts';
import type { StepOutcome } from '../../domain/tasks.ts';
import { LeaseLost, type Store, type Transaction } from '../../domain/work.ts';
import { isDecided } from './approvals.ts';
import { follow, put, tell } from './move.ts';
import { abandoned, claimed, nextStep, released, resumed, stepped } from './rules.ts';
import { nextUp, type Turn } from './turns.ts';

/** The cards whose worker is gone or whose approval is decided, as they are to be stored. */
async function freed({ tasks, runs }: Store | Transaction, tickets: Ticket[], now: number): Promise<TaskRecord[]> {
  const cards: TaskRecord[] = [];
  for (const { id, state, dueAt } of tickets) {
    const card = state !== 'queued' && dueAt <= now && (await tasks.record(id));
    if (!card) continue;
    if (state === 'running') cards.push(abandoned(card, now));
    else if (await isDecided(runs, card.task)) cards.push(resumed(card, now));
  }
  return cards;
}

async function claimWithin(tx: Transaction, turn: Turn): Promise<TaskRecord[]> {
  const { now, until } = turn;
  const tickets = await tx.tasks.tickets();
  const moved = await freed(tx, tickets, now);
  for (const card of moved) {
    await put(tx, card);
    await follow(tx, card, now);
  }
  const cards: TaskRecord[] = [];
  for (const { id } of nextUp(moved.length > 0 ? await tx.tasks.tickets() : tickets, turn)) {
    const card = await tx.tasks.record(id);
    if (!card) continue;
    const held = claimed(card, randomUUID(), until, now);
    await put(tx, held);
    await tell(tx, held, now);
    cards.push(held);
  }
  return cards;
}

/** `onEmpty` is called when no card is queued, running or waiting for approval. */
export async function claimTasks(store: Store, turn: Turn, onEmpty?: () => void): Promise<TaskRecord[]> {
  // Most polls find nothing, and must not take the write lock to learn that.
  const tickets = await store.tasks.tickets();
  if (tickets.length === 0) onEmpty?.();
  const idle = nextUp(tickets, turn).length === 0 && (await freed(store, tickets, turn.now)).length === 0;
  return idle ? [] : store.transact((tx) => claimWithin(tx, turn));
}

/**
 * Stores what the step that `card` was at came to, or gives the card back if there is no outcome. Returns the card as
 * it now is. Throws `LeaseLost`.
 */
export async function settleStep(
  tx: Transaction,
  card: TaskRecord,
  outcome: StepOutcome | undefined,
  now: number,
): Promise<TaskRecord> {
  const held = await tx.tasks.record(card.task.id);
  if (!held?.lease || held.lease !== card.lease) throw new LeaseLost();
  // A commit whose confirmation was lost is made again.
  if (nextStep(held.task) !== nextStep(card.task)) return held;
  const next = outcome ? stepped(held, outcome, now) : released(held, now);
  const result = outcome?.outcome === 'done' ? outcome.result : undefined;
  const kept = outcome && outcome.outcome !== 'retry' ? outcome.kept : undefined;
  await put(tx, next, { kept, report: result && (result.report ?? null) });
  await follow(tx, next, now);
  return next;
}
