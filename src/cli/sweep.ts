import { plainLine } from '../channels/render/plain.ts';
import type { Format } from '../channels/render/render.ts';
import { LookoutError } from '../domain/errors.ts';
import { atLeast, type Report, type Severity } from '../domain/report.ts';
import { Gate } from '../evidence/gate.ts';
import { type OpenFinding, sweep } from '../incidents/sweep.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { exitCodes } from './exit.ts';
import { printReport, withProgress } from './output.ts';
import { type History, historyFile, readHistory, writeHistory } from './sweep-history.ts';
import type { ScopeFlags } from './targets.ts';
import { mayBeFleet, openCluster, openFleet, type SourceFlags } from './wiring.ts';

interface Flags extends SourceFlags, ScopeFlags {
  config?: string;
  format: Format;
  failOn?: Severity;
}

interface Swept {
  report: Report;
  /** Yields what the user should know about the history. */
  save(): Promise<(string | undefined)[]>;
}

const savesAtOnce = 16;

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

/** `save` makes this sweep the previous one. */
async function sweepOne(gate: Gate, namespace: string | undefined): Promise<Swept> {
  const file = historyFile([await identityOf(gate), gate.cluster.name, namespace ?? ''], process.env);
  const history = await readHistory(file);
  const { report, open } = await sweep(gate, namespace, history.open);
  return { report, save: saver(file, history, open) };
}

/** Apart from `sweepOne`, so that it does not hold on to the gate and all that was read. */
function saver(file: string, { note, newer }: History, open: readonly OpenFinding[]): Swept['save'] {
  return async () => [note, newer ? undefined : await writeHistory(file, open)];
}

async function sweepCluster(config: Config, flags: Flags): Promise<Swept> {
  const { cluster, request } = await openCluster(config, flags);
  try {
    // A recording of one namespace holds no cluster-wide list.
    const [recorded] = request?.targets ?? [];
    const implied = recorded && recorded.type !== 'cluster' ? recorded.namespace : undefined;
    const namespace = flags.allNamespaces ? undefined : flags.namespace || implied;
    return await sweepOne(new Gate({ cluster, redact: config.redact.patterns }), namespace);
  } finally {
    cluster.close();
  }
}

/** Each cluster has its own history, which stays as it is when the cluster gives nothing. */
async function sweepFleet(config: Config, flags: Flags): Promise<Swept> {
  const { readFleet } = await import('./fleet.ts');
  const { mergeReports } = await import('../fleet/merge-reports.ts');
  const saves = new Map<string, Swept['save']>();
  const outcomes = await readFleet(await openFleet(config, flags), config, {
    async read({ gate }) {
      const { report, save } = await sweepOne(gate, flags.allNamespaces ? undefined : flags.namespace || undefined);
      saves.set(gate.cluster.name, save);
      return report;
    },
  });
  async function save(): ReturnType<Swept['save']> {
    const notes: (string | undefined)[] = [];
    const due = outcomes.flatMap((outcome) => ('value' in outcome && saves.get(outcome.cluster)) || []);
    while (due.length > 0) {
      notes.push(...(await Promise.all(due.splice(0, savesAtOnce).map((each) => each()))).flat());
    }
    return notes;
  }
  return { report: mergeReports(outcomes), save };
}

/** Yields the exit code. */
export async function runSweep(flags: Flags): Promise<number> {
  const config = await loadConfig(flags.config, process.env);
  const sweeping = mayBeFleet(config, flags) ? sweepFleet(config, flags) : sweepCluster(config, flags);
  const { report, save } = await withProgress('Sweeping…', sweeping);

  // The report goes first: what nobody was told must still be new next time.
  await printReport(report, flags.format);
  for (const text of new Set(await save())) note(text);
  const { failOn } = flags;
  const met = failOn !== undefined && report.findings.some(({ severity }) => atLeast(severity, failOn));
  return met ? exitCodes.thresholdMet : exitCodes.ran;
}
