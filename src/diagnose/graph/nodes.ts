import type { Objects, Pod } from '../../domain/objects.ts';
import type { Read } from '../../domain/reads.ts';
import { isTrue } from '../conditions.ts';
import type { World } from '../world.ts';

export type Node = Objects['Node'];

/** Many identities may not read nodes, and a node is seldom the cause, so failing to read one is no gap. */
export function peekNode(world: World, name: string): Read<Node> {
  return world.optional(() => world.peek({ type: 'get', group: '', kind: 'Node', namespace: '', name })) as Read<Node>;
}

/** In every namespace. One node holds a few hundred at most. */
export function podsOn(world: World, node: string): Pod[] {
  return world.optional(() => world.list('Pod', '', { fields: { 'spec.nodeName': node } }).value) ?? [];
}

/** When a kubelet falls silent, the control plane marks its pods unready and leaves their containers as they were. */
export function looksFrozen(pod: Pod): boolean {
  const statuses = pod.status?.containerStatuses ?? [];
  return !isTrue(pod, 'Ready') && statuses.length > 0 && statuses.every(({ ready }) => ready);
}

/** The kubelet evicted the pod or would not admit it, so its containers' exits say nothing. */
export function endedByKubelet({ status }: Pod): boolean {
  return /^(Evicted|OutOf.+|UnexpectedAdmissionError|NodeAffinity|NodePorts|TopologyAffinityError|SMTAlignmentError|SysctlForbidden|AppArmor|PodOSNotSupported)$/.test(
    status?.reason ?? '',
  );
}
