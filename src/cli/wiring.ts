import { existsSync } from 'node:fs';
import { alertLabelsOf } from '../domain/alert-cluster.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Recall } from '../domain/memory.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { type Unknown, unknown } from '../domain/reads.ts';
import type { Request } from '../domain/request.ts';
import { withRecall } from '../incidents/recalled.ts';
import type { Kubeconfig } from '../sources/kubernetes/kubeconfig.ts';
import type { Services, Signals } from '../sources/signals.ts';
import { hasConfigFile } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { docsOf } from './wiring-docs.ts';

/** The flags that say where to read from. They win over the configuration. */
export interface SourceFlags {
  from?: string[];
  /** A list when the flag is repeated. */
  context?: string | string[];
  allContexts?: boolean;
  kubeconfig?: string;
  prometheus?: string;
  config?: string;
}

export type ClusterChoice = Partial<Config['clusters'][number]> & { loaded?: Kubeconfig };

/** `--context` picks the configured cluster of that context or name, else that context of the kubeconfig. */
export function chooseClusters({ clusters }: Config, flags: SourceFlags): ClusterChoice[] {
  const { context: named, kubeconfig, allContexts } = flags;
  const inFile = (cluster: ClusterChoice): ClusterChoice => ({
    ...cluster,
    kubeconfig: kubeconfig ?? cluster.kubeconfig,
  });
  if (allContexts && clusters.length > 0) return clusters.map(inFile);
  if (named === undefined) return kubeconfig === undefined && clusters.length > 0 ? clusters : [{ kubeconfig }];
  const chosen = [...new Set([named].flat())].map((context): ClusterChoice => {
    // Clusters with a kubeconfig each often share a context's name, which then means none of them in particular.
    const [first, another] = clusters.filter((cluster) => cluster.context === context);
    const byName = clusters.find((cluster) => cluster.name === context);
    if (!another || byName) return (another ? byName : first) ?? byName ?? { context };
    throw new LookoutError('input', {
      message: `Several configured clusters have the context "${context}".`,
      hint: `Give a cluster's name, such as --context ${another.name}.`,
    });
  });
  return [...new Set(chosen)].map(inFile);
}

/** False when the flags and the configuration can only mean one cluster. It reads nothing. */
export function mayBeFleet(config: Config, flags: SourceFlags): boolean {
  return !flags.from?.length && (flags.allContexts === true || chooseClusters(config, flags).length > 1);
}

/** The clusters that a command reads: at least one. Several have a name each, and no two the same. */
export async function chooseFleet(config: Config, flags: SourceFlags): Promise<ClusterChoice[]> {
  const choices = chooseClusters(config, flags);
  return mayBeFleet(config, flags) ? (await import('./wiring-fleet.ts')).resolveFleet(choices, config, flags) : choices;
}

function chooseOne(config: Config, flags: SourceFlags): ClusterChoice {
  const choices = chooseClusters(config, flags);
  if (choices.length <= 1) return choices[0] ?? {};
  throw new LookoutError('input', {
    message: `The configuration has ${choices.length} clusters.`,
    hint: `Choose one with --context: ${choices.map(({ name }) => name).join(', ')}.`,
  });
}

/** `--prometheus` replaces the whole service, so that configured credentials never go to another address. */
async function signalsOf(choice: Services, { prometheus: url }: SourceFlags): Promise<Signals | undefined> {
  const services = url === undefined ? choice : { ...choice, prometheus: { url, timeout: 10_000 } };
  const any = services.prometheus ?? services.loki ?? services.grafana ?? services.healthChecks;
  if (!any && !services.repositories?.length) return undefined;
  return (await import('../sources/signals.ts')).openServices(services);
}

function withSignals(cluster: ClusterSource, opened: Signals | undefined): ClusterSource {
  if (!opened) return cluster;
  return {
    ...cluster,
    signals: (query, now, context) => opened.signals(query, now, context) ?? cluster.signals?.(query, now, context),
    services: [...opened.services, ...(cluster.services ?? [])],
    repositories: [...opened.repositories, ...(cluster.repositories ?? [])],
    close() {
      opened.close();
      cluster.close();
    },
  };
}

async function connect(
  choice: ClusterChoice,
  { deadlines, repositories }: Config,
  flags: SourceFlags,
  { serving = false, multiplex = false } = {},
): Promise<ClusterSource> {
  const { connectCluster } = await import('../sources/kubernetes/connect.ts');
  const signals = await signalsOf({ ...choice, repositories }, flags);
  const cluster = withSignals(await connectCluster({ ...choice, timeoutMs: deadlines.source, multiplex }), signals);
  return repositories.length ? (await import('./commits.ts')).withCommits(cluster, repositories, serving) : cluster;
}

/**
 * A command recalls from the server's database, if a configuration file names one. Its clusters share one connection,
 * which the last to close ends. A recording keeps its own memory.
 */
