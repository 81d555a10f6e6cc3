import { isDeepStrictEqual } from 'node:util';
import { matrixRoom } from '../channels/matrix/room.ts';
import { isLongPoll } from '../channels/matrix/sync.ts';
import { createChannel, nameChannels, type Outlet } from '../channels/registry.ts';
import type { ThreadStore } from '../channels/threaded.ts';
import type { ChatRoom } from '../domain/chat.ts';
import type { HttpService } from '../domain/http.ts';
import type { ClusterSource, OutsideCall } from '../domain/ports.ts';
import { unknown } from '../domain/reads.ts';
import type { Route } from '../domain/threads.ts';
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
import { openSlack } from './slack.ts';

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
  const settings = sources.map(({ name: cluster, live }) => {
    const standsIn = !live && config.clusters.length === 1;
    return { cluster, alertmanager: config.clusters.find(({ name }) => standsIn || name === cluster)?.alertmanager };
  });
  for (const { cluster, alertmanager } of settings) {
    if (!alertmanager || alertmanagers.has(cluster)) continue;
    const sharing = settings.filter((each) => isDeepStrictEqual(each.alertmanager, alertmanager));
    const service = openHttpService(alertmanager, LARGEST_ALERT_LIST);
    const ask = activeAlerts(service);
    services.push(service);
    const observed: Alertmanager = async (signal) => {
      const read = await ask({ signal, onCall: (call) => telemetry.called(call, { cluster }) });
      const reason = read.state === 'unknown' ? createRedactor(config.redact.patterns).text(read.reason) : undefined;
      for (const each of signal.aborted ? [] : sharing) telemetry.sourceChanged(each.cluster, 'alertmanager', reason);
      return reason ? unknown('failed', reason) : read;
    };
    for (const each of sharing) alertmanagers.set(each.cluster, observed);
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

type NotifyEntry = Config['notify'][number];

interface Outbound {
  channels: Map<string, Channel>;
  routes: Map<string, Route>;
  /** The channels that have threads. */
  rooms: Map<string, { room: ChatRoom; settings: Extract<NotifyEntry, { type: 'matrix' | 'slack' }> }>;
  close(): void;
}

function openOutlet(entry: NotifyEntry, onCall: (call: OutsideCall) => void): Outlet {
  if (entry.type === 'slack') return { room: openSlack(entry, onCall) };
  const http = observedService(openHttpService(entry), 'notifications', (call) =>
    onCall(isLongPoll(call.path) ? { ...call, source: 'chat-sync' } : call),
  );
  if (entry.type !== 'matrix') return { type: entry.type, http };
  return { room: matrixRoom({ http, room: entry.room, timeout: entry.timeout }) };
}

/** The store is not used before the first message. */
export function openChannels(
  { notify, links, repositories, server: { publicUrl } }: Config,
  store: ThreadStore,
  onCall: Telemetry['called'],
  traces: Traces | undefined,
): Outbound {
  const opened: { close(): void }[] = [];
  const outbound: Outbound = {
    channels: new Map(),
    routes: new Map(),
    rooms: new Map(),
    close() {
      for (const each of opened) each.close();
    },
  };
  for (const [name, entry] of nameChannels(notify)) {
    const outlet = openOutlet(entry, (call) => onCall(call, { channel: name }));
    opened.push('room' in outlet ? outlet.room : outlet.http);
    const prefix = 'prefix' in entry ? entry.prefix : undefined;
    const interactive = 'users' in entry && entry.users.length > 0;
    const channel = createChannel(outlet, store, { links, repositories, publicUrl, prefix, interactive });
    outbound.channels.set(name, traces?.deliveries(name, channel) ?? channel);
    outbound.routes.set(name, { match: entry.match, chat: entry.type !== 'webhook' });
    if ('room' in outlet && 'users' in entry) outbound.rooms.set(name, { room: outlet.room, settings: entry });
  }
  return outbound;
}
