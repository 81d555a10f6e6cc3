import { groupBy } from '../diagnose/collections.ts';
import { ownerOf } from '../diagnose/graph/owners.ts';
import { isActive, isReady } from '../diagnose/graph/workloads.ts';
import { timeOf } from '../diagnose/time.ts';
import type { World } from '../diagnose/world.ts';
import { type KubeObject, nameOf, namespaceOf, type Pod, refKey } from '../domain/objects.ts';
import type { Gap } from '../domain/report.ts';
import { compareText, count } from '../domain/text.ts';

const MAX_WORKLOADS = 50;

/**
 * The keys of the workloads that look well and whose logs are left unread. Those in `revisit` are always read; then
 * come those that an alert names, then those that restarted or got a new pod most recently.
 */
export function skim(world: World, objects: readonly KubeObject[], revisit: ReadonlySet<string>): Set<string> {
  const active = (objects as Pod[]).filter((object) => object.kind === 'Pod' && isActive(object));
  const alerted = new Set(
    world.alerts.flatMap(({ labels }) => Object.values(labels).map((value) => `${labels.namespace}/${value}`)),
  );
  const isAlerted = (pod: Pod): boolean =>
    [nameOf(pod), ownerOf(world, pod).name].some((name) => alerted.has(`${namespaceOf(pod)}/${name}`));
  const well = [...groupBy(active, (pod) => refKey(ownerOf(world, pod)))]
    .filter(([key, pods]) => !revisit.has(key) && pods.every(isReady))
    .map(([key, pods]) => ({
      key,
      alerted: alerted.size > 0 && pods.some(isAlerted),
      stirred: lastStirred(pods),
    }))
    .sort((a, b) => Number(b.alerted) - Number(a.alerted) || b.stirred - a.stirred || compareText(a.key, b.key));
  return new Set(well.slice(MAX_WORKLOADS).map(({ key }) => key));
}

export function skimGap({ skimmed }: World): Gap[] {
  const reason = `The logs of ${count(skimmed.size, 'workload')} with every pod ready were not read. To read them, investigate a workload or a smaller scope.`;
  return skimmed.size > 0 ? [{ source: 'kubernetes', reason }] : [];
}

function lastStirred(pods: readonly Pod[]): number {
  return pods
    .flatMap(({ metadata, status }) => [
      metadata?.creationTimestamp,
      ...(status?.containerStatuses ?? []).map(({ lastState }) => lastState?.terminated?.finishedAt),
    ])
    .reduce((last, time) => Math.max(last, timeOf(time) ?? 0), 0);
}
