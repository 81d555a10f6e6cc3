import type { Notification, Transaction } from '../domain/work.ts';

interface Occasion {
  incidentId: string;
  channels: readonly string[];
  now: number;
}

async function add(
  tx: Transaction,
  event: Notification['event'],
  occasion: Occasion,
): Promise<Notification | undefined> {
  const stored = await tx.incidents.get(occasion.incidentId);
  // Nobody is told of the end of an incident that they never heard of.
  if (!stored?.report) return undefined;
  const { report, ...incident } = stored;
  const notification = { event, incident, report };
  await tx.outbox.add(occasion.channels, notification, occasion.now);
  return notification;
}

/** `resolved` is an incident's last message, so it waits for an investigation that is still to end. */
export async function notifyResolved(tx: Transaction, occasion: Occasion): Promise<void> {
  if (!(await tx.queue.has(occasion.incidentId))) await add(tx, 'resolved', occasion);
}

/** Call it after the job is completed. */
export async function notifyReported(tx: Transaction, occasion: Occasion): Promise<void> {
  const notification = await add(tx, 'report', occasion);
  if (notification?.incident.state === 'resolved') await notifyResolved(tx, occasion);
}
