import { type KubeObject, namespaceOf, type Objects, refOf } from '../../domain/objects.ts';
import { parseQuantity } from '../../domain/quantity.ts';
import { count } from '../../domain/text.ts';
import { citeCommand } from '../cite.ts';
import type { Sample } from '../series.ts';
import { DAY, SECOND, timeOf } from '../time.ts';
import { judge, type Verdict } from './filling.ts';
import { quotaHolder, quotas } from './gauges.ts';
import type { Sight } from './sight.ts';
import { HISTORY } from './trend.ts';

/** Kinds that stay once made, so that their ages are the quota's history. Pods and Jobs are replaced, and look ever new. */
const lasting = new Map<string, 'PersistentVolumeClaim' | 'Service'>([
  ['persistentvolumeclaims', 'PersistentVolumeClaim'],
  ['count/persistentvolumeclaims', 'PersistentVolumeClaim'],
  ['requests.storage', 'PersistentVolumeClaim'],
  ['services', 'Service'],
  ['count/services', 'Service'],
]);

function amountOf(object: KubeObject, resource: string): number {
  if (resource !== 'requests.storage') return 1;
  return parseQuantity((object as Objects['PersistentVolumeClaim']).spec?.resources?.requests?.storage);
}

/** Forecasts that need no metrics. */
export function quotasByAge(sight: Sight): Verdict[] {
  const { world, namespace, found } = sight;
  const query = { type: 'list', group: '', kind: 'ResourceQuota', namespace } as const;
  const read = world.peek(query);
  if (read.state === 'unknown' && read.obstacle === 'left-out') return [];
  const exceeded = new Set(found.map(({ cause, object }) => cause === 'quota-exceeded' && object.namespace));
  return (world.list('ResourceQuota', namespace).value ?? [])
    .filter((quota) => !exceeded.has(namespaceOf(quota)))
    .flatMap((quota) => Object.keys(quota.status?.hard ?? {}).flatMap((resource) => byAge(sight, quota, resource)));
}

function byAge(sight: Sight, quota: Objects['ResourceQuota'], resource: string): Verdict[] {
  const { world } = sight;
  const [kind, ref] = [lasting.get(resource), refOf(quota)];
  const [used, hard] = [quota.status?.used?.[resource], quota.status?.hard?.[resource]];
  if (!kind || !(parseQuantity(used) > 0 && parseQuantity(hard) > 0)) return [];
  const start = world.now - HISTORY.seconds * SECOND;
  const made = (world.list(kind, ref.namespace).value ?? [])
    .map((object) => ({ at: timeOf(object.metadata?.creationTimestamp) ?? 0, value: amountOf(object, resource) }))
    .sort((a, b) => b.at - a.at);
  const recent = made.filter(({ at }) => at > start);
  // With nothing older, these may only have replaced others, as previews do.
  if (recent.length === made.length) return [];
  const samples: Sample[] = [];
  let [level, next] = [parseQuantity(used), 0];
  for (let at = world.now; at >= start; at -= HISTORY.step * SECOND) {
    for (; (recent[next]?.at ?? 0) > at; next += 1) level -= recent[next]?.value ?? 0;
    samples.push({ at, value: level / parseQuantity(hard) });
  }
  const excerpt = `${resource}: ${used} of ${hard} used; ${count(recent.length, kind)} made in the last 8 days`;
  const cited = citeCommand(ref.namespace, ['get', `resourcequota,${kind.toLowerCase()}`], excerpt);
  const verdicts = judge(sight, quotaHolder(ref, resource, `${hard}`), quotas.horizon, samples.reverse(), cited);
  // Those that were deleted leave no trace, so only growth that has lasted the week is believed.
  return verdicts.filter(({ fault, left }) => left === 0 || (fault?.since ?? world.now) < start + 2.5 * DAY);
}
