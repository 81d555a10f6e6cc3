import { LookoutError, NoClusterError } from '../domain/errors.ts';
import { didYouMean } from '../domain/near.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { type Unknown, unknown } from '../domain/reads.ts';
import { listOf } from '../domain/text.ts';
import { type Kubeconfig, kubeconfigPaths, loadKubeconfig } from '../sources/kubernetes/kubeconfig.ts';
import type { Config } from './config/schema.ts';
import type { ClusterChoice, SourceFlags } from './wiring.ts';

/** Reads each kubeconfig once, however many clusters are in it. */
function kubeconfigs(): (path: string | undefined) => Promise<Kubeconfig> {
  const read = new Map<string | undefined, Promise<Kubeconfig>>();
  return (path) => {
    const loading = read.get(path) ?? loadKubeconfig(kubeconfigPaths(path, process.env), path ? 'refuse' : 'skip');
    read.set(path, loading);
    return loading;
  };
}

function everyContext({ context }: Kubeconfig, kubeconfig: string | undefined): ClusterChoice[] {
  if (context.size > 0) return [...context.keys()].map((name) => ({ context: name, kubeconfig }));
  throw new NoClusterError('input', {
    message: '--all-contexts found no context in the kubeconfig, and no configured cluster.',
    hint: 'Check --kubeconfig or KUBECONFIG.',
  });
}

function checkContext(name: string, { context }: Kubeconfig, { clusters }: Config): void {
  if (context.has(name)) return;
  const known = [...new Set([...clusters.map((cluster) => cluster.name), ...context.keys()])];
  const choose = known.length ? `Choose from ${listOf(known, 6)}.` : 'Check --kubeconfig or KUBECONFIG.';
  throw new LookoutError('input', {
    message: `The kubeconfig has no context ${JSON.stringify(name)}.`,
    hint: didYouMean(name, known) ?? choose,
  });
}

/**
 * Expands `--all-contexts`, refuses a context that was typed and does not exist, and gives each cluster its name,
 * context and kubeconfig. No name comes twice: a context that has a configured cluster's name means that cluster.
 */
export async function resolveFleet(
  chosen: ClusterChoice[],
  config: Config,
  flags: SourceFlags,
): Promise<ClusterChoice[]> {
  const load = kubeconfigs();
  const expands = flags.allContexts && config.clusters.length === 0;
  const choices = expands ? everyContext(await load(flags.kubeconfig), flags.kubeconfig) : chosen;
  if (choices.length > 1 && flags.prometheus !== undefined) {
    throw new LookoutError('input', {
      message: `--prometheus names the Prometheus of one cluster, and this would read ${choices.length}.`,
      hint: 'Choose one with --context, or give each its own in the configuration.',
    });
  }
  return Promise.all(
    choices.map(async (choice) => {
      if (choice.loaded) return choice;
      if (choice.name === undefined) {
        const loaded = await load(choice.kubeconfig);
        checkContext(choice.context ?? '', loaded, config);
        return { ...choice, name: choice.context, loaded };
      }
      // A configured cluster's own file that cannot be read is that cluster's trouble, and connecting names it.
      const loaded = await load(choice.kubeconfig).catch((error: unknown) => {
        if (flags.kubeconfig !== undefined) throw error;
      });
      return loaded ? { ...choice, context: choice.context ?? loaded.currentContext, loaded } : choice;
    }),
  );
}

/** A cluster whose settings cannot be used: each read fails, and says why. */
export function unusable(name: string, { message }: LookoutError): ClusterSource {
  const fail = async (): Promise<Unknown> => unknown('failed', message);
  return {
    name,
    defaultNamespace: 'default',
    live: true,
    now: () => Date.now(),
    get: fail,
    list: fail,
    logs: fail,
    kinds: fail,
    outage: () => ({ message }),
    close() {},
  };
}
