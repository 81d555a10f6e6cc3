import { citeCommand } from '../../../diagnose/cite.ts';
import { kubectl } from '../../../diagnose/kubectl.ts';
import type { World } from '../../../diagnose/world.ts';
import { refTo } from '../../../domain/kinds.ts';
import { describeRef, nameOf, type Ref } from '../../../domain/objects.ts';
import { listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { ingressPolicies, openingsOf } from './ingress.ts';
import { isManifest, severityIn } from './inventory.ts';
import type { Template } from './templates.ts';

/** One finding for a namespace that is open throughout, and otherwise one for each workload that was missed. */
export function networkLapses(world: World, scope: string, namespace: string, templates: Template[]): Lapse[] {
  // No policy holds a pod on the node's network.
  const workloads = templates.filter(({ pod }) => !pod.spec?.hostNetwork);
  const declared = workloads.every(({ source }) => isManifest(source));
  if (workloads.length === 0) return [];
  const { policies, complete } = ingressPolicies(world, { scope, namespace, declared });
  if (!complete) return [];
  const lax = policies.filter((policy) => openingsOf(world, policy).some(({ total }) => total));
  const open = workloads.filter(
    ({ pod }) => lax.some((policy) => policy.selects(pod)) || !policies.some((policy) => policy.selects(pod)),
  );
  const names = (some: typeof policies): string => listOf(some.map(({ object }) => nameOf(object))) || 'none';
  const seen = `policies for ingress: ${names(policies)}${lax.length > 0 ? `\nadmit everything: ${names(lax)}` : ''}`;
  const lapse = (object: Ref, explanation: string): Lapse => ({
    cause: 'missing-network-policy',
    object,
    severity: severityIn(namespace, 'warning'),
    title: `${describeRef(object)} has no NetworkPolicy that limits who can connect`,
    explanation: lax.length > 0 ? `${explanation} Policies add up, and ${names(lax)} lets everything in.` : explanation,
    evidence: [citeCommand(namespace, ['get', 'networkpolicies'], seen)],
    remedy: {
      summary: 'Allow the callers that each workload has, then deny all other ingress to the namespace.',
      commands: [kubectl(namespace, 'describe', 'networkpolicies')],
    },
  });
  if (open.length < workloads.length) return open.map(({ ref }) => lapse(ref, 'Any pod of the cluster can reach it.'));
  const exposed = listOf(open.map(({ ref }) => describeRef(ref)));
  return [lapse(refTo('Namespace', '', namespace), `Any pod of the cluster can reach ${exposed}.`)];
}
