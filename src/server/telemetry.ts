import type { Logger } from 'pino';
import { Registry } from 'prom-client';
import { outcomeOf } from '../domain/calls.ts';
import type { OutsideCall } from '../domain/ports.ts';
import type { Store } from '../domain/work.ts';
import type { Activity, Observe } from '../incidents/activity.ts';
import { backlogGauges } from './telemetry-backlog.ts';
import { createMetrics, type Metrics } from './telemetry-metrics.ts';
import type { Outputs } from './telemetry-outputs.ts';

/** The server's account of itself: log lines, audit lines and Prometheus metrics. */
export interface Telemetry {
  log: Logger;
  observe: Observe;
  webhookAnswered(status: number): void;
  called(call: OutsideCall, party?: { cluster: string } | { channel: string }): void;
  /** A source that is down has a reason. */
  sourceChanged(cluster: string, source: string, reason: string | undefined): void;
  /** Answers whatever the database does. */
  scrape(): Promise<{ contentType: string; text: string }>;
}

function record(activity: Activity, metrics: Metrics, log: Logger): void {
  const { type, ...fields } = activity;
  switch (activity.type) {
    case 'received':
      metrics.alerts.inc({ outcome: 'stored' }, activity.alerts);
      metrics.alerts.inc({ outcome: 'ignored' }, activity.ignored);
      break;
    case 'alerts-truncated':
      metrics.alerts.inc({ outcome: 'truncated' }, activity.alerts);
      log.warn(fields, 'The sender left alerts out. Raise its max_alerts');
      break;
    case 'alert-set-aside':
      log.error(fields, 'An alert could not be admitted, and is set aside in the inbox');
      break;
    case 'investigated':
      metrics.investigations.inc({ outcome: activity.status });
      metrics.duration.observe(activity.ms / 1000);
      log.info(fields, 'Report stored');
      break;
    case 'investigation-failed':
      metrics.investigations.inc({ outcome: 'failed' });
      log.error(fields, 'Investigation failed');
      break;
    case 'delivery':
      metrics.notifications.inc({ channel: activity.channel, outcome: activity.delivery.outcome });
      if (activity.delivery.outcome === 'sent') log.info(fields, 'Message delivered');
      else if (activity.delivery.outcome === 'retry') log.warn(fields, 'Message not delivered; it will be tried again');
      else log.error(fields, 'Message set aside');
      break;
    case 'model-called':
      metrics.modelCalls.inc({ finish: activity.finish });
      metrics.tokens.inc({ direction: 'input' }, activity.input);
      metrics.tokens.inc({ direction: 'output' }, activity.output);
      break;
    case 'run-ended':
      metrics.runs.inc({ outcome: activity.outcome });
      if (activity.outcome === 'failed') log.warn(fields, 'Run failed');
      else log.info(fields, 'Run ended');
      break;
    case 'run-decided':
      log.info(fields, activity.approved ? 'A call was approved' : 'A call was refused');
      break;
    case 'task-changed':
      metrics.tasks.inc({ state: activity.state });
      log[activity.reason === null ? 'info' : 'warn'](fields, 'Task changed');
      break;
    case 'learning-failed':
      log.warn(fields, 'An incident could not be learnt from');
      break;
    case 'proposal-changed':
      metrics.proposals.inc({ state: activity.state });
      log.info(fields, 'Proposal changed');
      break;
    case 'proposal-decided':
      if (activity.refused) log.warn(fields, 'A decision on a proposal was refused');
      else log.info(fields, activity.approved ? 'A proposal was approved' : 'A proposal was denied');
      break;
    case 'not-proposed':
      log.info(fields, 'No fix was proposed');
      break;
    case 'proposal-stalled':
      metrics.proposalErrors.inc();
      log.warn(fields, "A proposal's step failed; it will be tried again");
      break;
    case 'memory-changed':
      log.info(fields, 'Memory changed');
      break;
    case 'chat-handled':
      metrics.chatRequests.inc({ outcome: activity.refused ? 'refused' : 'handled' });
      log.info({ ...fields, question: undefined }, activity.refused ? 'Chat request refused' : 'Chat request handled');
      break;
    case 'chat-listening':
      metrics.chatListening.set({ channel: activity.channel }, Number(activity.reason === undefined));
      if (activity.reason === undefined) log.info(fields, 'Listening to a channel');
      else log.error(fields, 'A channel cannot be heard');
      break;
    case 'storage-failed':
      metrics.storageErrors.inc();
      log.error(fields, 'The database failed');
  }
}

export function createTelemetry(
  { log, audit, lost }: Pick<Outputs, 'log'> & Partial<Outputs>,
  store: Store,
  channels: readonly string[],
): Telemetry {
  const registry = new Registry();
  const metrics = createMetrics(registry, channels);
  const refreshBacklog = backlogGauges(registry, store);
  const down = new Set<string>();
  function addToAudit(fields: object): void {
    audit?.write(`${JSON.stringify({ time: new Date().toISOString(), ...fields })}\n`);
  }
  return {
    log,
    observe(activity) {
      record(activity, metrics, log);
      const { type, ...fields } = activity;
      if (type === 'run-decided') addToAudit({ source: 'approval', ...fields });
      if (type === 'proposal-decided') addToAudit({ source: 'approval', ...fields });
      if (type === 'proposal-changed') addToAudit({ source: 'proposal', ...fields });
      if (type === 'task-changed') addToAudit({ source: 'task', ...fields });
      if (type === 'chat-handled') addToAudit({ source: 'chat', ...fields });
      if (type === 'memory-changed') addToAudit({ source: 'memory', ...fields });
    },
    webhookAnswered: (code) => metrics.requests.inc({ code }),
    called(call, party) {
      const { source } = call;
      metrics.calls.inc({ source, outcome: outcomeOf(call) });
      const waits = source === 'chat-sync' || /[?&]watch=true/.test(call.path);
      if (!waits) metrics.callDuration.observe({ source }, call.ms / 1000);
      addToAudit({ ...party, ...call });
    },
    sourceChanged(cluster, source, reason) {
      metrics.sourceUp.set({ cluster, source }, Number(reason === undefined));
      const key = `${source} ${cluster}`;
      if (reason === undefined && down.delete(key)) log.info({ cluster, source }, 'A source is back');
      if (reason === undefined || down.has(key)) return;
      down.add(key);
      log.error({ cluster, source, reason }, 'A source is down');
    },
    async scrape() {
      await refreshBacklog();
      for (const [output, total] of Object.entries(lost?.() ?? {})) {
        metrics.lost.remove({ output });
        metrics.lost.inc({ output }, total);
      }
      return { contentType: registry.contentType, text: await registry.metrics() };
    },
  };
}
