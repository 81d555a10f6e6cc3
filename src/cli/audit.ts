import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { visibleJson } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { compact } from '../diagnose/collections.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Worktree } from '../domain/gitops.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { atLeast, type Report, type Severity } from '../domain/report.ts';
import { clip } from '../domain/text.ts';
import { type AuditOrder, auditCluster, concludeAudit } from '../fleet/audit/audit.ts';
import { checkSettings, chooseChecks, gitCheck } from '../fleet/audit/catalog.ts';
import type { AuditOutcome } from '../fleet/audit/conclude.ts';
import { compareAudit } from '../fleet/audit/history.ts';
import { toSarif } from '../fleet/audit/sarif.ts';
import { eachCluster } from '../fleet/each-cluster.ts';
import { openFolder } from '../sources/git/folder.ts';
import { openWorktree } from '../sources/git/worktree.ts';
import { fromWorkingFolder, withPlaces } from './audit-places.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { print, printNote, printReport, withProgress } from './output.ts';
import { historyFile, readHistory, writeHistory } from './sweep-history.ts';
import type { ScopeFlags } from './targets.ts';
import { openFleet, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  repo?: string;
  check?: string[];
  targetVersion?: string;
  format: Format | 'sarif';
  failOn?: Severity;
}

function checkUsage({ repo, targetVersion }: Flags): void {
  if (repo === '') throw new LookoutError('input', { message: '--repo needs a folder.', hint: 'Try --repo .' });
  if (targetVersion === undefined || /^v?1\.\d{1,3}(\.\d+)?$/.test(targetVersion)) return;
  throw new LookoutError('input', {
    message: `--target-version must be a Kubernetes minor version, not "${clip(targetVersion, 40)}".`,
    hint: 'Try --target-version 1.35.',
  });
}

async function openWorktrees({ repositories }: Config, repo: string | undefined): Promise<Worktree[]> {
  const chosen = repositories.filter(({ name }) => repo === undefined || (name === repo && !existsSync(repo)));
  return repo !== undefined && chosen.length === 0
    ? [await openFolder(repo)]
    : chosen.map((each) => openWorktree(each));
}

/** A single cluster's failure is the command's. Among several it is a gap, unless none answers. */
async function auditAll(
  clusters: readonly ClusterSource[],
  order: Omit<AuditOrder, 'cluster' | 'signal'>,
  deadlineMs: number,
): Promise<AuditOutcome[]> {
  const errors: unknown[] = [];
  const outcomes = await eachCluster(
    clusters,
    (cluster, signal) =>
      auditCluster({ ...order, cluster, signal }).catch((error: unknown) => {
        errors.push(error);
        throw error;
      }),
    { deadlineMs: clusters.length > 1 ? deadlineMs : undefined },
  );
  if (outcomes.some((outcome) => 'value' in outcome)) return outcomes;
  throw errors[0] ?? new LookoutError('unreachable', { message: 'No cluster answered in time.' });
}

/** One history for each cluster and namespace. Files have no identity, so theirs is that of their paths. */
function historiesOf(outcomes: readonly AuditOutcome[], namespace: string, from: readonly string[] = []) {
  const answered = outcomes.filter((outcome) => 'value' in outcome);
  return Promise.all(
    answered.map(async ({ cluster, value: { identity = '' } }) => {
      const line = [identity, cluster, namespace, ...from.map((path) => resolve(path)).sort()];
      const file = historyFile(line, process.env, 'audits');
      return { cluster, file, ...(await readHistory(file)) };
    }),
  );
}

function printAudit(report: Report, format: Flags['format']): Promise<void> {
  if (format !== 'sarif') return printReport(report, format);
  return print(`${visibleJson(toSarif(report, manifest.version), 2)}\n`);
}

function note(text: string | undefined): void {
  if (text) printNote(text.replace(/(previous|this) sweep/, '$1 audit'));
}

/** Yields the exit code. */
export async function runAudit(flags: Flags): Promise<number> {
  checkUsage(flags);
  const checks = chooseChecks(flags.check);
  const config = await loadConfig(flags.config, process.env);
  checkSettings(
    config.audit,
    config.clusters.map(({ name }) => name),
  );
  const settings = { ...config.audit, targetVersion: flags.targetVersion ?? config.audit.targetVersion };
  const namespace = flags.allNamespaces ? '' : (flags.namespace ?? '');
  const worktrees = checks.includes(gitCheck) ? await openWorktrees(config, flags.repo) : [];
  const clusters = await openFleet(config, flags);
  try {
    const order = { settings, namespace, checks, worktrees, redact: config.redact.patterns };
    const outcomes = await withProgress('Auditing…', auditAll(clusters, order, config.deadlines.investigation));
    const concluded = concludeAudit(outcomes, settings);
    const folder = flags.repo !== undefined && existsSync(flags.repo) ? worktrees[0] : undefined;
    const found = await withPlaces(
      folder ? fromWorkingFolder(concluded, folder) : concluded,
      flags.from ?? compact([flags.repo]),
    );
    const histories = await historiesOf(outcomes, namespace, flags.from);
    const { report, open } = compareAudit(found, new Map(histories.map((each) => [each.cluster, each.open])));

    // The report goes first: what nobody was told must still be new next time.
    await printAudit(report, flags.format);
    for (const history of histories) {
      const kept = open.get(history.cluster);
      note(history.note);
      if (kept && !history.newer) note(await writeHistory(history.file, kept));
    }
    const { failOn } = flags;
    if (failOn === undefined) return exitCodes.ran;
    if (report.findings.some(({ severity }) => atLeast(severity, failOn))) return exitCodes.thresholdMet;
    // A gate must not pass on a cluster that did not answer.
    return report.status === 'degraded' ? exitCodes.unreachable : exitCodes.ran;
  } finally {
    for (const cluster of clusters) cluster.close();
  }
}
