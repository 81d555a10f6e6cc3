import { checkMatrix } from '../channels/matrix/check.ts';
import type { Check, PermissionRow } from '../domain/checks.ts';
import type { LookoutError } from '../domain/errors.ts';
import type { ServiceConfig } from '../domain/services.ts';
import { checkForge } from '../sources/forges/check.ts';
import { checkRepository } from '../sources/git/check.ts';
import { checkOrigins } from '../sources/git/check-origins.ts';
import { openHttpService } from '../sources/http.ts';
import { checkStorage } from '../store/check.ts';
import type { Config } from './config/schema.ts';
import { examineCluster } from './doctor-cluster.ts';
import { checkModel } from './doctor-model.ts';
import { checkConnection, checkService, type Probe, probes } from './doctor-services.ts';
import { checkMeaning } from './meaning.ts';
import { checkPostmortems } from './postmortems.ts';
import { checkRunbooks } from './runbooks.ts';
import { examineSlack } from './slack.ts';
import { chooseClusters, type SourceFlags } from './wiring.ts';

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

const clusters: Examiner = (config, flags) =>
  chooseClusters(config, flags).flatMap((choice) => {
    const prefix = choice.name ? `${choice.name}: ` : '';
    return [
      examineCluster(choice, { prefix, timeoutMs: config.deadlines.source, namespace: flags.namespace }),
      ...(['prometheus', 'alertmanager', 'loki', 'grafana'] as const).flatMap((key) =>
        service(prefix + key, choice[key], probes[key]),
      ),
      ...(choice.healthChecks ?? []).flatMap((check) =>
        service(`${prefix}health check ${check.name}`, check, probes.health),
      ),
    ];
  });

/** A new kind of connection is one line here. */
const examiners: Examiner[] = [
  clusters,
  ({ storage, deadlines }) => [checkStorage(storage.url, deadlines.source)],
  ({ notify }) => notify.map(channel),
  ({ mcp }) =>
    mcp.map(async (server) => ({ checks: await (await import('../sources/mcp/check.ts')).checkMcp(server) })),
  ({ model, deadlines }) => (model && model.use !== 'never' ? [checkModel(model, deadlines.source)] : []),
  checkMeaning,
  checkPostmortems,
  ({ repositories }) => repositories.map(checkRepository),
  ({ repositories }) => repositories.map(async (repository) => ({ checks: await checkOrigins(repository) })),
  ({ repositories }) => repositories.flatMap(checkForge),
  ({ runbooks }) => (runbooks ? [checkRunbooks(runbooks)] : []),
  ({ telemetry }) => service('telemetry.otlp', telemetry.otlp, probes.otlp),
];

/** Tries every configured connection at once. */
export async function examine(config: Config, flags: DoctorFlags): Promise<Examination> {
  const results = await Promise.all(examiners.flatMap((examiner) => examiner(config, flags)));
  const parts = results.map((result): Examination => ('checks' in result ? result : { checks: [result] }));
  return {
    checks: parts.flatMap(({ checks }) => checks),
    permissions: parts.flatMap(({ permissions = [] }) => permissions),
    error: parts.find(({ error }) => error)?.error,
  };
}
