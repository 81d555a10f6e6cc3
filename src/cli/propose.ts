import { existsSync } from 'node:fs';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Worktree } from '../domain/gitops.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Drafted, DraftOrder } from '../domain/proposals.ts';
import { Gate } from '../evidence/gate.ts';
import { auditFixesFor } from '../fleet/audit/proposals.ts';
import { faultInRequest } from '../incidents/drafter.ts';
import { investigateThrough } from '../incidents/investigate.ts';
import { openFolder } from '../sources/git/folder.ts';
import { openWorktree } from '../sources/git/worktree.ts';
import { readAlerts } from './alert-file.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { openDrafter } from './drafter.ts';
import { exitCodes } from './exit.ts';
import { checkPaths, openForInvestigation } from './investigate.ts';
import { withModel } from './investigate-model.ts';
import { print, withProgress } from './output.ts';
import { renderDrafted } from './propose-render.ts';
import { type NamedObject, parseObjects, requestFor, type ScopeFlags } from './targets.ts';
import type { SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  context?: string;
  alert?: string;
  format: Format;
  repo?: string;
  request?: string;
}

interface Setting {
  config: Config;
  worktrees: Worktree[];
  flags: Flags;
}

const MOST_FINDINGS = 3;

function checkUsage(objects: readonly NamedObject[], flags: Flags): void {
  const { request, alert, namespace, allNamespaces, from, repo } = flags;
  const refuse = (message: string, hint?: string): LookoutError => new LookoutError('input', { message, hint });
  checkPaths(flags);
  if (repo === '') throw refuse('--repo needs a folder.', 'Try --repo . in a checkout.');
  if (request === undefined) {
    if (objects.length > 0 || alert || namespace || allNamespaces || from) return;
    throw refuse('Name what to fix.', 'Try "lookout propose deploy/api -n shop", or --request "what should change".');
  }
  if (objects.length > 0) throw refuse('--request takes no object.', 'Name it in the request, all within quotes.');
  const fault = faultInRequest(request);
  if (fault) throw refuse(fault);
}

/** Nothing is pushed from here, so a repository that is only read can be shown a diff too. */
async function openWorktrees({ repositories }: Config, repo: string | undefined): Promise<Worktree[]> {
  const chosen = repositories.filter(({ name }) => repo === undefined || (name === repo && !existsSync(repo)));
  if (chosen.length > 0) {
    // The same configuration object, so that this shares its fetch with the report's search for the commit.
    return chosen.map((each) => ({ ...openWorktree(each), ...(!each.writable?.length && { writable: ['**'] }) }));
  }
  if (repo !== undefined) return [await openFolder(repo)];
  throw new LookoutError('input', {
    message: 'There is no repository to propose a change to.',
    hint: 'Give a folder with --repo, or add one under "repositories" in the configuration.',
  });
}

/** The first patch, or else why there is none. What could not be read goes before any other reason. */
async function firstPatch(
  { config, worktrees }: Setting,
  clusters: ClusterSource[],
  orders: readonly DraftOrder[],
): Promise<Drafted | undefined> {
  const drafter = await openDrafter({ config, clusters, worktrees });
  try {
    let first: Extract<Drafted, { refused: string }> | undefined;
    for (const order of orders) {
      const drafted = await withProgress('Drafting…', drafter.draft(order, new AbortController().signal));
      if ('patch' in drafted) return drafted;
      if (!first || (drafted.passing && !first.passing)) first = drafted;
    }
    return first;
  } finally {
    drafter.close();
  }
}

/** Undefined if the person interrupts it. */
async function draftForFault(setting: Setting, objects: NamedObject[]): Promise<Drafted | undefined> {
  const { config, flags } = setting;
  const { cluster, request: recorded } = await openForInvestigation(config, flags);
  try {
    const alerts = flags.alert === undefined ? [] : await readAlerts(flags.alert, cluster.now());
    const request = requestFor({ ...flags, objects, alerts }, { defaultNamespace: cluster.defaultNamespace, recorded });
    const gate = new Gate({ cluster, redact: config.redact.patterns });
    const found = await withProgress('Investigating…', investigateThrough(gate, request));
    const outage = gate.outage();
    if (outage && found.findings.length === 0) throw new LookoutError('unreachable', outage);
    const { report, interrupted } = await withModel(config, gate, { report: found, request });
    if (interrupted) return undefined;
    const faults = report.status === 'healthy' ? [] : report.findings.slice(0, MOST_FINDINGS);
    const orders = faults.map((finding) => ({ cluster: cluster.name, report, finding }));
    const auditing = { cluster, settings: config.audit, redact: config.redact.patterns };
    if (orders.length === 0) orders.push(...(await auditFixesFor(gate, request, auditing)).slice(0, MOST_FINDINGS));
    const drafted = await firstPatch(setting, [cluster], orders);
    if (drafted && 'patch' in drafted) return drafted;
    return { ...drafted, refused: [report.summary, drafted?.refused].filter(Boolean).join(' ') };
  } finally {
    cluster.close();
  }
}

/** No cluster is read: its name only chooses among the configured origins. */
function draftForRequest(setting: Setting, request: string): Promise<Drafted | undefined> {
  const { context, namespace } = setting.flags;
  const { clusters } = setting.config;
  const chosen = clusters.filter((each) => context === undefined || [each.name, each.context].includes(context));
  const cluster = (chosen.length === 1 ? chosen[0]?.name : context) ?? '';
  return firstPatch(setting, [], [{ cluster, request, namespace }]);
}

/** Yields the exit code. */
export async function runPropose(words: string[], flags: Flags): Promise<number> {
  const objects = parseObjects(words);
  checkUsage(objects, flags);
  const config = await loadConfig(flags.config, process.env);
  const setting = { config, worktrees: await openWorktrees(config, flags.repo), flags };
  const { request } = flags;
  const drafted = await (request === undefined ? draftForFault(setting, objects) : draftForRequest(setting, request));
  if (!drafted) return exitCodes.interrupted;
  const { stdout, stderr } = renderDrafted(drafted, flags.format, process.stdout.isTTY);
  process.stderr.write(stderr);
  await print(stdout);
  return 'refused' in drafted && drafted.passing ? exitCodes.unreachable : exitCodes.ran;
}
