import type { AlertPolicy, Incident, IncidentHead } from '../domain/incidents.ts';
import type { Notification, Transaction } from '../domain/work.ts';
import { flapsAfter } from './flapping.ts';
import { withdrawAtEnd } from './runs/withdraw.ts';

/** The functions that take this and an incident's head change the head, and leave it to their caller to save it. */
export interface Occasion {
  channels: readonly string[];
  policy: AlertPolicy;
  now: number;
  /** The alerts end for want of any word, which shows no recovery. */
  expired?: boolean;
}

const alertsPerMessage = 20;
/** The ends of what keeps flapping are learnt from together, this much later. */
const flapperLessonMs = 60_000;

/** The incident with as many of its alerts as a message holds. */
export function sampleOf(tx: Transaction, { id }: IncidentHead): Promise<Incident | undefined> {
  return tx.incidents.get(id, alertsPerMessage);
}

/** `sample` spares a second read, if only the report and the count of investigations have changed since. */
export async function tell(
  tx: Transaction,
  event: Notification['event'],
  head: IncidentHead,
  { channels, now, sample }: Occasion & { sample?: Incident | undefined },
): Promise<void> {
  head.told = event === 'resolved' ? 'resolved' : 'open';
  await tx.incidents.save(head, now);
  const stored = channels.length > 0 && (sample ?? (await sampleOf(tx, head)));
  if (!stored) return;
  const { report, ...incident } = stored;
  const since = sample && { investigations: head.investigations, updatedAt: new Date(now).toISOString() };
  await tx.outbox.add(channels, { event, incident: { ...incident, ...since }, report }, now);
}

/** Also ends the incidents that people had heard of before they were merged into this one. */
export async function tellEnd(tx: Transaction, head: IncidentHead, occasion: Occasion): Promise<void> {
  head.dueAt = null;
  // Nobody is told of the end of an incident that they never heard of.
  if (head.told === null) return;
  await withdrawAtEnd(tx, head, occasion.now);
  await tell(tx, 'resolved', head, occasion);
  for (const merged of await tx.incidents.mergedAndUntold(head.id)) await tell(tx, 'resolved', merged, occasion);
}

/**
 * `resolved` is an incident's last message. It waits for an investigation that is still to end and, once the
 * incident has fired more than once, until it can no longer reopen.
 */
export async function announceEnd(tx: Transaction, head: IncidentHead, occasion: Occasion): Promise<void> {
  head.dueAt = null;
  if (head.resolvedAt === null || head.told === null || (await tx.queue.has(head.id))) return;
  if (head.episodes > 1) head.dueAt = head.resolvedAt + occasion.policy.reopenWithin;
  else await tellEnd(tx, head, occasion);
}

export async function closeIfOver(tx: Transaction, head: IncidentHead, occasion: Occasion): Promise<void> {
  if (head.resolvedAt !== null || (await tx.incidents.isFiring(head.id))) return;
  head.resolvedAt = Math.max(occasion.now, head.firingSince);
  if (head.revision > 0 && !occasion.expired) {
    const dueAt = occasion.now + (head.episodes < flapsAfter ? 0 : flapperLessonMs);
    await tx.lessons.ended(head.id, { from: head.firingSince, to: head.resolvedAt }, dueAt);
  }
  await announceEnd(tx, head, occasion);
}
