import { collect } from '../../diagnose/collect.ts';
import { compact } from '../../diagnose/collections.ts';
import { type Blindspot, World } from '../../diagnose/world.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Worktree } from '../../domain/gitops.ts';
import { unknown } from '../../domain/reads.ts';
import type { Gap } from '../../domain/report.ts';
import { clip, sentence } from '../../domain/text.ts';
import type { Gate } from '../../evidence/gate.ts';
import { gitCheck } from './catalog.ts';
import type { AuditCheck, AuditScope, Lapse } from './check.ts';
import { gitDrift } from './drift/git.ts';

export interface CheckResult {
  check: string;
  against: string[];
  lapses: Lapse[];
  blindspots: Blindspot[];
  gaps: Gap[];
  /** One of `gaps` is a source that erred or did not answer. */
  failed?: boolean | undefined;
}

function failureOf(check: string, error: unknown): string {
  return `The check ${check} could not finish: ${sentence(clip(messageOf(error)))}`;
}

/** Each check has a world of its own, so that its gaps are known to be its. The gate still reads everything once. */
export async function observe<T>(
  gate: Gate,
  check: string,
  think: (world: World) => T,
): Promise<{ value: T | undefined; blindspots: Blindspot[] }> {
  const world = new World(gate.now);
  world.partial = !gate.cluster.live;
  const value = await collect(world, gate, () => think(world)).catch((error: unknown) => {
    world.doubt(unknown('failed', failureOf(check, error)));
    return undefined;
  });
  return { value, blindspots: world.blindspots() };
}

export async function runCheck(gate: Gate, check: AuditCheck, scope: AuditScope): Promise<CheckResult> {
  const { value = [], blindspots } = await observe(gate, check.name, (world) => check.run(world, scope));
  const against = check.name === 'versions' ? compact([scope.targetVersion]) : [];
  return { check: check.name, against, lapses: value, blindspots, gaps: [] };
}

export async function runGitCheck(
  gate: Gate,
  scope: AuditScope,
  worktrees: readonly Worktree[],
  signal: AbortSignal,
): Promise<CheckResult> {
  const found = await gitDrift({ gate, scope, worktrees, signal }).catch((error: unknown) => ({
    lapses: [],
    gaps: [{ source: 'git', reason: failureOf(gitCheck, error) }],
    failed: true,
  }));
  return { check: gitCheck, against: worktrees.map(({ name }) => name), blindspots: [], ...found };
}

function keyOf({ query, read }: Blindspot): string {
  if (!query || !('kind' in query)) return read.reason;
  return [query.kind, query.namespace, query.type === 'get' ? query.name : ''].join('/').replace(/\/+$/, '');
}

/** As `CheckRun.unread`. What only adds detail does not count, unless its read failed or a file lacks it. */
export function unreadOf({ blindspots, gaps }: CheckResult): string[] {
  const telling = blindspots.filter(
    ({ essential, read }) => essential || ['failed', 'left-out'].includes(read.obstacle),
  );
  return [...new Set([...telling.map(keyOf), ...gaps.map(({ reason }) => reason)])].sort();
}
