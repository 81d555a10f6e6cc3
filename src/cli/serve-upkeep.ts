import type { ClusterSource, OutsideCall } from '../domain/ports.ts';
import { keepHouse } from '../incidents/housekeeping.ts';
import { keepJournal } from '../incidents/journal.ts';
import { keepLearning } from '../incidents/learning/learner.ts';
import { keepEmbedded } from '../knowledge/memory/meaning-upkeep.ts';
import type { Telemetry } from '../server/telemetry.ts';
import type { Outputs } from '../server/telemetry-outputs.ts';
import type { openStore } from '../store/store.ts';
import type { Config } from './config/schema.ts';
import type { openMeaning } from './meaning.ts';
import { keepPostmortems } from './postmortems.ts';
import { keepUpdateReviews } from './serve-updates.ts';

interface Parts {
  store: Awaited<ReturnType<typeof openStore>>;
  clusters: ClusterSource[];
  channels: string[];
  meaning: Awaited<ReturnType<typeof openMeaning>>;
  log: Outputs['log'];
  telemetry: Telemetry;
}

/** Starts the work that runs by itself beside the server. No part of it waits for another to stop. */
export function startUpkeep(config: Config, parts: Parts): { stop(): Promise<void> }[] {
  const { store, clusters, channels, meaning, log, telemetry } = parts;
  const { observe } = telemetry;
  const redact = config.redact.patterns;
  const onCall = (call: OutsideCall): void => telemetry.called(call);

  function onEmbedding(reason?: string): void {
    if (reason) log.warn({ reason }, 'Memory cannot be embedded');
    else log.info('Memory is being embedded again');
  }

  return [
    keepHouse({ store, channels, retentionMs: config.storage.retention, observe }),
    keepLearning({ store, clusters, redact, expireAfter: config.memory.expireAfter, observe }),
    keepPostmortems(config, { store, log, onCall }),
    keepUpdateReviews(config, { store, clusters, log, onCall }),
    keepJournal({
      clusters,
      store: store.journal,
      redact,
      onGap: (cluster, reason) => log.warn({ cluster, reason }, 'The change journal has a gap'),
    }),
    ...(meaning ? [keepEmbedded(meaning, onEmbedding)] : []),
  ];
}
