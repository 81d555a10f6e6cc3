import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { createChannels } from '../channels/registry.ts';
import { LookoutError } from '../domain/errors.ts';
import { investigate } from '../incidents/investigate.ts';
import { keepJournal, withJournal } from '../incidents/journal.ts';
import type { Access } from '../server/auth.ts';
import { startServer } from '../server/server.ts';
import { openHttpService } from '../sources/http.ts';
import { openStore } from '../store/store.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { openClusters, type SourceFlags } from './wiring.ts';

function accessFrom(server: Config['server']): Access {
  if (server.webhookToken || server.webhookHmacSecret) return server;
  throw new LookoutError('input', {
    message: 'server.webhookToken is not set, nor is webhookHmacSecret, and the webhooks never run without one.',
    hint: 'Put server: {webhookToken: "${WEBHOOK_TOKEN}"} in lookout.yaml, and give Alertmanager the same token.',
  });
}

function createLog(): Logger {
  return pino(
    { base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination({ dest: process.stderr.fd, sync: true }),
  );
}

/** The first signal asks for a clean stop. A second one meets no handler, and ends the process. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    function onSignal(signal: NodeJS.Signals): void {
      process.off('SIGTERM', onSignal).off('SIGINT', onSignal);
      resolve(signal);
    }
    process.on('SIGTERM', onSignal).on('SIGINT', onSignal);
  });
}

/** Resolves after a clean shutdown. */
export async function serve(flags: SourceFlags & { config?: string }): Promise<void> {
  const config = await loadConfig(flags.config, process.env);
  const access = accessFrom(config.server);
  const receivers = config.notify.map((entry) => ({ type: entry.type, http: openHttpService(entry) }));
  const channels = createChannels(receivers);
  const sources = await openClusters(config, flags);
  const store = await openStore(config.storage.url);
  const clusters = sources.map((cluster) => withJournal(cluster, store.journal));
  const log = createLog();
  try {
    const stopping = stopSignal();
    const { listen } = config.server;
    const redact = config.redact.patterns;
    const { url, stop } = await startServer({ listen, access, store, clusters, channels, investigate, redact, log });
    log.info(
      { url, clusters: clusters.map(({ name }) => name), channels: [...channels.keys()] },
      `Listening on ${url}`,
    );
    const journal = keepJournal({
      clusters,
      store: store.journal,
      redact,
      onGap: (cluster, reason) => log.warn({ cluster, reason }, 'The change journal has a gap'),
    });
    log.info({ signal: await stopping }, 'Stopping');
    await Promise.all([journal.stop(), stop()]);
  } finally {
    for (const cluster of clusters) cluster.close();
    for (const { http } of receivers) http.close();
    await store.close();
  }
  log.info('Stopped');
}
