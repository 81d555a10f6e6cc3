import type { Worktree } from '../../domain/gitops.ts';
import type { Drafted } from '../../domain/proposals.ts';
import type { Read } from '../../domain/reads.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { Gate } from '../../evidence/gate.ts';
import type { ClusterReads } from '../locate/reads.ts';

export interface FixOrder {
  report: Report;
  finding: Finding;
  worktrees: readonly Worktree[];
  read: ClusterReads;
  gate: Gate;
  signal: AbortSignal;
}

/** Undefined when this kind of fix does not apply. */
export type Fix = (order: FixOrder) => Promise<Drafted | undefined>;

/** Ends a search that Git did not answer, so that silence is never taken for a candidate that does not work. */
export class Unanswered extends Error {}

/** Undefined for what is absent or can never be read. */
export function answered<T>(read: Read<T>): T | undefined {
  if (read.state === 'unknown' && read.obstacle === 'failed' && read.rejection === undefined)
    throw new Unanswered(read.reason);
  return read.value;
}
