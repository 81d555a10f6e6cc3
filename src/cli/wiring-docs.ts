import type { ClusterSource } from '../domain/ports.ts';
import { present } from '../domain/reads.ts';
import type { Config } from './config/schema.ts';
import type { Library } from './docs.ts';

/** Gives clusters the configured docs. Nothing loads before a question, and the last cluster to close ends it. */
export function docsOf(config: Config): (cluster: ClusterSource) => ClusterSource {
  if (config.docs.length === 0) return (cluster) => cluster;
  let opening: Promise<Library> | undefined;
  const users = new Set<ClusterSource>();
  return (cluster) => {
    users.add(cluster);
    return {
      ...cluster,
      services: [...(cluster.services ?? []), 'docs'],
      signals(query, now, context) {
        if (query.type !== 'docs') return cluster.signals?.(query, now, context);
        opening ??= import('./docs.ts').then(({ openLibrary }) => openLibrary(config));
        return opening.then((library) => library.search(query.question, context.signal)).then(present);
      },
      close() {
        if (users.delete(cluster) && users.size === 0) opening?.then(({ close }) => close()).catch(() => undefined);
        cluster.close();
      },
    };
  };
}
