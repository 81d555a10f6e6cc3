import type { World } from '../../../diagnose/world.ts';
import { builtIn } from '../../../domain/kinds.ts';
import type { BuiltIn, KubeObject, Objects } from '../../../domain/objects.ts';
import type { Read } from '../../../domain/reads.ts';
import type { Severity } from '../../../domain/report.ts';

/** Named one by one: "payment-system" is somebody's application. */
const systemNamespace =
  /^((kube|openshift|gke|cattle)-.+|openshift|(calico|cilium|gmp|longhorn|metallb)-system|calico-apiserver|tigera-operator|local-path-storage)$/;

/** Whether the namespace holds the cluster's own components, which need their powers and come as they are. */
export function isSystem(namespace: string): boolean {
  return systemNamespace.test(namespace);
}

export function severityIn(namespace: string, severity: Severity): Severity {
  return isSystem(namespace) ? 'info' : severity;
}

export function isLeftOut(read: Read<unknown>): boolean {
  return read.state === 'unknown' && read.obstacle === 'left-out';
}

/** Written by a person, and not saved from a cluster. */
export function isManifest({ metadata }: KubeObject): boolean {
  return !metadata?.uid && !metadata?.resourceVersion;
}

/** A list whose failure is a gap. That a file lacks the kind is only a minor one. */
export function listed<K extends BuiltIn>(world: World, kind: K, namespace: string): Read<Objects[K][]> {
  const { group, namespaced } = builtIn[kind];
  const list = (): Read<Objects[K][]> => world.list(kind, namespace);
  const read = world.peek({ type: 'list', group, kind, namespace: namespaced ? namespace : '' });
  return isLeftOut(read) ? world.optional(list) : list();
}

/**
 * What a namespace has of a kind, read with one list for the whole scope. Undefined when that is not known.
 * Manifests declare all that there is to be, so what they leave out is missing. A dump shows that only if it holds the
 * kind for some namespace.
 */
export function heldIn<K extends BuiltIn>(
  world: World,
  kind: K,
  { scope, namespace, declared }: { scope: string; namespace: string; declared: boolean },
): Objects[K][] | undefined {
  const wide = listed(world, kind, scope);
  const read = wide.state === 'present' ? listed(world, kind, namespace) : wide;
  if (read.state !== 'unknown') return read.value ?? [];
  return (declared || wide.state === 'present') && isLeftOut(read) ? [] : undefined;
}
