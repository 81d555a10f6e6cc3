import type { Format } from '../channels/render/render.ts';
import { atLeast, type Severity } from '../domain/report.ts';
import { Gate } from '../evidence/gate.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { printNote, printReport, withProgress } from './output.ts';
import { type Swept, save, sweepThrough } from './sweep-cluster.ts';
import type { ScopeFlags } from './targets.ts';
import { mayBeFleet, openCluster, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  format: Format;
  failOn?: Severity;
}

async function sweepCluster(config: Config, flags: Flags): Promise<Swept> {
  const { cluster, request } = await openCluster(config, flags);
  try {
    // A recording of one namespace holds no cluster-wide list.
    const [recorded] = request?.targets ?? [];
    const implied = recorded && recorded.type !== 'cluster' ? recorded.namespace : undefined;
    const namespace = flags.allNamespaces ? undefined : flags.namespace || implied;
    return await sweepThrough(new Gate({ cluster, redact: config.redact.patterns }), namespace);
  } finally {
    cluster.close();
  }
}

/** Yields the exit code. */
export async function runSweep(flags: Flags): Promise<number> {
  if (process.send && process.env.LOOKOUT_SWEEP_SHARE) {
    await (await import('./sweep-fleet.ts')).sweepForParent();
    return exitCodes.ran;
  }
  const config = await loadConfig(flags.config, process.env);
  const sweeping = mayBeFleet(config, flags)
    ? (await import('./sweep-fleet.ts')).sweepFleet(config, flags)
    : sweepCluster(config, flags);
  const { report, legacies } = await withProgress('Sweeping…', sweeping);

  // The report goes first: what nobody was told must still be new next time.
  await printReport(report, flags.format);
  for (const text of await save(legacies)) printNote(text);
  const { failOn } = flags;
  const met = failOn !== undefined && report.findings.some(({ severity }) => atLeast(severity, failOn));
  return met ? exitCodes.thresholdMet : exitCodes.ran;
}
