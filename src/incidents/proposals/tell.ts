import type { Incident } from '../../domain/incidents.ts';
import type { Proposal } from '../../domain/proposals.ts';
import type { Transaction } from '../../domain/work.ts';
import { sampleOf } from '../notify.ts';
import type { Routing } from '../routing.ts';

/** The channels that hear of a proposal with no incident: those that ask for no labels and no severity. */
export function channelsFor(cluster: string, { channels, routes }: Routing): string[] {
  return channels.filter((channel) => {
    const { labels = {}, minSeverity = 'info', clusters } = routes?.get(channel)?.match ?? {};
    return Object.keys(labels).length === 0 && minSeverity === 'info' && (clusters?.includes(cluster) ?? true);
  });
}

function standIn({ id, cluster, patch, createdAt, updatedAt }: Proposal): Omit<Incident, 'report'> {
  const empty = { resolvedAt: null, mergedInto: null, alerts: [], alertCount: 0, episodes: 0, investigations: 0 };
  return { id, state: 'open', cluster, subject: patch.title, openedAt: createdAt, updatedAt, ...empty };
}

/** Tells those who know of the incidents, or of the incidents that these were merged into. */
export async function tellIncidents(
  tx: Transaction,
  proposal: Proposal,
  incidents: readonly string[],
  now: number,
): Promise<void> {
  const told = new Set<string>();
  for (const id of incidents) {
    const own = await tx.incidents.head(id);
    const head = own?.mergedInto ? await tx.incidents.head(own.mergedInto) : own;
    const sample = head && !told.has(head.id) && (await sampleOf(tx, head));
    if (!head || !sample) continue;
    told.add(head.id);
    const { report, ...incident } = sample;
    const audience = await tx.threads.audience(head.id);
    await tx.outbox.add(audience, { event: 'proposal', incident, report, severity: head.severity, proposal }, now);
  }
}

export async function tellAll(tx: Transaction, proposal: Proposal, channels: string[], now: number): Promise<void> {
  const incidents = (await tx.proposals.needs(proposal.id)).flatMap(({ incident }) => incident ?? []);
  await tellIncidents(tx, proposal, incidents, now);
  if (proposal.incident !== null) return;
  await tx.outbox.add(channels, { event: 'proposal', incident: standIn(proposal), report: null, proposal }, now);
}
