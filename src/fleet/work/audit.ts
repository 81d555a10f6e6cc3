import { LookoutError } from '../../domain/errors.ts';
import type { Worktree } from '../../domain/gitops.ts';
import type { Report } from '../../domain/report.ts';
import type { StepOutcome } from '../../domain/tasks.ts';
import { auditCluster, type ClusterAudit, concludeAudit } from '../audit/audit.ts';
import { checkNames, rules } from '../audit/catalog.ts';
import type { AuditSettings } from '../audit/settings.ts';
import type { Job } from './job.ts';
import { namesCause } from './named-findings.ts';
import { blocked } from './reach.ts';

export interface AuditOptions {
  audit?: AuditSettings | undefined;
  /** Every configured repository. */
  worktrees?: readonly Worktree[] | undefined;
  redact: readonly RegExp[];
}

const auditMs = 600_000;

function run(job: Job, namespace: string | undefined, checks: string[], options: AuditOptions): Promise<ClusterAudit> {
  const { audit: settings = {}, worktrees, redact } = options;
  const signal = AbortSignal.any([job.signal, AbortSignal.timeout(auditMs)]);
  return auditCluster({ cluster: job.cluster, settings, namespace, checks, worktrees, redact, signal });
}

/** The checks that the words name, or all. A child keeps what its parent compares the clusters by. */
export async function audit(job: Job, namespace: string | undefined, options: AuditOptions): Promise<StepOutcome> {
  const checks = /\band\b|,/.test(job.words) ? [] : checkNames.filter((name) => namesCause(job.words, name));
  try {
    const value = await run(job, namespace, checks, options);
    const { report: own, ...kept } = value;
    if (job.task.parent) return { outcome: 'done', kept, result: { summary: own.summary, report: own } };
    const report = concludeAudit([{ cluster: job.cluster.name, value }], options.audit ?? {});
    return { outcome: 'done', kept, result: { summary: report.summary, report } };
  } catch (error) {
    if (!(error instanceof LookoutError)) throw error;
    if (error.kind === 'unreachable') return { outcome: 'retry', reason: error.message };
    // Not every cluster of a fleet has each namespace, and that needs no person.
    return job.task.parent ? { outcome: 'done', result: { summary: error.message } } : blocked(error.message);
  }
}

/** Undefined when the request names no rule. */
export async function auditOfNamed(
  job: Job,
  namespace: string | undefined,
  options: AuditOptions,
): Promise<Report | undefined> {
  const checks = rules.filter(({ id }) => namesCause(job.words, id)).map(({ check }) => check);
  return checks.length > 0 ? (await run(job, namespace, checks, options)).report : undefined;
}
