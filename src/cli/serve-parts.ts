import { createChannels } from '../channels/registry.ts';
import type { HttpService } from '../domain/http.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { unknown } from '../domain/reads.ts';
import type { Channel } from '../domain/work.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import type { Consultant } from '../incidents/consult.ts';
import type { Alertmanager } from '../incidents/reconcile.ts';
import type { Telemetry } from '../server/telemetry.ts';
import type { Traces } from '../server/telemetry-traces.ts';
import { activeAlerts } from '../sources/alertmanager/alertmanager.ts';
import { openHttpService } from '../sources/http.ts';
import { observedService } from '../sources/observed-http.ts';
import { type SharedCluster, shareCluster } from '../sources/shared/shared-cluster.ts';
import type { Config } from './config/schema.ts';

const LARGEST_ALERT_LIST = 64 * 2 ** 20;

/** Each cluster gets a cache and outage tracking of its own. */
export function shareClusters(
  sources: readonly ClusterSource[],
  config: Config,
  telemetry: Telemetry,
): SharedCluster[] {
  return sources.map((source) =>
    shareCluster(source, {
      onCall: (call) => telemetry.called(call, { cluster: source.name }),
      onState: (name, reason) =>
        telemetry.sourceChanged(source.name, name, reason && createRedactor(config.redact.patterns).text(reason)),
    }),
  );
}

/** By cluster name. A file stands in for the only cluster, whatever its name. */
export function openAlertmanagers(
  sources: readonly ClusterSource[],
  config: Config,
  telemetry: Telemetry,
): { alertmanagers: Map<string, Alertmanager>; close(): void } {
  const alertmanagers = new Map<string, Alertmanager>();
  const services: HttpService[] = [];
  for (const { name: cluster, live } of sources) {
    const standsIn = !live && config.clusters.length === 1;
    const { alertmanager } = config.clusters.find(({ name }) => standsIn || name === cluster) ?? {};
    if (!alertmanager) continue;
    const service = openHttpService(alertmanager, LARGEST_ALERT_LIST);
    const ask = activeAlerts(service);
    services.push(service);
    alertmanagers.set(cluster, async (signal) => {
      const read = await ask({ signal, onCall: (call) => telemetry.called(call, { cluster }) });
      const reason = read.state === 'unknown' ? createRedactor(config.redact.patterns).text(read.reason) : undefined;
      if (!signal.aborted) telemetry.sourceChanged(cluster, 'alertmanager', reason);
      return reason ? unknown('failed', reason) : read;
    });
  }
  return {
    alertmanagers,
    close() {
      for (const service of services) service.close();
    },
  };
}

/** Undefined when no model is to be used. */
export async function openModelWork(
  config: Config,
  telemetry: Telemetry,
): Promise<{ consultant: Consultant & { close(): Promise<void> }; concurrency: number } | undefined> {
  if (!config.model) return undefined;
  const { openConsultant } = await import('./consultant.ts');
  const consultant = await openConsultant(config, { onCall: (call) => telemetry.called(call) });
  return consultant && { consultant, concurrency: config.model.budget.concurrency };
}

export function openChannels(
  { notify }: Config,
  onCall: Telemetry['called'],
  traces: Traces | undefined,
): { channels: Map<string, Channel>; close(): void } {
  const receivers = notify.map((entry, index) => ({
    type: entry.type,
    http: observedService(openHttpService(entry), 'notifications', (call) =>
      onCall(call, { channel: names[index] ?? '' }),
    ),
  }));
  const channels = createChannels(receivers);
  const names: string[] = [...channels.keys()];
  if (traces) for (const [name, channel] of channels) channels.set(name, traces.deliveries(name, channel));
  return {
    channels,
    close() {
      for (const { http } of receivers) http.close();
    },
  };
}
