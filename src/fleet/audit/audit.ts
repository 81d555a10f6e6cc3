import { randomUUID } from 'node:crypto';
import { uniqueBy } from '../../diagnose/collections.ts';
import { LookoutError } from '../../domain/errors.ts';
import type { Worktree } from '../../domain/gitops.ts';
import type { ClusterSource, OutsideCall } from '../../domain/ports.ts';
import type { Report } from '../../domain/report.ts';
import { clip, iso } from '../../domain/text.ts';
import { Gate } from '../../evidence/gate.ts';
import { gapsOf, skippedGaps } from '../../incidents/report-gaps.ts';
import { chooseChecks, clustersCheck, gitCheck } from './catalog.ts';
import type { AuditScope } from './check.ts';
import { auditChecks } from './checks/registry.ts';
import { type Likeness, likenessOf } from './drift/clusters.ts';
import { findingsOf } from './findings.ts';
import { type CheckResult, observe, runCheck, runGitCheck, unreadOf } from './run-checks.ts';
import type { AuditSettings } from './settings.ts';
import { verdictOf } from './verdict.ts';

export { concludeAudit } from './conclude.ts';

export interface AuditOrder {
  cluster: ClusterSource;
  settings: AuditSettings;
  namespace?: string | null | undefined;
  /** Default: all. */
  checks?: readonly string[] | undefined;
  worktrees?: readonly Worktree[] | undefined;
  redact: readonly RegExp[];
  signal: AbortSignal;
  onCall?: ((call: OutsideCall) => void) | undefined;
  /** What exceptions expire by. Default: the clock. */
  now?: number | undefined;
}

/** Redacted, and plain JSON, so it can be stored until the other clusters are done. */
export interface ClusterAudit {
  report: Report;
  /** Many clusters are named "default", so a live one is also told by the uid of its kube-system. */
  identity?: string | undefined;
  /** What other clusters are compared with, and what could not be read for it. */
  likeness?: { of: Likeness; unread: string[]; gaps: Report['gaps']; context?: string | undefined } | undefined;
}

const noGit = { source: 'git', reason: 'No repository was given or configured, so nothing was compared with Git.' };

export function scopeOf(cluster: string, namespace: string, { targetVersion, tenants }: AuditSettings): AuditScope {
  return { cluster, namespace, targetVersion: targetVersion?.match(/\d+\.\d+/)?.[0], tenants };
}

/** Yields the cluster's identity. */
async function approach(gate: Gate, namespace: string): Promise<string> {
  const read = (name: string) => gate.read({ type: 'get', group: '', kind: 'Namespace', namespace: '', name });
  if (!gate.cluster.live) return 'files';
  const [system, own] = await Promise.all([read('kube-system'), namespace ? read(namespace) : undefined]);
  const outage = gate.outage();
  if (outage) throw new LookoutError('unreachable', outage);
  if (own?.state !== 'absent') return `live ${system.value?.metadata?.uid ?? ''}`;
  throw new LookoutError('input', {
    message: `There is no namespace "${clip(namespace, 70)}" in ${gate.cluster.name}.`,
    hint: 'See "kubectl get namespaces".',
  });
}

async function likenessIn(gate: Gate, scope: AuditScope): Promise<NonNullable<ClusterAudit['likeness']> | undefined> {
  const { value, blindspots } = await observe(gate, clustersCheck, (world) => likenessOf(world, scope));
  const unread = unreadOf({ check: clustersCheck, against: [], lapses: [], blindspots, gaps: [] });
  return value && gate.redactor.value({ of: value, unread, gaps: gapsOf(blindspots), context: gate.cluster.context });
}

function reportOf(gate: Gate, results: readonly CheckResult[], order: AuditOrder, ms: number): Report {
  const { name: cluster, context } = gate.cluster;
  const { settings, namespace, now = Date.now() } = order;
  const at = iso(gate.now);
  const { findings, evidence, excepted } = findingsOf(
    results.flatMap(({ lapses }) => lapses),
    { cluster, context, at, exceptions: settings.exceptions ?? [], now },
  );
  const blindspots = results.flatMap((result) => result.blindspots);
  const gitless = results.some(({ check, against }) => check === gitCheck && against.length === 0);
  const gaps = [...gapsOf(blindspots), ...results.flatMap((result) => result.gaps), ...(gitless ? [noGit] : [])];
  const checks = results.map((each) => ({ cluster, check: each.check, against: each.against, unread: unreadOf(each) }));
  const audit = { namespace: namespace || null, checks, excepted, notes: [] };
  const whole = !gate.cluster.live && cluster === 'file' ? 'the input' : `cluster ${cluster}`;
  const subject = namespace ? `namespace ${namespace}` : whole;
  const failed = results.some((result) => result.failed) || blindspots.some(({ read }) => read.obstacle === 'failed');
  const told = {
    ...{ subject, alerts: [], ...verdictOf({ subject, findings, audit, absent: [], failed }), findings, audit },
    ...{ evidence, runbooks: [], recalled: [], gaps: uniqueBy(gaps, ({ reason }) => reason) },
  };
  const cost = { ms: Math.round(ms), apiCalls: gate.calls, modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  return { schema: 1, id: randomUUID(), at, revision: 1, final: true, ...gate.redactor.value(told), cost };
}

/** Throws a `LookoutError` if the cluster answers nothing or lacks the namespace. Other trouble is in the report. */
export async function auditCluster(order: AuditOrder): Promise<ClusterAudit> {
  const started = performance.now();
  const { cluster, settings, worktrees = [], redact, signal, onCall } = order;
  const chosen = chooseChecks(order.checks);
  const gate = new Gate({ cluster, redact, signal, onCall });
  const scope = scopeOf(cluster.name, order.namespace ?? '', settings);
  const identity = await approach(gate, scope.namespace);
  const [likeness, ...results] = await Promise.all([
    chosen.includes(clustersCheck) ? likenessIn(gate, scope) : undefined,
    ...auditChecks.filter(({ name }) => chosen.includes(name)).map((check) => runCheck(gate, check, scope)),
    ...(chosen.includes(gitCheck) ? [runGitCheck(gate, scope, worktrees, signal)] : []),
  ]);
  const skipped = skippedGaps(gate.cluster);
  const whole = results.map((result) => ({ ...result, gaps: [...skipped, ...result.gaps] }));
  return { report: reportOf(gate, whole, order, performance.now() - started), identity, likeness };
}
