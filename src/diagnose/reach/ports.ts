import type { Pod } from '../../domain/objects.ts';
import { containerSpecs } from '../graph/containers.ts';
import type { Service } from '../graph/services.ts';

export type ServicePort = NonNullable<NonNullable<Service['spec']>['ports']>[number];

export function namedPort(pod: Pod, name: string): number | undefined {
  return containerSpecs(pod.spec)
    .flatMap(({ ports }) => ports ?? [])
    .find((port) => port.name === name)?.containerPort;
}

/** The pod's port that receives this port of a Service; undefined for a name that the pod does not declare. */
export function targetOf({ port, targetPort = port }: ServicePort, pod: Pod): number | undefined {
  return typeof targetPort === 'string' ? Number(targetPort) || namedPort(pod, targetPort) : targetPort;
}
