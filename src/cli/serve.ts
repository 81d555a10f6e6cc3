import { setFlagsFromString } from 'node:v8';
import { linksFor } from '../channels/links.ts';
import { LookoutError } from '../domain/errors.ts';
import type { Store } from '../domain/work.ts';
import { investigate } from '../incidents/investigate.ts';
import { withJournal } from '../incidents/journal.ts';
import { withRecall } from '../incidents/recalled.ts';
import type { Worker } from '../incidents/worker.ts';
import { createRecall } from '../knowledge/memory/recall.ts';
import type { Access } from '../server/auth.ts';
import { startServer } from '../server/server.ts';
import { createTelemetry } from '../server/telemetry.ts';
import { type Outputs, openOutputs } from '../server/telemetry-outputs.ts';
import { openStore } from '../store/store.ts';
import { requireSeparateAgents } from './agents.ts';
import { loadConfig } from './config/load.ts';
import type { Config } from './config/schema.ts';
import { openMeaning } from './meaning.ts';
import { openAuditSchedule } from './serve-audits.ts';
import { guardIdentities } from './serve-identity.ts';
import { openAlertmanagers, openChannels, openModelWork, shareClusters } from './serve-parts.ts';
import { openProposals } from './serve-proposals.ts';
import { openBoard } from './serve-tasks.ts';
import { startUpkeep } from './serve-upkeep.ts';
import { openClusters, runbooksFor, type SourceFlags } from './wiring.ts';

function accessFrom(server: Config['server']): Access {
  if (server.webhookToken || server.webhookHmacSecret) return server;
  throw new LookoutError('input', {
    message: 'server.webhookToken is not set, nor is webhookHmacSecret, and the webhooks never run without one.',
    hint: 'Put server: {webhookToken: "${WEBHOOK_TOKEN}"} in lookout.yaml, and give Alertmanager the same token.',
  });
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

async function run(config: Config, flags: SourceFlags, access: Access, outputs: Outputs): Promise<void> {
  const { log, traces } = outputs;
  const threads: Pick<Store, 'transact'> = { transact: (work) => store.transact(work) };
  const outbound = openChannels(config, threads, (call, party) => telemetry.called(call, party), traces);
  const channels = [...outbound.channels.keys()];
  const sources = await openClusters(config, flags);
  const store = await openStore(config.storage.url, { fleet: sources.length > 1 });
  const telemetry = createTelemetry(outputs, store, channels);
  const model = await openModelWork(config, telemetry);
  const identities = guardIdentities(sources, {
    required: config.server.requireReadOnlyIdentity,
    onCall: (call, cluster) => telemetry.called(call, { cluster }),
  });
  const shared = shareClusters(identities.clusters, config, telemetry);
  const meaning = await openMeaning(config, store, (call) => telemetry.called(call));
  const recall = createRecall({ store, meaning: meaning?.index, timeoutMs: config.memory.timeout });
  const clusters = shared
    .map(await runbooksFor(config))
    .map((cluster) => withRecall(withJournal(cluster, store.journal), recall));
  const senders = openAlertmanagers(sources, config, telemetry);
  const proposals = await openProposals(config, { store, clusters, telemetry, channels, routes: outbound.routes });
  let wakeRuns: (() => void) | undefined;
  const board = openBoard(config, {
    channels,
    store,
    clusters,
    telemetry,
    routes: outbound.routes,
    proposals: proposals?.desk,
    hasModel: model !== undefined,
    onQueued: () => wakeRuns?.(),
  });
  try {
    const audits = openAuditSchedule(config, board, telemetry);
    const stopping = stopSignal();
    await identities.beforeStart();
    const server = await startServer({
      listen: config.server.listen,
      access,
      store: board.store,
      tasks: board.desk,
      clusters,
      alertmanagers: senders.alertmanagers,
      channels: outbound.channels,
      routes: outbound.routes,
      rooms: outbound.rooms,
      investigate: traces?.investigations(investigate) ?? investigate,
      model,
      proposals: proposals?.desk,
      policy: config.alerts,
      sweep: config.sweep,
      links: (incident) => linksFor(incident, incident.report, config),
      traced: traces?.investigations,
      deadlines: config.deadlines,
      redact: config.redact.patterns,
      log,
      telemetry,
    });
    const { url } = server;
    log.info({ url, clusters: clusters.map(({ name }) => name), channels }, `Listening on ${url}`);
    identities.tellTo((level, cluster, message) => log[level]({ cluster }, message));
    for (const cluster of shared) cluster.probe();
    proposals?.wake();
    wakeRuns = server.wakeRuns;
    board.start();
    audits?.wake();
    const upkeep = startUpkeep(config, { store, clusters, channels, meaning, log, telemetry });
    const cause = await Promise.race([stopping, identities.refusal]);
    log.info(cause instanceof LookoutError ? { reason: cause.message } : { signal: cause }, 'Stopping');
    // They stop side by side, and all before the store and the sources close.
    const running: (Pick<Worker, 'stop'> | undefined)[] = [proposals, audits, board, ...upkeep, server];
    await Promise.all(running.map((part) => part?.stop(0)));
    if (cause instanceof LookoutError) throw cause;
  } finally {
    for (const part of [identities, ...clusters, senders, outbound, meaning, proposals]) part?.close();
    await Promise.all([store.close(), model?.consultant.close()]);
  }
  log.info('Stopped');
}

/** Resolves after a clean shutdown. */
export async function serve(flags: SourceFlags & { config?: string }): Promise<void> {
  // V8 would let the heap grow to four times what is live, which a pod's memory limit would have to allow for.
  setFlagsFromString('--heap-growing-percent=30');
  const config = await loadConfig(flags.config, process.env);
  const access = accessFrom(config.server);
  await requireSeparateAgents(config);
  const outputs = await openOutputs(config.telemetry);
  await run(config, flags, access, outputs).finally(outputs.close);
}
