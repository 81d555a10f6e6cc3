import { LookoutError } from '../domain/errors.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Request } from '../domain/request.ts';
import type { Config } from './config/schema.ts';

/** The flags that say where to read from. They win over the configuration. */
export interface SourceFlags {
  from?: string[];
  context?: string;
  kubeconfig?: string;
}

type ClusterChoice = Partial<Config['clusters'][number]>;

/** `--context` picks the configured cluster of that context or name, else that context of the kubeconfig. */
export function chooseClusters({ clusters }: Config, { context, kubeconfig }: SourceFlags): ClusterChoice[] {
  if (context === undefined) return kubeconfig === undefined && clusters.length > 0 ? clusters : [{ kubeconfig }];
  const configured =
    clusters.find((cluster) => cluster.context === context) ?? clusters.find((cluster) => cluster.name === context);
  return [configured ? { ...configured, kubeconfig: kubeconfig ?? configured.kubeconfig } : { context, kubeconfig }];
}

async function connect(choice: ClusterChoice): Promise<ClusterSource> {
  const { connectCluster } = await import('../sources/kubernetes/connect.ts');
  return connectCluster(choice);
}

/** The one cluster that a command reads, and for a recording the request that made it. The caller closes it. */
export async function openCluster(
  config: Config,
  flags: SourceFlags,
): Promise<{ cluster: ClusterSource; request?: Request }> {
  if (flags.from?.length) {
    const { openFiles } = await import('../sources/files/open.ts');
    return openFiles(flags.from);
  }
  const choices = chooseClusters(config, flags);
  if (choices.length > 1) {
    throw new LookoutError('input', {
      message: `The configuration has ${choices.length} clusters.`,
      hint: `Choose one with --context: ${choices.map(({ name }) => name).join(', ')}.`,
    });
  }
  return { cluster: await connect(choices[0] ?? {}) };
}

/** Every cluster that the server watches: at least one, in the configuration's order. The caller closes them. */
export async function openClusters(config: Config, flags: SourceFlags): Promise<ClusterSource[]> {
  if (flags.from?.length) return [(await openCluster(config, flags)).cluster];
  return Promise.all(chooseClusters(config, flags).map(connect));
}
