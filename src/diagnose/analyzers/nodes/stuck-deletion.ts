import { describeRef, type KubeObject, refOf } from '../../../domain/objects.ts';
import { duration, listOf } from '../../../domain/text.ts';
import { citeEvents, citeObject } from '../../cite.ts';
import { eventsOf } from '../../events.ts';
import type { Fault } from '../../fault.ts';
import { kubectlOn } from '../../kubectl.ts';
import { ageOf, MINUTE, SECOND, timeOf } from '../../time.ts';
import type { World } from '../../world.ts';

/** Finalizers that wait for a cloud, a drain or other objects, which rightly takes minutes. */
const slow =
  /^(foregroundDeletion|orphan)$|load-balancer|k8s\.aws|gke\.io|crossplane|karpenter|cluster\.x-k8s|external-(provisioner|attacher)|argocd|fluxcd/;

/** How long past its deadline the object is. A pod's `deletionTimestamp` already includes its grace period. */
export function overdueBy(object: KubeObject, world: World): number {
  return ageOf(object.metadata?.deletionTimestamp, world.now);
}

/** An object that was deleted and that a finalizer still holds. */
export function stuckDeletion(object: KubeObject, world: World): Fault[] {
  const { deletionTimestamp, finalizers = [] } = object.metadata ?? {};
  if (!deletionTimestamp || finalizers.length === 0) return [];
  const overdue = overdueBy(object, world);
  if (overdue < (finalizers.every((name) => slow.test(name)) ? 10 * MINUTE : 25 * SECOND)) return [];
  const ref = refOf(object);
  const held = `${finalizers.length > 1 ? 'finalizers' : 'finalizer'} ${listOf(finalizers)}`;
  const warning = world.optional(() => eventsOf(world, object)).find(({ type }) => type === 'Warning');
  return [
    {
      cause: 'deletion-stuck',
      object: ref,
      severity: 'warning',
      confidence: 'high',
      title: `${describeRef(ref)} is stuck terminating: it is held by ${held}`,
      explanation: `It should have gone ${duration(overdue)} ago. It stays until the controller behind ${held} has cleaned up, so that controller is absent or failing.`,
      symptom: 'is stuck terminating',
      since: timeOf(deletionTimestamp),
      evidence: [citeObject(object, { deletionTimestamp, finalizers }, deletionTimestamp), ...citeEvents(warning)],
      remedy: {
        summary:
          'Restore the controller that owns the finalizer. If it is gone for good, do its cleanup by hand and then remove the finalizer.',
        commands: [kubectlOn(ref, 'describe')],
      },
    },
  ];
}
