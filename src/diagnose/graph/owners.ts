import { refTo } from '../../domain/kinds.ts';
import { groupOf, type KubeObject, namespaceOf, type Ref, refOf } from '../../domain/objects.ts';
import type { World } from '../world.ts';

/** The object's direct controller. A static pod's node is none. */
export function controllerOf(object: KubeObject): Ref | undefined {
  const owner = object.metadata?.ownerReferences?.find((reference) => reference.controller);
  if (!owner?.kind || !owner.name || owner.kind === 'Node') return undefined;
  return { namespace: namespaceOf(object), group: groupOf(owner.apiVersion), kind: owner.kind, name: owner.name };
}

/** The workload whose template makes this pod, ReplicaSet or Job; otherwise the object itself. */
export function ownerOf(world: World, object: KubeObject): Ref {
  const controller = ['Pod', 'ReplicaSet', 'Job'].includes(object.kind ?? '') ? controllerOf(object) : undefined;
  if (!controller) return refOf(object);
  if (object.kind === 'Job') return controller.kind === 'CronJob' ? controller : refOf(object);
  if (controller.kind !== 'ReplicaSet' && controller.kind !== 'Job') return controller;
  // Only a Deployment sets this label, and it names its ReplicaSets after it: no read is needed.
  const suffix = `-${object.metadata?.labels?.['pod-template-hash']}`;
  if (controller.kind === 'ReplicaSet' && controller.name.endsWith(suffix) && controller.name.length < 253) {
    return refTo('Deployment', controller.namespace, controller.name.slice(0, -suffix.length));
  }
  const parent = world.find(controller).value;
  return parent && parent.kind !== object.kind ? ownerOf(world, parent) : controller;
}
