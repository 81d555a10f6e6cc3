import { messageOf, NoClusterError } from '../../domain/errors.ts';
import { findBuiltIn, type Kind } from '../../domain/kinds.ts';
import type { ClusterSource, ReadContext, SelfReviews } from '../../domain/ports.ts';
import type { GetQuery, ListQuery } from '../../domain/queries.ts';
import { present, type Read, unknown } from '../../domain/reads.ts';
import { listOf } from '../../domain/text.ts';
import { Client } from './client.ts';
import { Discovery, isSecret } from './discovery.ts';
import { quotable } from './failures.ts';
import { type Kubeconfig, kubeconfigPaths, loadKubeconfig } from './kubeconfig.ts';
import { streamLogs } from './logs.ts';
import { getObject, listObjects } from './objects.ts';
import { contextProfile, inClusterProfile, type Profile } from './profile.ts';
import { proxyFromEnv } from './proxy-choice.ts';
import { selfReviews } from './reviews.ts';
import { readVersion } from './version.ts';
import { watchKind, watchTimeoutMs } from './watch.ts';

interface Options {
  /** The cluster's name in reports. By default the context's name, or `in-cluster`. */
  name?: string;
  kubeconfig?: string;
  context?: string;
  /** The kubeconfig, if it was read already. */
  loaded?: Kubeconfig;
  timeoutMs?: number;
  /** For a command that reads many clusters: one HTTP/2 connection if it can, and time limits that allow for its load. */
  multiplex?: boolean;
  env?: NodeJS.ProcessEnv;
}

/** A live cluster, found as kubectl would find it. Makes no request, and throws LookoutError for bad settings. */
export async function connectCluster(options: Options): Promise<ClusterSource & { reviews: SelfReviews }> {
  const { env = process.env, timeoutMs = 10_000 } = options;
  const profile = await findProfile(options, env);
  const reachable = { ...profile, proxy: profile.proxy ?? proxyFromEnv(profile.server, env) };
  const client = new Client(reachable, { env, timeoutMs, multiplex: options.multiplex });
  // Watches are silent for minutes, and must neither take an investigation's turns nor count as its outage.
  let watcher: Client | undefined;
  const discovery = new Discovery(client);

  async function withKind<T>(
    query: GetQuery | ListQuery,
    context: ReadContext,
    read: (kind: Kind) => Promise<Read<T>>,
  ): Promise<Read<T>> {
    if (isSecret(query)) return unknown('forbidden', 'Lookout never reads Secrets.');
    const known = findBuiltIn(query);
    const kind = known ? present(known) : await discovery.find(query, context);
    return kind.state === 'present' ? read(kind.value) : kind;
  }

  return {
    name: options.name ?? profile.name,
    defaultNamespace: profile.namespace,
    context: options.context,
    live: true,
    now: () => Date.now(),
    get: (query, context) => settle(withKind(query, context, (kind) => getObject(client, kind, query, context))),
    list: (query, keep, context) =>
      settle(withKind(query, context, (kind) => listObjects(client, kind, query, keep, context))),
    logs: (query, onLine, context) => settle(streamLogs(client, query, onLine, context)),
    kinds: (context) => discovery.kinds(context),
    version: (context) => settle(readVersion(client, context)),
    watch(kind, observer, signal, onCall = () => {}) {
      watcher ??= new Client(reachable, { env, timeoutMs: watchTimeoutMs });
      return watchKind(watcher, kind, observer, { signal, onCall });
    },
    reviews: selfReviews(client),
    outage: () => client.outage(),
    close() {
      client.close();
      watcher?.close();
    },
  };
}

/** A read never throws, even when the caller's own callback does. */
function settle<T>(read: Promise<Read<T>>): Promise<Read<T>> {
  return read.catch((error: unknown) =>
    unknown('failed', `The cluster's answer could not be processed (${quotable(messageOf(error))}).`),
  );
}

async function findProfile({ kubeconfig, context, loaded }: Options, env: NodeJS.ProcessEnv): Promise<Profile> {
  const paths = kubeconfigPaths(kubeconfig, env);
  const config = loaded ?? (await loadKubeconfig(paths, kubeconfig ? 'refuse' : 'skip'));
  if (config.context.size > 0 || config.currentContext) return contextProfile(config, context);
  const pod = kubeconfig || context ? undefined : inClusterProfile(env);
  if (pod) return pod;
  const wanted = context ? `context ${JSON.stringify(context)}` : 'kubeconfig context';
  throw new NoClusterError('input', {
    message: `No cluster credentials: found no ${wanted} in ${listOf(paths.map((path) => JSON.stringify(path)))}.`,
    hint: 'Give --kubeconfig, read saved kubectl output with --from FILE, or try "lookout demo".',
  });
}
