import { setTimeout as sleep } from 'node:timers/promises';
import { type ContainerStatus, type KubeEvent, nameOf, namespaceOf, type Pod } from '../../src/domain/objects.ts';
import type { ClusterSource, ReadContext } from '../../src/domain/ports.ts';
import type { ListQuery } from '../../src/domain/queries.ts';
import type { Wait } from '../../src/incidents/scenarios/schema.ts';

export function unmetered(): ReadContext {
  return { signal: AbortSignal.timeout(60_000), onCall: () => {} };
}

export function containersOf(pod: Pod): ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}

async function list<T>(cluster: ClusterSource, query: Omit<ListQuery, 'type' | 'group'>): Promise<T[]> {
  const read = await cluster.list({ type: 'list', group: '', ...query }, (item) => item as T, unmetered());
  return read.value ?? [];
}

function labelsOf(selector: string): Record<string, string> {
  return Object.fromEntries(selector.split(',').map((term) => (term.includes('=') ? term.split('=') : ['app', term])));
}

function statesOf(pod: Pod): string[] {
  const reasons = containersOf(pod).flatMap(({ state, lastState }) => [
    state?.waiting?.reason,
    state?.terminated?.reason,
    lastState?.terminated?.reason,
  ]);
  return [pod.status?.phase, pod.status?.reason, ...reasons].filter((reason) => reason !== undefined);
}

function restartsOf(pod: Pod): number {
  return Math.max(0, ...containersOf(pod).map(({ restartCount = 0 }) => restartCount));
}

async function countLines(cluster: ClusterSource, pod: Pod, pattern: RegExp): Promise<number> {
  let matches = 0;
  for (const { name: container = '' } of containersOf(pod)) {
    const query = { type: 'logs', namespace: namespaceOf(pod), pod: nameOf(pod), container, previous: false } as const;
    await cluster.logs(
      query,
      ({ text }) => {
        if (pattern.test(text)) matches++;
      },
      unmetered(),
    );
  }
  return matches;
}

async function countEvents(cluster: ClusterSource, namespace: string, pattern: RegExp): Promise<number> {
  const events = await list<KubeEvent>(cluster, { kind: 'Event', namespace });
  return events
    .filter(({ reason, message }) => pattern.test(`${reason}: ${message}`))
    .reduce((sum, event) => sum + (event.series?.count ?? event.count ?? 1), 0);
}

/** What is seen instead of the awaited state, or nothing once it holds. */
async function shortfall(cluster: ClusterSource, namespace: string, wait: Wait): Promise<string | undefined> {
  if (wait.event) {
    const seen = await countEvents(cluster, namespace, new RegExp(wait.event));
    if (seen < wait.times) return `${seen} such events`;
  }
  if (!wait.restarts && !wait.state && !wait.log) return undefined;
  const labels = wait.pods ? { matchLabels: labelsOf(wait.pods) } : undefined;
  const pods = await list<Pod>(cluster, { kind: 'Pod', namespace, labels });
  for (const pod of pods) {
    if (restartsOf(pod) < (wait.restarts ?? 0) || (wait.state && !statesOf(pod).includes(wait.state))) continue;
    if (!wait.log || (await countLines(cluster, pod, new RegExp(wait.log))) >= wait.times) return undefined;
  }
  const described = pods.map((pod) => `${nameOf(pod)} (${statesOf(pod).join(', ')}; ${restartsOf(pod)} restarts)`);
  return described.join(', ') || 'no such pod';
}

export async function waitFor(cluster: ClusterSource, namespace: string, wait: Wait): Promise<void> {
  const deadline = Date.now() + wait.timeout * 1000;
  for (;;) {
    const seen = await shortfall(cluster, namespace, wait);
    if (seen === undefined) return;
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${JSON.stringify(wait)}; saw ${seen}.`);
    await sleep(1500);
  }
}

export function lastSeen(event: KubeEvent): number {
  return Date.parse(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? '') || 0;
}

/**
 * A busy kubelet sends its events late, but in order. It has caught up once an event from after this call has
 * arrived, or once no more are coming.
 */
export async function waitForKubeletEvents(cluster: ClusterSource): Promise<void> {
  const start = Date.now();
  for (let before = ''; Date.now() - start < 120_000; await sleep(4000)) {
    const events = await list<KubeEvent>(cluster, { kind: 'Event', namespace: '', fields: { source: 'kubelet' } });
    const versions = events.map((event) => event.metadata?.resourceVersion).join();
    if (versions === before || events.some((event) => lastSeen(event) >= start - 1000)) return;
    before = versions;
  }
}
