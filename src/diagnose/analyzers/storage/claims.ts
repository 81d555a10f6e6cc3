import { nameOf, namespaceOf, type Objects, type Pod, refOf } from '../../../domain/objects.ts';
import { compact } from '../../collections.ts';
import type { Lead } from '../../fault.ts';
import type { World } from '../../world.ts';

export type Claim = Objects['PersistentVolumeClaim'];
export type Volume = Objects['PersistentVolume'];

/** Including the claims that are made for its ephemeral volumes. */
export function claimNames(pod: Pod): string[] {
  return (pod.spec?.volumes ?? []).flatMap(
    ({ name, persistentVolumeClaim, ephemeral }) =>
      persistentVolumeClaim?.claimName ?? (ephemeral ? `${nameOf(pod)}-${name}` : []),
  );
}

/** The volumes that the pod's claims are bound to, as far as they can be read. */
export function volumesOf(pod: Pod, world: World): Volume[] {
  return world.optional(() =>
    compact<Volume>(
      claimNames(pod).map((name) => {
        const claim = world.get('PersistentVolumeClaim', namespaceOf(pod), name).value;
        return world.get('PersistentVolume', '', claim?.spec?.volumeName ?? '').value;
      }),
    ),
  );
}

export function usersOf(world: World, namespace: string, claim: string): Pod[] {
  return (world.list('Pod', namespace).value ?? []).filter((pod) => claimNames(pod).includes(claim));
}

/** Leads to the driver's own workloads, where they are short of pods. They are known by a word of the driver's name. */
export function driverLeads(world: World, driver: string, namespace: string): Lead[] {
  const words = driver
    .split(/[./]/)
    .filter((word) => word.length > 2 && !/^(csi|com|k8s|org|storage|kubernetes|example)$/.test(word));
  const places = new Set(['kube-system', namespace]);
  return world.optional(() =>
    [...places]
      .flatMap((place) => [
        ...(world.list('Deployment', place).value ?? []).filter(({ status }) => !status?.readyReplicas),
        ...(world.list('DaemonSet', place).value ?? []).filter(({ status }) => status?.numberUnavailable),
      ])
      .filter((each) => /csi|provisioner/.test(nameOf(each)) && words.some((word) => nameOf(each).includes(word)))
      .map((each) => ({ link: `needs the driver ${driver}`, to: refOf(each) })),
  );
}
