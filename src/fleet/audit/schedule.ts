import { messageOf } from '../../domain/errors.ts';
import { iso } from '../../domain/text.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import type { Observe } from '../../incidents/activity.ts';
import { type SweepPolicy, slotAfter } from '../../incidents/morning/schedule.ts';
import { createWorker, type Worker } from '../../incidents/worker.ts';
import type { TaskDesk } from '../board/desk.ts';

/** Stands for the schedule as a card's `requestedBy`. */
export const scheduler = '(schedule)';

interface Options {
  policy: SweepPolicy;
  store: Store;
  desk: TaskDesk;
  observe: Observe;
  /** The slot stays due, and is tried again in a minute. */
  onRefused(reason: string): void;
}

const MINUTE = 60_000;

/** Adds one card if any slots have come since the last. Yields when to look again. */
export async function takeAuditSlots(
  tx: Transaction,
  { policy, desk }: Pick<Options, 'policy' | 'desk'>,
  now: number,
): Promise<{ dueAt: number; refused?: string }> {
  const until = await tx.audits.scheduledUntil();
  const slot = slotAfter(policy, until ?? now);
  if (until === undefined) await tx.audits.setScheduledUntil(now);
  if (slot > now) return { dueAt: slot };
  const request = { request: 'Audit all clusters', kind: 'audit', key: iso(slot) } as const;
  const added = await desk.add(request, { name: scheduler, can: ['ask'] }, tx);
  if ('declined' in added) return { dueAt: now + MINUTE, refused: added.reason };
  await tx.audits.setScheduledUntil(now);
  return { dueAt: slotAfter(policy, now) };
}

/** The slot and its card are stored together, so replicas and restarts neither repeat nor lose one. */
export function createAuditScheduler(options: Options): Worker {
  let dueAt = 0;
  return createWorker<string>({
    concurrency: 1,
    async claim({ now }) {
      if (now < dueAt) return [];
      const taken = await options.store.transact((tx) => takeAuditSlots(tx, options, now));
      dueAt = taken.dueAt;
      return taken.refused ? [taken.refused] : [];
    },
    run: async (reason) => options.onRefused(reason),
    onError: (error) => options.observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
