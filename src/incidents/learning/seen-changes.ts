import { type Edit, editsOf } from '../../diagnose/changes/history.ts';
import { type Revision, revisionsOf } from '../../diagnose/changes/revisions.ts';
import { rolloutsOf } from '../../diagnose/changes/rollout.ts';
import { rankFields } from '../../diagnose/changes/touches.ts';
import { collect } from '../../diagnose/collect.ts';
import { compact, uniqueBy } from '../../diagnose/collections.ts';
import type { Touches } from '../../diagnose/fault.ts';
import { type ConfigReference, configReferences } from '../../diagnose/graph/config-references.ts';
import { isWorkload, workloadAt } from '../../diagnose/graph/workloads.ts';
import { timeOf } from '../../diagnose/time.ts';
import { World } from '../../diagnose/world.ts';
import { NOT_KNOWN } from '../../domain/field-paths.ts';
import { refTo } from '../../domain/kinds.ts';
import { type Ref, refKey } from '../../domain/objects.ts';
import type { FieldChange, Finding } from '../../domain/report.ts';
import type { Gate } from '../../evidence/gate.ts';
import type { SeenChange } from '../../knowledge/memory/fixes.ts';
import { unnumbered } from '../recalled.ts';
import { dependsOnConfig, touchesOf } from './dependence.ts';

export interface Sight {
  changes: SeenChange[];
  /** `blind`: a fix would not show, for want of rights or of a live cluster. `failed`: another try may see more. */
  view: 'clear' | 'blind' | 'failed';
}

const controllers = /^(kube-controller-manager|kube-scheduler|kubelet|k3s)$/;
const restart = /\.annotations\b.*(restartedAt|checksum|hash)/i;

function lastWrite({ record }: Revision): number {
  const writes = record.metadata?.managedFields?.filter(({ subresource }) => subresource !== 'status') ?? [];
  return Math.max(0, ...writes.map(({ time }) => timeOf(time) ?? 0));
}

function changed(at: number, object: Ref, fields: readonly FieldChange[], touches: Touches): SeenChange[] {
  const ranked = rankFields(fields, touches).fields;
  if (ranked.length > 0) return [{ at, object, action: 'changed', fields: ranked }];
  return fields.some(({ path }) => restart.test(path)) ? [{ at, object, action: 'restarted', fields: [] }] : [];
}

function rollouts(world: World, ref: Ref, touches: Touches): SeenChange[] {
  const workload = workloadAt(world, ref);
  const revisions = revisionsOf(world, workload);
  return rolloutsOf(world, workload).flatMap(({ at, revision, fields }) => {
    const index = revisions.findIndex(({ number }) => String(number) === revision);
    const [after, before] = index < 0 ? [] : revisions.slice(index);
    // Undoing a rollout that stalled starts no pod, so the pods' age does not date it.
    const undone = after?.rollback && at <= (before?.at ?? 0);
    return changed(undone ? lastWrite(after) : at, ref, fields, touches);
  });
}

function edit({ at, action, author, fields, watched }: Edit, object: Ref, touches: Touches): SeenChange[] {
  if (controllers.test(author ?? '')) return [];
  // Deleting what fails ends its alerts, and mends nothing.
  if (action !== 'changed') return isWorkload(object) ? [] : [{ at, object, action, fields: [] }];
  if (watched) return changed(at, object, fields, touches);
  // These are all the fields that its author owns, changed or not. A template has a history of its own.
  const owned = fields.filter(({ path }) => !path.includes('.template.'));
  const blamed = owned.filter((field) => touches(field) > 1).map((field) => ({ ...field, from: NOT_KNOWN }));
  if (blamed.length > 0) return [{ at, object, action, fields: blamed }];
  const alone = isWorkload(object) ? owned.length === fields.length : true;
  return alone && owned.some(touches) ? [{ at, object, action, fields: [] }] : [];
}

function changesTo(world: World, ref: Ref, touches: Touches): SeenChange[] {
  const edits = editsOf(world, ref).flatMap((each) => edit(each, ref, touches));
  if (isWorkload(ref)) return [...edits, ...rollouts(world, ref, touches)];
  const at = timeOf(world.peek({ type: 'get', ...ref }).value?.metadata?.creationTimestamp);
  if (at === undefined || edits.some(({ action }) => action === 'created')) return edits;
  return [...edits, { at, object: ref, action: 'created', fields: [] }];
}

function configMapsOf(world: World, finding: Finding): ConfigReference[] {
  const { group, kind, namespace, name } = finding.object;
  if (!isWorkload(finding.object) || !dependsOnConfig(finding)) return [];
  const { template } = workloadAt(world, { group, kind, namespace, name });
  return configReferences(template?.spec).filter((each) => each.kind === 'ConfigMap');
}

/** The faulty object, what was blamed, the workloads whose reference to it could be mended, and its ConfigMaps. */
function objectsOf({ object, change, path }: Finding, maps: readonly ConfigReference[]): Ref[] {
  const users = path.map((step) => step.object).filter(isWorkload);
  const named = compact([object, change?.object, users.at(-1)]);
  const refs = named.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }));
  return uniqueBy([...refs, ...maps.map(({ name }) => refTo('ConfigMap', object.namespace, name))], refKey).filter(
    ({ kind }) => kind !== 'Secret' && kind !== 'Pod',
  );
}

/** Every change on record that could have ended the finding, redacted. */
export async function seeChanges(gate: Gate, finding: Finding): Promise<Sight> {
  if (!gate.cluster.live) return { changes: [], view: 'blind' };
  const world = new World(gate.now);
  const changes = await collect(world, gate, () => {
    const maps = configMapsOf(world, finding);
    return objectsOf(finding, maps).flatMap((ref) => {
      world.find(ref);
      return changesTo(world, ref, touchesOf(finding, ref, maps));
    });
  });
  const obstacles = world.blindspots().map(({ read }) => read.obstacle);
  const hidden = finding.object.kind === 'Secret' || obstacles.includes('forbidden');
  const view = obstacles.includes('failed') ? 'failed' : hidden ? 'blind' : 'clear';
  return { changes: unnumbered(gate.redactor.value(changes)), view };
}
