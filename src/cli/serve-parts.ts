import { createChannels } from '../channels/registry.ts';
import type { HttpService } from '../domain/http.ts';
import type { ClusterSource } from '../domain/ports.ts';
import type { Channel } from '../domain/work.ts';
import { createRedactor } from '../evidence/redact/redactor.ts';
import type { Telemetry } from '../server/telemetry.ts';
import type { Traces } from '../server/telemetry-traces.ts';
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

/** By cluster name. A file may be of any cluster, so no Alertmanager is asked about it. */
export function openAlertmanagers(
  sources: readonly ClusterSource[],
  config: Config,
  telemetry: Telemetry,
): Map<string, HttpService> {
  const services = new Map<string, HttpService>();
  for (const { name: cluster, alertmanager } of config.clusters) {
    if (!alertmanager || !sources.some(({ name, live }) => live && name === cluster)) continue;
    const service = observedService(openHttpService(alertmanager, LARGEST_ALERT_LIST), 'alertmanager', (call) => {
      telemetry.called(call, { cluster });
      const reason = call.status === 0 ? 'Alertmanager did not answer.' : `Alertmanager answered ${call.status}.`;
      telemetry.sourceChanged(cluster, call.source, call.status === 200 ? undefined : reason);
    });
    services.set(cluster, service);
  }
  return services;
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
