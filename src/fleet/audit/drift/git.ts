import type { Worktree } from '../../../domain/gitops.ts';
import type { Gap } from '../../../domain/report.ts';
import type { Gate } from '../../../evidence/gate.ts';
import type { AuditScope, Lapse } from '../check.ts';

export async function gitDrift(_: { gate: Gate; scope: AuditScope; worktrees: readonly Worktree[]; signal: AbortSignal }): Promise<{ lapses: Lapse[]; gaps: Gap[] }> {
  return { lapses: [], gaps: [] };
}
