import type { AlertPolicy, Incident, IncidentHead } from '../domain/incidents.ts';
import type { Notification, Transaction } from '../domain/work.ts';
import { flapsAfter } from './flapping.ts';
import { candidatesFor, type Routing, severityFor, widenAudience } from './routing.ts';
import { withdrawAtEnd } from './runs/withdraw.ts';

/** The functions that take this and an incident's head change the head, and leave it to their caller to save it. */
export interface Occasion extends Routing {
  policy: AlertPolicy;
  now: number;
  /** The alerts end for want of any word, which shows no recovery. */
  expired?: boolean;
  /** Whether root causes are noted for a fix to be drafted. */
  proposes?: boolean;
  /** There are several clusters, so a report as it is read says more than was stored. */
  fleet?: boolean;
}

const alertsPerMessage = 20;
/** The ends of what keeps flapping are learnt from together, this much later. */
const flapperLessonMs = 60_000;

/** The incident with as many of its alerts as a message holds. */
export function sampleOf(tx: Transaction, { id }: IncidentHead): Promise<Incident | undefined> {
  return tx.incidents.get(id, alertsPerMessage);
}

export function notificationOf(event: Notification['event'], head: IncidentHead, sample: Incident): Notification {
  const { report, ...incident } = sample;
  return { event, incident, report, severity: severityFor(head, sample) };
}

/** `sample` spares a second read, if only the report and the count of investigations have changed since. */
export async function tell(
  tx: Transaction,
  event: 'report' | 'resolved',
  head: IncidentHead,
  { channels, routes, now, sample }: Occasion & { sample?: Incident | undefined },
): Promise<void> {
  head.told = event === 'resolved' ? 'resolved' : 'open';
  await tx.incidents.save(head, now);
  const stored = channels.length > 0 && (sample ?? (await sampleOf(tx, head)));
  if (!stored) return;
  const audience = (await tx.threads.audience(head.id)).filter((channel) => channels.includes(channel));
  // A channel that never heard of the incident is not told of its end.
  if (event === 'report')
    audience.push(...(await widenAudience(tx, { head, sample: stored, audience }, { channels, routes })));
  const since = sample && { investigations: head.investigations, updatedAt: new Date(now).toISOString() };
  await tx.outbox.add(audience, notificationOf(event, head, { ...stored, ...since }), now);
}

/** For a change that is no news to those who know of the incident, but brings it within another channel's match. */
export async function tellNewcomers(tx: Transaction, head: IncidentHead, occasion: Occasion): Promise<void> {
  const selective = [...(occasion.routes?.values() ?? [])].some(({ match }) => match);
  if (!selective || head.told !== 'open' || head.resolvedAt !== null) return;
  const audience = await tx.threads.audience(head.id);
  const sample = candidatesFor(head, audience, occasion).length > 0 && (await sampleOf(tx, head));
  if (!sample) return;
  const joining = await widenAudience(tx, { head, sample, audience }, occasion);
  await tx.outbox.add(joining, notificationOf('report', head, sample), occasion.now);
}

/** Tells the people who know of an incident that it goes on as another. `head` is as it was before the merge. */
export async function tellMerged(tx: Transaction, head: IncidentHead, { routes, now }: Occasion): Promise<void> {
  if (head.told !== 'open') return;
  const chats = (await tx.threads.audience(head.id)).filter((channel) => routes?.get(channel)?.chat);
  const sample = chats.length > 0 && (await sampleOf(tx, head));
  if (sample) await tx.outbox.add(chats, notificationOf('merged', head, sample), now);
}

/** Has the threads that told of the incident's end add what ended it. */
export async function tellRecovery(tx: Transaction, head: IncidentHead, now: number): Promise<void> {
  const rooms = head.told === 'resolved' ? await tx.threads.rooms(head.id) : [];
  const sample = rooms.length > 0 ? await sampleOf(tx, head) : undefined;
  if (sample?.recovery) await tx.outbox.add(rooms, notificationOf('explained', head, sample), now);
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
