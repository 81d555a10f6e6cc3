import { plainLine } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { atLeast, type Severity } from '../domain/report.ts';
import { Gate } from '../evidence/gate.ts';
import { sweep } from '../incidents/sweep.ts';
import { loadConfig } from './config/load.ts';
import { exitCodes } from './exit.ts';
import { printReport, withProgress } from './output.ts';
import { historyFile, readHistory, writeHistory } from './sweep-history.ts';
import type { ScopeFlags } from './targets.ts';
import { openCluster, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  config?: string;
  format: Format;
  failOn?: Severity;
}

/** Many clusters are named "default" or "kubernetes", so a live one is also told by the uid of its kube-system. */
async function identityOf(gate: Gate): Promise<string> {
  if (!gate.cluster.live) return 'files';
  const system = await gate.read({ type: 'get', group: '', kind: 'Namespace', namespace: '', name: 'kube-system' });
  failOnOutage(gate);
  return `live ${system.value?.metadata?.uid ?? ''}`;
}

function failOnOutage(gate: Gate): void {
  const outage = gate.outage();
  if (outage) throw new LookoutError('unreachable', { message: outage.message });
}

function note(text: string | undefined): void {
  if (text) process.stderr.write(`lookout: ${plainLine(text)}\n`);
}

/** Yields the exit code. */
export async function runSweep(flags: Flags): Promise<number> {
  const config = await loadConfig(flags.config, process.env);
  const { cluster, request } = await openCluster(config, flags);
  try {
    // A recording of one namespace holds no cluster-wide list.
    const [recorded] = request?.targets ?? [];
    const implied = recorded && recorded.type !== 'cluster' ? recorded.namespace : undefined;
    const namespace = flags.allNamespaces ? undefined : flags.namespace || implied;
    const gate = new Gate({ cluster, redact: config.redact.patterns });
    const file = historyFile([await identityOf(gate), cluster.name, namespace ?? ''], process.env);
    const history = await readHistory(file);
    const { report, open } = await withProgress('Sweeping…', sweep(gate, namespace, history.open));

    // The report goes first: what nobody was told must still be new next time.
    await printReport(report, flags.format);
    note(history.note);
    if (!history.newer) note(await writeHistory(file, open));
    const { failOn } = flags;
    const met = failOn !== undefined && report.findings.some(({ severity }) => atLeast(severity, failOn));
    return met ? exitCodes.thresholdMet : exitCodes.ran;
  } finally {
    cluster.close();
  }
}
