import { createHash } from 'node:crypto';
import type { Proposal } from './proposals.ts';

/** Names one exact diff of one proposal. */
export function proposalSubject({ id, patch }: Proposal): string {
  return `proposal:${id}:${patch.digest}`;
}

/** Undefined for the subject of a run's call. */
export function proposalIn(subject: string): { id: string; digest: string } | undefined {
  const [, id, digest] = /^proposal:([^:]+):(.+)$/.exec(subject) ?? [];
  return id && digest ? { id, digest } : undefined;
}

/** What a person types after "approve" or "deny". */
export function approvalCode(subject: string): string {
  return createHash('sha256').update(subject).digest('hex').slice(0, 6);
}
