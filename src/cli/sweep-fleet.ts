import { LookoutError } from '../domain/errors.ts';
import type { Report } from '../domain/report.ts';
import { count } from '../domain/text.ts';
import type { ClusterOutcome } from '../fleet/each-cluster.ts';
import { mergeReports } from '../fleet/merge-reports.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { failIfNothing, readEach } from './fleet.ts';
import { printNote } from './output.ts';
import { type Legacy, type Swept, sweepThrough } from './sweep-cluster.ts';
import { answerParent, inAnotherProcess, processesFor } from './sweep-processes.ts';
import type { ScopeFlags } from './targets.ts';
import { type ClusterChoice, chooseFleet, openChosen, type SourceFlags } from './wiring.ts';

type Flags = SourceFlags & ScopeFlags;
type Outcome = ClusterOutcome<Report> & { legacies: Legacy[] };

/** Another process's part of a sweep. A configuration holds functions, so that process reads the file again. */
interface Share {
  flags: Flags;
  settings: string;
  choices: Pick<ClusterChoice, 'name' | 'context' | 'kubeconfig' | 'loaded'>[];
}

function settingsOf(config: Config): string {
  return JSON.stringify(config, (_, value: unknown) => (value instanceof RegExp ? String(value) : value));
}

/** Each cluster has its own history, which stays as it is when the cluster gives nothing. */
async function sweepHere(config: Config, flags: Flags, choices: ClusterChoice[]): Promise<Outcome[]> {
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  const left = new Map<string, Legacy[]>();
  const outcomes = await readEach(await openChosen(config, flags, choices), config, {
    async read({ gate }) {
      const { report, legacies } = await sweepThrough(gate, namespace);
      left.set(gate.cluster.name, legacies);
      return report;
    },
  });
  return outcomes.map((outcome) => ({ ...outcome, legacies: ('value' in outcome && left.get(outcome.cluster)) || [] }));
}

async function sweepElsewhere(config: Config, flags: Flags, choices: ClusterChoice[]): Promise<Outcome[]> {
  const share: Share = {
    flags,
    settings: settingsOf(config),
    choices: choices.map(({ name, context, kubeconfig, loaded }) => ({ name, context, kubeconfig, loaded })),
  };
  const outcomes = await inAnotherProcess<Outcome[]>(share);
  if (outcomes) return outcomes;
  printNote(`A process ended before it had swept its ${count(choices.length, 'cluster')}, so this one sweeps them.`);
  return sweepHere(config, flags, choices);
}

/** It prints nothing and saves no history: the parent does both. */
export function sweepForParent(): Promise<void> {
  return answerParent(async ({ flags, settings, choices }: Share) => {
    const config = await loadConfig(flags.config, process.env);
    if (settingsOf(config) !== settings) {
      const hint = 'The sweep goes on with the settings that it began with.';
      throw new LookoutError('input', { message: 'The configuration changed during the sweep.', hint });
    }
    const whole = choices.map((choice) => ({ ...config.clusters.find(({ name }) => name === choice.name), ...choice }));
    return sweepHere(config, flags, whole);
  });
}

/** One report of all clusters. A sweep is bound by the processor, so a large one is dealt out to several processes. */
export async function sweepFleet(config: Config, flags: Flags): Promise<Swept> {
  const choices = await chooseFleet(config, flags);
  const processes = processesFor(choices.length, config, flags.config);
  const shares = await Promise.all(
    Array.from({ length: processes }, (_, share) => {
      const dealt = choices.filter((_, at) => at % processes === share);
      return (share < processes - 1 ? sweepElsewhere : sweepHere)(config, flags, dealt);
    }),
  );
  const outcomes = choices.flatMap((_, at) => shares[at % processes]?.[Math.floor(at / processes)] ?? []);
  failIfNothing(outcomes);
  return { report: mergeReports(outcomes), legacies: outcomes.flatMap(({ legacies }) => legacies) };
}