function memoryOf(config: Config, flags: SourceFlags): (cluster: ClusterSource) => ClusterSource {
  const { url } = config.storage;
  if (!hasConfigFile(flags.config)) return (cluster) => cluster;
  if (url.startsWith('sqlite:') && !existsSync(url.slice('sqlite:'.length))) return (cluster) => cluster;
  let opening: Promise<{ recall: Recall; close(): void }> | undefined;
  const recall: Recall = async (query, signal) => {
    opening ??= import('./recall.ts').then(({ openRecall }) => openRecall(config));
    return (await opening).recall(query, signal);
  };
  const users = new Set<ClusterSource>();
  return (cluster) => {
    if (cluster.services?.includes('memory')) return cluster;
    users.add(cluster);
    return {
      ...withRecall(cluster, recall),
      close() {
        if (users.delete(cluster) && users.size === 0) opening?.then((opened) => opened.close()).catch(() => undefined);
        cluster.close();
      },
    };
  };
}

/** Gives a cluster the configured runbooks and docs. They win over a recording's. */
export async function runbooksFor(config: Config): Promise<(cluster: ClusterSource) => ClusterSource> {
  const { runbooks } = config;
  const withDocs = docsOf(config);
  if (!runbooks) return withDocs;
  const { openRunbooks, withRunbooks } = await import('../sources/runbooks/folder.ts');
  const folder = openRunbooks(runbooks);
  return (cluster) => withDocs(withRunbooks(cluster, folder));
}

/** For an alert about something outside Kubernetes, on a machine with no cluster: metrics alone can answer it, as docs can a question. */
export async function openWithoutCluster(
  config: Config,
  flags: SourceFlags,
  asking = false,
): Promise<ClusterSource | undefined> {
  const signals = await openSignals(config, flags);
  if (!signals && !asking) return undefined;
  const { storedSource } = await import('../sources/files/stored.ts');
  const none = (): Unknown => unknown('not-configured', 'No Kubernetes cluster is configured.');
  const nothing = storedSource({ name: 'none', now: Date.now(), get: none, list: none, logs: none, kinds: none });
  const withRunbooks = await runbooksFor(config);
  return memoryOf(config, flags)(withRunbooks(withSignals(nothing, signals)));
}

/** The services around one cluster, without the cluster. Undefined when there are none. The caller closes them. */
export function openSignals(config: Config, flags: SourceFlags): Promise<Signals | undefined> {
  return signalsOf(flags.prometheus === undefined ? chooseOne(config, flags) : {}, flags);
}

async function openSource(config: Config, flags: SourceFlags): Promise<{ cluster: ClusterSource; request?: Request }> {
  if (!flags.from?.length) return { cluster: await connect(chooseOne(config, flags), config, flags) };
  const { openFiles } = await import('../sources/files/open.ts');
  const { cluster, request } = await openFiles(flags.from);
  // A file may be of any cluster, so the configured services are not asked about it.
  return { cluster: withSignals(cluster, await signalsOf({}, flags)), request };
}

/** The one cluster that a command reads, and for a recording the request that made it. The caller closes it. */
export async function openCluster(config: Config, flags: SourceFlags): ReturnType<typeof openSource> {
  const opened = await openSource(config, flags);
  const withRunbooks = await runbooksFor(config);
  return { ...opened, cluster: memoryOf(config, flags)(withRunbooks(opened.cluster)) };
}

/** Among several, a cluster whose settings cannot be used is one that is down, so that it stops no other. */
function connectAll(
  config: Config,
  flags: SourceFlags,
  choices: ClusterChoice[],
  serving: boolean,
): Promise<ClusterSource[]> {
  return Promise.all(
    choices.map(async (choice) => {
      const cluster = await connect(choice, config, flags, { serving, multiplex: !serving }).catch(
        async (error: unknown) => {
          if (choices.length === 1 || !(error instanceof LookoutError)) throw error;
          return (await import('./wiring-fleet.ts')).unusable(choice.name ?? '', error);
        },
      );
      // One that a flag picked from several must not take the others' alerts.
      const picked = config.clusters.length > 1 && choices.length === 1 && choice.name !== undefined;
      return { ...cluster, alertLabels: alertLabelsOf(choice, picked) };
    }),
  );
}

/** Opens some of what `chooseFleet` chose. It makes no request. The caller closes them. */
export async function openChosen(
  config: Config,
  flags: SourceFlags,
  choices: ClusterChoice[],
): Promise<ClusterSource[]> {
  const withRunbooks = await runbooksFor(config);
  const memory = memoryOf(config, flags);
  return (await connectAll(config, flags, choices, false)).map((cluster) => memory(withRunbooks(cluster)));
}

/** The clusters that a command reads: at least one, and for files just one. It makes no request. The caller closes them. */
export async function openFleet(config: Config, flags: SourceFlags): Promise<ClusterSource[]> {
  if (!mayBeFleet(config, flags)) return [(await openCluster(config, flags)).cluster];
  return openChosen(config, flags, await chooseFleet(config, flags));
}

/** Every cluster that the server watches: at least one, in the configuration's order. The caller closes them. */
export async function openClusters(config: Config, flags: SourceFlags): Promise<ClusterSource[]> {
  const single = flags.from?.length || (flags.prometheus !== undefined && !mayBeFleet(config, flags));
  return single
    ? [(await openSource(config, flags)).cluster]
    : connectAll(config, flags, await chooseFleet(config, flags), true);
}
