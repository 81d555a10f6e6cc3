import type { ClusterSource, OutsideCall } from '../domain/ports.ts';
import type { Store } from '../domain/work.ts';
import { keepReviewing } from '../incidents/updates/reviewer.ts';
import type { Outputs } from '../server/telemetry-outputs.ts';
import { openForge } from '../sources/forges/open.ts';
import type { Config } from './config/schema.ts';

interface Parts {
  store: Store;
  clusters: readonly ClusterSource[];
  log: Outputs['log'];
  onCall: (call: OutsideCall) => void;
}

export function keepUpdateReviews(config: Config, { store, clusters, log, onCall }: Parts): { stop(): Promise<void> } {
  const reviewed = config.repositories.filter(({ reviewUpdates }) => reviewUpdates);
  return keepReviewing({
    store,
    clusters,
    forges: new Map(reviewed.map((repository) => [repository.name, openForge(repository, onCall)])),
    redact: config.redact.patterns,
    tell: (review) =>
      review.reason ? log.warn(review, 'An update was not reviewed') : log.info(review, 'Update reviewed'),
    now: Date.now,
    pauseMs: 1000,
  });
}
