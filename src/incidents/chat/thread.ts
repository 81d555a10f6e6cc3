import type { Card } from '../../domain/chat.ts';
import type { Incident } from '../../domain/incidents.ts';
import type { Report } from '../../domain/report.ts';
import type { Transaction } from '../../domain/work.ts';
import { alertsPerInvestigation } from '../attempt.ts';

/** The incident that one of Lookout's messages belongs to, and the revision of its report that the message showed. */
export async function placeOf(
  { threads, incidents }: Transaction,
  channel: string,
  message: string,
): Promise<{ incident: Incident; shown: Report | undefined } | undefined> {
  const posted = await threads.message(channel, message);
  const head = posted && (await incidents.head(posted.incidentId));
  const incident = head && (await incidents.get(head.id, alertsPerInvestigation));
  if (!posted || !head || !incident) return undefined;
  // Since a merge, its messages may show another incident's revisions, which are numbered apart.
  if (head.mergedInto) return { incident, shown: undefined };
  return { incident, shown: await incidents.report({ ...head, revision: posted.revision ?? 0 }) };
}

/** `report` is the incident's revision that the card shows, if any. */
export function reply(
  { outbox }: Transaction,
  channel: string,
  { report: _latest, ...incident }: Incident,
  { card, report }: { card: Card; report: Report | null },
  now: number,
): Promise<void> {
  return outbox.add([channel], { event: 'reply', incident, card, report }, now);
}
