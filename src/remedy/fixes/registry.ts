import type { Worktree } from '../../domain/gitops.ts';
import type { Drafted } from '../../domain/proposals.ts';
import type { Finding, Report } from '../../domain/report.ts';
import type { Gate } from '../../evidence/gate.ts';
import type { ClusterReads } from '../locate/reads.ts';

interface FixOrder {
  report: Report;
  finding: Finding;
  worktrees: readonly Worktree[];
  read: ClusterReads;
  gate: Gate;
  signal: AbortSignal;
}

export async function draftFix({ finding }: FixOrder): Promise<Drafted> {
  return { refused: `No computed fix applies to ${finding.cause}.` };
}
