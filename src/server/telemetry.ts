import type { Logger } from 'pino';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Backlog, Store } from '../domain/work.ts';
import type { Activity, Observe } from '../incidents/activity.ts';

/** The server's account of itself: log lines and Prometheus metrics. */
export interface Telemetry {
  log: Logger;
  observe: Observe;
  webhookAnswered(status: number): void;
  scrape(): Promise<{ contentType: string; text: string }>;
}

function createMetrics(registry: Registry) {
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `lookout_${name}_total`, help, labelNames, registers });
  const gauge = (name: string, help: string): Gauge => new Gauge({ name: `lookout_${name}`, help, registers });
  return {
    requests: counter('webhook_requests', 'Webhook requests, by the status of the answer.', 'code'),
    alerts: counter('alerts', 'Alerts in accepted requests, repeats included.', 'outcome'),
    investigations: counter('investigations', "Investigations, by the report's status or as failed.", 'outcome'),
    notifications: counter('notifications', 'Attempts to deliver a message.', 'channel', 'outcome'),
    storageErrors: counter('storage_errors', 'Database operations that failed.'),
    duration: new Histogram({
      name: 'lookout_investigation_duration_seconds',
      help: 'How long an investigation took.',
      buckets: [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120],
      registers,
    }),
    backlog: {
      jobs: gauge('queue_depth', 'Investigations that are waiting or running.'),
      messages: gauge('outbox_depth', 'Messages that are still to be delivered.'),
      setAside: gauge('outbox_set_aside', 'Messages that will not be tried again.'),
    } satisfies Record<keyof Backlog, Gauge>,
  };
}

function record(activity: Activity, metrics: ReturnType<typeof createMetrics>, log: Logger): void {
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
    case 'storage-failed':
      metrics.storageErrors.inc();
      log.error(fields, 'The database failed');
  }
}

export function createTelemetry(log: Logger, store: Store): Telemetry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const metrics = createMetrics(registry);
  return {
    log,
    observe: (activity) => record(activity, metrics, log),
    webhookAnswered: (code) => metrics.requests.inc({ code }),
    async scrape() {
      // The other metrics matter most when the database is failing.
      const backlog = await store.backlog().catch(() => undefined);
      for (const [name, gauge] of Object.entries(metrics.backlog)) {
        gauge.set(backlog?.[name as keyof Backlog] ?? Number.NaN);
      }
      return { contentType: registry.contentType, text: await registry.metrics() };
    },
  };
}
