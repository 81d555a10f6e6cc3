import { findBuiltIn, type Kind } from '../../../domain/kinds.ts';
import type { World } from '../../world.ts';

const partOfKubernetes = /^(|apps|batch|autoscaling|policy|extensions|(?!gateway\.|snapshot\.).*\.k8s\.io)$/;
/** One for each pod, node or scan, or views that an aggregated API computes on each request. */
const bulky =
  /Reports?$|Metrics$|^Cilium(Endpoint(Slice)?|Identity|Node)$|^(IPAM\w+|BlockAffinity|WorkloadEndpoint|PackageManifest|UpdateRequest|SBOM\w+|Vulnerability\w+|\w+PodStatus|ImageStream(Tag|Image)|ImageTag|Image)$/;

/** The kinds beyond the built-in ones that the cluster serves, or that the input holds. */
export function servedKinds(world: World): Kind[] {
  return (world.optional(() => world.read({ type: 'kinds' })).value ?? []).filter((kind) => !findBuiltIn(kind));
}

/** Whether objects of the kind are worth reading for their status. */
export function isCustomResource({ group, kind }: Kind): boolean {
  return !partOfKubernetes.test(group) && !bulky.test(kind);
}
