import type { Fault, Site } from '../../fault.ts';
import { type ContainerConfig, configOf } from '../../graph/config-items.ts';
import { containerSpecs } from '../../graph/containers.ts';
import type { World } from '../../world.ts';

/** What the failing container gets from ConfigMaps. */
export function configAt(world: World, { pod, container }: Site): ContainerConfig {
  const spec = containerSpecs(pod.spec).find(({ name }) => name === container);
  return spec ? world.optional(() => configOf(world, pod, spec)) : { items: [], whole: [] };
}

/** Makes the fault a symptom of one in a ConfigMap. */
export function withRoot(fault: Fault, root: Fault, link: string): Fault {
  return { ...fault, leads: [...(fault.leads ?? []), { link, fault: root, evidence: fault.evidence.slice(0, 2) }] };
}

export function hasConfigRoot({ leads = [] }: Fault): boolean {
  return leads.some((lead) => 'fault' in lead && lead.fault.object.kind === 'ConfigMap');
}
