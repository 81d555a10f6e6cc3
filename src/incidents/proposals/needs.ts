import type { Need } from '../../domain/proposal-work.ts';
import type { Proposal } from '../../domain/proposals.ts';
import type { Transaction } from '../../domain/work.ts';

/** A flapping incident is over only once people are told so, which spares them a new proposal at each flap. */
export async function stands(tx: Transaction, { incident, fingerprint }: Need, asked: boolean): Promise<boolean> {
  if (incident === null) return true;
  const own = await tx.incidents.head(incident);
  const head = own?.mergedInto ? await tx.incidents.head(own.mergedInto) : own;
  if (!head || (head.resolvedAt !== null && head.told !== 'open')) return false;
  if (asked || head.cause === null || head.cause === fingerprint) return true;
  // The new cause may well yield the same diff.
  return tx.proposals.awaitsDraft(head.id);
}

export async function standingNeeds(tx: Transaction, { id, requestedBy }: Proposal): Promise<Need[]> {
  const standing: Need[] = [];
  for (const need of await tx.proposals.needs(id))
    if (await stands(tx, need, requestedBy !== null)) standing.push(need);
  return standing;
}

export const unneeded = 'It is no longer needed: the incident is over, or has another cause.';
