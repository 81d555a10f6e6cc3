import { controllerOf, ownerOf } from '../../../diagnose/graph/owners.ts';
import { workloadKinds } from '../../../diagnose/graph/workloads.ts';
import type { World } from '../../../diagnose/world.ts';
import { valueAt } from '../../../domain/field-paths.ts';
import { builtIn } from '../../../domain/kinds.ts';
import { type KubeObject, type Pod, type PodTemplate, type Ref, refKey, refOf } from '../../../domain/objects.ts';
import { listed } from './inventory.ts';

/** Something that makes pods, or a bare pod. */
export interface Template {
  ref: Ref;
  /** Where the template was read: the object of `ref`, or one of its pods if that object is of a kind that is not read. */
  source: KubeObject;
  /** The template's place in `source`. Empty for a pod. */
  path: string[];
  /** The pod that it makes. */
  pod: Pod;
  /** Its pods that have not finished. Admission may have added to them. */
  running: Pod[];
}

const kinds = [...workloadKinds, 'ReplicaSet', 'Pod'] as const;

function templateOf(ref: Ref, source: KubeObject): Template {
  const inJob = source.kind === 'CronJob' ? ['spec', 'jobTemplate'] : [];
  const path = source.kind === 'Pod' ? [] : [...inJob, 'spec', 'template'];
  const { metadata, spec } = (valueAt(source, path) ?? {}) as PodTemplate;
  return { ref, source, path, pod: { metadata: { ...metadata, namespace: ref.namespace }, spec }, running: [] };
}

/** A Job of a CronJob and a ReplicaSet of a Deployment are copies, often of an older template. */
function isCopy(object: KubeObject): boolean {
  const controller = controllerOf(object);
  return object.kind === 'ReplicaSet' ? controller !== undefined : controller?.kind === 'CronJob';
}

/** One for each workload in the namespace, or in all, whether or not it has pods now. */
export function templatesIn(world: World, namespace: string): Template[] {
  return world.memo(`audit templates ${namespace}`, () => {
    const pending = kinds.filter((kind) =>
      world.isPending({ type: 'list', group: builtIn[kind].group, kind, namespace }),
    );
    const objects = kinds.flatMap((kind): KubeObject[] => listed(world, kind, namespace).value ?? []);
    // Once the lists are here, they answer every question about an owner.
    if (pending.length > 0) return [];
    // Few roles can read this kind. Without it, a ReplicationController is known by its pods.
    const legacy = world.peek({ type: 'list', group: '', kind: 'ReplicationController', namespace }).value ?? [];
    const templates = new Map<string, Template>();
    for (const object of [...legacy, ...objects]) {
      const isPod = object.kind === 'Pod';
      if (!isPod && isCopy(object)) continue;
      const ref = isPod ? world.optional(() => ownerOf(world, object)) : refOf(object);
      const isOwned = isPod && ref.kind !== 'Pod';
      if (isOwned && ['Succeeded', 'Failed'].includes((object as Pod).status?.phase ?? '')) continue;
      const template = templates.get(refKey(ref)) ?? templateOf(ref, object);
      templates.set(refKey(ref), template);
      if (isOwned) template.running.push(object as Pod);
    }
    return [...templates.values()];
  });
}

/** Whether a change to the template can be applied, and would last. */
export function isEditable({ source }: Template): boolean {
  return source.kind !== 'Pod' && source.kind !== 'Job' && !controllerOf(source);
}
