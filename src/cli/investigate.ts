import { resolve } from 'node:path';
import type { Format } from '../channels/render/render.ts';
import type { Alert } from '../domain/alerts.ts';
import { LookoutError, NoClusterError } from '../domain/errors.ts';
import { atLeast, type Report, type Severity } from '../domain/report.ts';
import { Gate } from '../evidence/gate.ts';
import { investigateThrough } from '../incidents/investigate.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { printReport, withProgress } from './output.ts';
import { type NamedObject, parseObjects, requestFor, type ScopeFlags } from './targets.ts';
import { mayBeFleet, openCluster, openWithoutCluster, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  alert?: string;
  config?: string;
  format: Format;
  record?: string;
  failOn?: Severity;
}

export function checkPaths({ from = [], alert, config, kubeconfig, record }: Flags): void {
  const inputs = [...from, alert, config, kubeconfig].filter((path) => path !== undefined);
  if (inputs.filter((path) => path === '-').length > 1) {
    throw new LookoutError('input', {
      message: 'Only one flag can read standard input.',
      hint: 'Give the other a file.',
    });
  }
  if (record === '-' || record === '') {
    throw new LookoutError('input', { message: '--record needs a file name.', hint: 'Try --record incident.json.gz.' });
  }
  if (record !== undefined && inputs.some((path) => resolve(path) === resolve(record))) {
    throw new LookoutError('input', {
      message: `--record would overwrite the input "${record}".`,
      hint: 'Choose another file.',
    });
  }
}

export async function openForInvestigation(config: Config, flags: Flags): ReturnType<typeof openCluster> {
  try {
    return await openCluster(config, flags);
  } catch (error) {
    const unasked =
      flags.alert !== undefined &&
      !flags.from?.length &&
      error instanceof NoClusterError &&
      !flags.context &&
      !flags.kubeconfig;
    const cluster = unasked ? await openWithoutCluster(config, flags) : undefined;
    if (!cluster) throw error;
    return { cluster };
  }
}

function exitCodeOf({ findings }: Report, { failOn }: Flags, interrupted: boolean): number {
  if (interrupted) return exitCodes.interrupted;
  const met = failOn !== undefined && findings.some(({ severity }) => atLeast(severity, failOn));
  return met ? exitCodes.thresholdMet : exitCodes.ran;
}

async function alertsIn({ alert }: Flags, now: number): Promise<Alert[]> {
  return alert === undefined ? [] : (await import('./alert-file.ts')).readAlerts(alert, now);
}

async function investigateOne(objects: NamedObject[], config: Config, flags: Flags, read?: Alert[]): Promise<number> {
  const { cluster, request: recorded } = await openForInvestigation(config, flags);
  try {
    const alerts = read ?? (await alertsIn(flags, cluster.now()));
    const request = requestFor({ ...flags, objects, alerts }, { defaultNamespace: cluster.defaultNamespace, recorded });
    const gate = new Gate({ cluster, redact: config.redact.patterns, record: flags.record !== undefined });
    const found = await withProgress('Investigating…', investigateThrough(gate, request));
    const outage = gate.outage();
    if (outage && found.findings.length === 0) throw new LookoutError('unreachable', { message: outage.message });
    const { report, interrupted = false } = config.model
      ? await (await import('./investigate-model.ts')).withModel(config, gate, { report: found, request })
      : { report: found };

    // The report goes first: a recording that cannot be saved must not cost the answer.
    await printReport(report, flags.format);
    if (flags.record !== undefined) {
      await (await import('../sources/files/recording.ts')).writeRecording(flags.record, gate.recording(request));
    }
    return exitCodeOf(report, flags, interrupted);
  } finally {
    cluster.close();
  }
}

/** Yields the exit code. */
export async function runInvestigate(words: string[], flags: Flags): Promise<number> {
  const objects = parseObjects(words);
  checkPaths(flags);
  const config = await loadConfig(flags.config, process.env);
  if (!mayBeFleet(config, flags)) return investigateOne(objects, config, flags);
  const { chooseFor, investigateFleet } = await import('./investigate-fleet.ts');
  const alerts = await alertsIn(flags, Date.now());
  const chosen = await chooseFor(alerts, config, flags);
  if (chosen.config.clusters.length === 1 && chosen.gaps.length === 0) {
    return investigateOne(objects, chosen.config, chosen.flags, alerts);
  }
  const { report, interrupted } = await withProgress('Investigating…', investigateFleet(chosen, objects));
  await printReport(report, flags.format);
  return exitCodeOf(report, flags, interrupted);
}
