import { checkMatrix } from '../channels/matrix/check.ts';
import type { Check, PermissionRow } from '../domain/checks.ts';
import type { LookoutError } from '../domain/errors.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { eachCluster } from '../fleet/each-cluster.ts';
import { checkForge } from '../sources/forges/check.ts';
import { checkRepository } from '../sources/git/check.ts';
import { checkOrigins } from '../sources/git/check-origins.ts';
import { openHttpService } from '../sources/http.ts';
import { checkStorage } from '../store/check.ts';
import { checkAgents } from './agents.ts';
import type { Config } from './config/schema.ts';
import { checkDocs } from './docs.ts';
import { checkAudit } from './doctor-audit.ts';
import { examineCluster } from './doctor-cluster.ts';
import { checkModel } from './doctor-model.ts';
import { checkConnection, checkService, type Probe, probes } from './doctor-services.ts';
import { checkMeaning } from './meaning.ts';
import { checkPostmortems } from './postmortems.ts';
import { checkRunbooks } from './runbooks.ts';
import { examineSlack } from './slack.ts';
import { type ClusterChoice, chooseFleet, type SourceFlags } from './wiring.ts';

export interface DoctorFlags extends SourceFlags {
  namespace?: string;
}

export interface Examination {
  checks: Check[];
  permissions?: PermissionRow[];
  /** Why a cluster could not be examined. It decides the exit code. */
  error?: LookoutError;
}

/** Starts the checks of one part of the configuration. They change nothing, and never reject. */
type Examiner = (config: Config, flags: DoctorFlags) => Promise<Examination | Check>[];

function service(name: string, config: ServiceConfig | undefined, probe: Probe): Promise<Check>[] {
  return config ? [checkService(name, config, probe)] : [];
}

async function channel(target: Config['notify'][number], at: number): Promise<Examination | Check> {
  const name = `notify[${at}] ${target.type}`;
  if (target.type === 'slack') return examineSlack(name, target);
  if (target.type !== 'matrix') return checkConnection(name, target);
  return checkMatrix(name, target.room, () => openHttpService(target));
}

function joined(results: (Examination | Check)[]): Examination {
  const parts = results.map((result): Examination => ('checks' in result ? result : { checks: [result] }));
  return {
    checks: parts.flatMap(({ checks }) => checks),
    permissions: parts.flatMap(({ permissions = [] }) => permissions),
    error: parts.find(({ error }) => error)?.error,
  };
}

async function cluster(choice: ClusterChoice, config: Config, { namespace }: DoctorFlags): Promise<Examination> {
  const prefix = choice.name ? `${choice.name}: ` : '';
  const results = await Promise.all([
    examineCluster(choice, { prefix, timeoutMs: config.deadlines.source, namespace }),
    ...(['prometheus', 'alertmanager', 'loki', 'grafana'] as const).flatMap((key) =>
      service(prefix + key, choice[key], probes[key]),
    ),
    ...(choice.healthChecks ?? []).flatMap((check) =>
      service(`${prefix}health check ${check.name}`, check, probes.health),
    ),
  ]);
  return joined(results);
}

/** While any cluster answers, one that does not is a failed check and no more. */
async function clusters(choices: ClusterChoice[], config: Config, flags: DoctorFlags): Promise<Examination> {
  const named = choices.map((choice) => ({ name: choice.name ?? 'kubernetes', choice }));
  const parts = (await eachCluster(named, ({ choice }) => cluster(choice, config, flags))).map(
    (outcome): Examination =>
      'value' in outcome
        ? outcome.value
        : { checks: [{ name: outcome.cluster, status: 'failed', detail: outcome.failed }] },
  );
  const all = joined(parts);
  return parts.every(({ error }) => error) ? all : { ...all, error: undefined };
}

/** A new kind of connection is one line here. */
const examiners: Examiner[] = [
  ({ storage, deadlines }) => [checkStorage(storage.url, deadlines.source)],
  ({ notify }) => notify.map(channel),
  ({ mcp }) =>
    mcp.map(async (server) => ({ checks: await (await import('../sources/mcp/check.ts')).checkMcp(server) })),
  ({ model, deadlines }) => (model && model.use !== 'never' ? [checkModel(model, deadlines.source)] : []),
  (config) => (config.mcp.length > 0 ? [checkAgents(config)] : []),
  checkMeaning,
  checkPostmortems,
  checkDocs,
  checkAudit,
  ({ repositories }) => repositories.map(checkRepository),
  ({ repositories }) => repositories.map(async (repository) => ({ checks: await checkOrigins(repository) })),
  ({ repositories }) => repositories.flatMap(checkForge),
  ({ runbooks }) => (runbooks ? [checkRunbooks(runbooks)] : []),
  ({ telemetry }) => service('telemetry.otlp', telemetry.otlp, probes.otlp),
];

/** Tries every configured connection at once. */
export async function examine(config: Config, flags: DoctorFlags): Promise<Examination> {
  const choices = await chooseFleet(config, flags);
  const fleet = clusters(choices, config, flags);
  return joined(await Promise.all([fleet, ...examiners.flatMap((examiner) => examiner(config, flags))]));
}
