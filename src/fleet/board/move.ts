import type { TaskContents, TaskRecord } from '../../domain/task-queue.ts';
import type { TaskHead, TaskTree } from '../../domain/tasks.ts';
import type { Notification, Transaction } from '../../domain/work.ts';
import { note } from './news.ts';
import { followed, isSettled } from './rules.ts';

/** Progress waits this long, so that what follows it goes out in the same message. */
const gatherMs = 2000;
/** Up to this many, a parent follows every change of a child. */
const fewChildren = 50;

export function noteChange(tx: Transaction, task: TaskHead, by: string | null = null): void {
  const { id, parent, kind, state, attempts, needs, retry } = task;
  const reason = needs?.text ?? retry?.reason ?? null;
  note(tx, { type: 'task-changed', task: id, parent, kind, state, attempts, reason, by });
}

/** Stores one card. What follows from that for the rest of its request is left to `follow`. */
export async function put(
  tx: Transaction,
  card: TaskRecord,
  { by, ...contents }: TaskContents & { by?: string | null } = {},
): Promise<void> {
  await tx.tasks.save(card, contents);
  if (card.task.state !== 'running') noteChange(tx, card.task, by);
}

export function messageFor(task: TaskTree): Notification {
  const { id, clusters, request: subject, createdAt: openedAt, updatedAt } = task;
  const incident = {
    ...{ id, state: 'open' as const, cluster: clusters[0] ?? '', subject, openedAt, updatedAt },
    ...{ resolvedAt: null, mergedInto: null, alerts: [], alertCount: 0, episodes: 0, investigations: 0 },
  };
  return { event: 'task', incident, report: null, task };
}

/** Queues the request as it now is for the channel that follows it. */
export async function tell(tx: Transaction, card: TaskRecord, now: number, { atOnce = false } = {}): Promise<void> {
  const task = card.chat && (await tx.tasks.get(card.task.id));
  if (!card.chat || !task) return;
  const { channel, thread } = card.chat;
  const dueAt = atOnce || task.state === 'blocked' || isSettled(task) ? now : now + gatherMs;
  await tx.outbox.roll(channel, { ...messageFor(task), thread }, now, dueAt);
}

/** While many children are still to start, the parent's state cannot change, and its tally may lag a moment. */
async function canLag(tx: Transaction, { task }: TaskRecord, now: number): Promise<boolean> {
  const fresh = now - Date.parse(task.updatedAt) < gatherMs;
  return fresh && task.state === 'waiting' && task.clusters.length > fewChildren && tx.tasks.anyUntried(task.id);
}

/** Brings the parent and the message in step with a card that was just stored. */
export async function follow(tx: Transaction, card: TaskRecord, now: number): Promise<void> {
  const { parent: id, state } = card.task;
  if (id === null) return tell(tx, card, now);
  // A child's steps are no news, and reading all its siblings for each would be slow in a large fleet.
  const parent = state === 'running' ? undefined : await tx.tasks.record(id);
  if (parent && !(await canLag(tx, parent, now))) await regroup(tx, parent, now);
}

/** For a parent that had an unsettled child until this transaction. */
export async function regroup(tx: Transaction, parent: TaskRecord, now: number): Promise<void> {
  const children = (await tx.tasks.children(parent.task.id)).map(({ task }) => task);
  const next = followed(parent, children, now);
  await (next.task.state === parent.task.state ? tx.tasks.save(next) : put(tx, next));
  await tell(tx, next, now);
}
