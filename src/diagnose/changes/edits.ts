import { diff } from '../../domain/field-paths.ts';
import { refTo } from '../../domain/kinds.ts';
import type { Ref } from '../../domain/objects.ts';
import { compact, maxBy } from '../collections.ts';
import type { Blame, Fault } from '../fault.ts';
import { isWorkload } from '../graph/workloads.ts';
import { kubectlOn } from '../kubectl.ts';
import { HOUR, MINUTE, SECOND, timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { blameEdit, editsOf, watchedEdits } from './history.ts';
import { rankFields } from './touches.ts';

/** Kinds that can break what worked merely by coming to exist. */
const restricts = /NetworkPolicy$|^(ResourceQuota|LimitRange|PodDisruptionBudget)$|WebhookConfiguration$/;

/** An edit of the object to fix. A workload's template and replicas have finders of their own. */
export function editChange({ object, touches, since }: Fault, world: World): Blame | undefined {
  if (!touches) return undefined;
  const onset = since ?? world.now;
  const blames = editsOf(world, object).flatMap((edit) => {
    const own = edit.fields.filter(
      ({ path }) => !isWorkload(object) || !/^spec\.(template|jobTemplate|replicas)\b/.test(path),
    );
    const { fields, weight } = rankFields(edit.action === 'changed' ? own : [], touches);
    // An onset is often only a lower bound, so the very field that failed counts even if it seems to come later.
    const timely = weight >= 2 ? onset - edit.at <= 24 * HOUR : edit.at <= onset + MINUTE && onset - edit.at <= HOUR;
    return weight > 0 && timely ? blameEdit(object, edit, fields, weight) : [];
  });
  return maxBy(blames, ({ weight }) => weight);
}

/** A restriction that is younger than what suffers from it. */
export function creationChange(fault: Fault, world: World, affected: readonly Ref[]): Blame | undefined {
  const ref = fault.object;
  const object = restricts.test(ref.kind) ? world.peek({ type: 'get', ...ref }).value : undefined;
  const at = timeOf(object?.metadata?.creationTimestamp);
  if (!object || at === undefined || (fault.since ?? world.now) - at > HOUR) return undefined;
  const victims = compact([...affected, fault.site?.workload.ref, ...(fault.victims ?? []).map((each) => each.object)]);
  const isOlder = (victim: Ref): boolean =>
    (timeOf(world.peek({ type: 'get', ...victim }).value?.metadata?.creationTimestamp) ?? at) < at - 2 * SECOND;
  if (!victims.slice(0, 8).some(isOlder)) return undefined;
  const author = object.metadata?.managedFields?.find(({ time }) => timeOf(time) === at)?.manager;
  const all = diff(undefined, object.spec, ['spec']);
  const touched = fault.touches ? rankFields(all, fault.touches).fields : [];
  const fields = touched.length ? touched : all.slice(0, 4);
  const blame = blameEdit(ref, { at, action: 'created', author, fields, watched: false }, fields, 1);
  return {
    ...blame,
    evidence: blame.evidence.map((each) => ({ ...each, query: kubectlOn(ref, 'get', '-o', 'yaml') })),
  };
}

/** The deletion of what is now missing. Only the journal knows of one. */
export function deletionChange({ cause, object, part }: Fault, world: World): Blame | undefined {
  const missing =
    cause === 'configmap-missing' ? refTo('ConfigMap', object.namespace, part?.split('/')[0] ?? '') : object;
  if (world.peek({ type: 'get', ...missing }).state !== 'absent') return undefined;
  const [last] = watchedEdits(world, missing);
  return last?.action === 'deleted' ? blameEdit(missing, last, last.fields.slice(0, 6), 2) : undefined;
}
