// What `lookout demo --serve` shows. Every recording is of a real cluster. Only the first comes with the alert that
// Alertmanager sent; the other alerts are staged, and say so in their names and annotations.

import { type Alert, fingerprintOf } from '../domain/alerts.ts';
import type { ClusterSource, SignalSource } from '../domain/ports.ts';
import { iso } from '../domain/text.ts';
import { sweepAlertName } from '../incidents/special-alerts.ts';
import { openFiles } from '../sources/files/open.ts';
import { readAlerts } from './alert-file.ts';
import { shipped } from './demo.ts';

export interface Story {
  cluster: ClusterSource;
  alerts: Alert[];
  /** Whether its alerts resolve once it has been reported. */
  ends?: boolean;
}

const MINUTE = 60_000;
const description = 'Staged by lookout demo, over a recording of a real cluster. No Alertmanager sent it.';
const leaking = { container: 'tracker', namespace: 'parcels', pod: 'tracker-74dc7db458-6nwm4' };
const memoryUse = `container_memory_rss{container="${leaking.container}", namespace="${leaking.namespace}", pod="${leaking.pod}"}`;

/** Each recording has a time of its own, so each is a cluster of its own. */
async function story(scenario: string, name: string, given: Record<string, string>): Promise<Story> {
  const { cluster } = await openFiles([shipped(`demo-${scenario}.json.gz`)], { name });
  const labels = { severity: 'warning', ...given, cluster: name };
  const alert = { fingerprint: fingerprintOf(labels), labels, annotations: { description } };
  return { cluster, alerts: [{ ...alert, status: 'firing', startsAt: iso(cluster.now()) }] };
}

async function realAlert(): Promise<Story> {
  const { cluster } = await openFiles([shipped('demo-recording.json.gz')]);
  return { cluster, alerts: await readAlerts(shipped('demo-alert.json'), cluster.now()) };
}

/** The recording holds ten minutes of the container's memory, which answer a question about any stretch of it. */
function withMetric({ cluster, alerts }: Story): Story {
  const recorded = { type: 'promql', expr: memoryUse, range: { seconds: 600, step: 5 } } as const;
  const signals: SignalSource = (query, ...rest) => {
    const plotted = query.type === 'promql' && query.range && query.expr.startsWith('container_memory_rss{');
    return cluster.signals?.(plotted ? recorded : query, ...rest);
  };
  const generatorURL = `/graph?${new URLSearchParams({ 'g0.expr': `${memoryUse} > 64 * 1024 * 1024` })}`;
  return { cluster: { ...cluster, signals }, alerts: alerts.map((alert) => ({ ...alert, generatorURL })) };
}

function flapping({ cluster, alerts }: Story, now: number): Story {
  const episodes = alerts.flatMap((alert) => [
    ...[50, 41, 33, 22, 12].flatMap((ago): Alert[] => {
      const firing = { ...alert, startsAt: iso(now - ago * MINUTE) };
      return [firing, { ...firing, status: 'resolved', endsAt: iso(now - (ago - 2) * MINUTE) }];
    }),
    { ...alert, startsAt: iso(now - MINUTE) },
  ]);
  return { cluster, alerts: episodes };
}

/** In the order in which they are told, so the last is at the top of the list. */
export function openStories(now: number): Promise<Story[]> {
  const about = (alertname: string, namespace: string, deployment: string) => ({ alertname, namespace, deployment });
  return Promise.all([
    story('two-unrelated-faults', 'lab-travel', {
      alertname: sweepAlertName,
      severity: 'info',
      sweep_namespace: 'travel',
    }),
    story('oom-limit-lowered', 'lab-catalog', about('DemoPodsRestarting', 'catalog', 'catalog')).then((told) => ({
      ...told,
      ends: true,
    })),
    story('healthy-noisy-web', 'lab-brochures', about('DemoFlapping', 'brochures', 'site')).then((told) =>
      flapping(told, now),
    ),
    story('memory-leak-in-metrics', 'lab-parcels', { alertname: 'DemoMemoryHigh', ...leaking }).then(withMetric),
    realAlert(),
    story('chain-across-namespaces', 'lab-clinic', {
      ...about('DemoReplicasUnavailable', 'clinic', 'portal'),
      severity: 'critical',
    }),
    story('webhook-backend-down', 'lab-bookings', {
      ...about('DemoRolloutStuck', 'travel', 'bookings'),
      severity: 'critical',
    }),
  ]);
}
