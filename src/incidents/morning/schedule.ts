import { Cron } from 'croner';
import { type Alert, fingerprintOf } from '../../domain/alerts.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Store, Transaction } from '../../domain/work.ts';
import type { Observe } from '../activity.ts';
import { sweepAlertName } from '../special-alerts.ts';
import { createWorker, type Worker } from '../worker.ts';

export interface SweepPolicy {
  schedule?: string | undefined;
  timeZone?: string | undefined;
  quiet?: boolean;
}

interface SchedulerOptions {
  store: Store;
  observe: Observe;
  admit(tx: Transaction, alerts: readonly Alert[], now: number): Promise<unknown>;
  onQueued(): void;
}

/** The chart's CronJob sends the same, so a slot that both have is swept once. */
const labels = { alertname: sweepAlertName, severity: 'info' };
const MINUTE = 60_000;

/** The first slot after `time`. Infinity if there is none. */
export function slotAfter({ schedule, timeZone = 'UTC' }: SweepPolicy, time: number): number {
  if (!schedule) return Infinity;
  const cron = new Cron(schedule.trim(), { timezone: timeZone });
  // Within an hour that the clocks repeat, the next wall time may be one that has already passed.
  for (let from = time; ; from += MINUTE) {
    const slot = cron.nextRun(new Date(from))?.getTime() ?? Infinity;
    if (slot > time) return slot;
  }
}

/** Asks for one sweep if any slots have come since the last. Yields the time of the next slot. */
export async function takeSlots(
  tx: Transaction,
  policy: SweepPolicy,
  admit: SchedulerOptions['admit'],
  now: number,
): Promise<number> {
  const until = await tx.sweeps.scheduledUntil();
  const slot = slotAfter(policy, until ?? now);
  if (until === undefined) await tx.sweeps.setScheduledUntil(now);
  if (slot > now) return slot;
  await tx.sweeps.setScheduledUntil(now);
  const startsAt = new Date(slot).toISOString();
  await admit(tx, [{ fingerprint: fingerprintOf(labels), status: 'firing', labels, annotations: {}, startsAt }], now);
  return slotAfter(policy, now);
}

/** The database says which slots are done, so replicas and restarts neither repeat nor lose one. */
export function createScheduler(policy: SweepPolicy, { store, observe, admit, onQueued }: SchedulerOptions): Worker {
  let dueAt = 0;
  return createWorker({
    concurrency: 1,
    async claim({ now }) {
      if (now < dueAt) return [];
      dueAt = await store.transact((tx) => takeSlots(tx, policy, admit, now));
      return ['taken'];
    },
    run: async () => onQueued(),
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
