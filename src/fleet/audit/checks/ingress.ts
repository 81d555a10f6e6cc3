import { policiesIn } from '../../../diagnose/reach/blocked.ts';
import type { Policy } from '../../../diagnose/reach/policy.ts';
import type { World } from '../../../diagnose/world.ts';
import { describeRef, type Objects, type Pod, refOf } from '../../../domain/objects.ts';
import { unknown } from '../../../domain/reads.ts';
import { formatSelector } from '../../../domain/selectors.ts';
import { heldIn, isLeftOut } from './inventory.ts';

type Rule = NonNullable<NonNullable<Objects['NetworkPolicy']['spec']>['ingress']>[number];

/** A rule that admits pods of any namespace. */
export interface Opening {
  /** Follows "admits". */
  admits: string;
  /** No port and no label of the caller narrows it. */
  total: boolean;
}

const otherKinds = [
  { group: 'cilium.io', kind: 'CiliumNetworkPolicy', namespaced: true, judged: true },
  { group: 'cilium.io', kind: 'CiliumClusterwideNetworkPolicy', namespaced: false, judged: true },
  { group: 'crd.projectcalico.org', kind: 'NetworkPolicy', namespaced: true, judged: false },
  { group: 'crd.projectcalico.org', kind: 'GlobalNetworkPolicy', namespaced: false, judged: false },
  { group: 'projectcalico.org', kind: 'NetworkPolicy', namespaced: true, judged: false },
  { group: 'projectcalico.org', kind: 'GlobalNetworkPolicy', namespaced: false, judged: false },
  { group: 'policy.networking.k8s.io', kind: 'AdminNetworkPolicy', namespaced: false, judged: false },
  { group: 'policy.networking.k8s.io', kind: 'BaselineAdminNetworkPolicy', namespaced: false, judged: false },
];

/** Whether policies of another kind may hold there that cannot be read or judged. Each such kind is a gap. */
function isInDoubt(world: World, scope: string, namespace: string): boolean {
  const doubts = otherKinds.filter(({ group, kind, namespaced, judged }) => {
    const query = { type: 'list', group, kind, namespace: namespaced ? scope : '' } as const;
    const wide = world.peek(query);
    if (wide.state === 'absent' || isLeftOut(wide)) return false;
    if (wide.state === 'unknown') return world.read(query).state === 'unknown';
    if (judged || !(namespaced ? world.peek({ ...query, namespace }) : wide).value?.length) return false;
    const reason = `Lookout cannot judge ${kind}.${group}, so it cannot tell whether the namespaces under one are closed.`;
    world.doubt(unknown('unavailable', reason));
    return true;
  });
  return doubts.length > 0;
}

/** The policies that limit traffic into a namespace. `complete` is false when there may be more. */
export function ingressPolicies(
  world: World,
  place: { scope: string; namespace: string; declared: boolean },
): { policies: Policy[]; complete: boolean } {
  const known = heldIn(world, 'NetworkPolicy', place) !== undefined;
  const complete = !isInDoubt(world, place.scope, place.namespace) && known;
  const policies = known ? world.optional(() => policiesIn(world, place.namespace)) : [];
  return { policies: policies.filter(({ allows }) => allows.ingress), complete };
}

export function ingressRulesOf({ object }: Policy): Rule[] {
  return object.kind === 'NetworkPolicy' ? ((object as Objects['NetworkPolicy']).spec?.ingress ?? []) : [];
}

function ruleOpenings({ from = [], ports = [] }: Rule): Opening[] {
  const total = ports.length === 0;
  if (from.length === 0) return [{ admits: 'every source', total }];
  return from.flatMap(({ ipBlock, namespaceSelector, podSelector = {} }) => {
    // Exceptions are how the pods' own range is kept out.
    if (ipBlock) return ipBlock.cidr?.endsWith('/0') && !ipBlock.except?.length ? { admits: ipBlock.cidr, total } : [];
    if (!namespaceSelector || formatSelector(namespaceSelector)) return [];
    const labels = formatSelector(podSelector);
    return labels
      ? { admits: `pods of every namespace that label themselves ${labels}`, total: false }
      : { admits: 'every namespace', total };
  });
}

export function openingsOf(world: World, policy: Policy): Opening[] {
  if (policy.object.kind === 'NetworkPolicy') return ingressRulesOf(policy).flatMap(ruleOpenings);
  const stranger: Pod = { metadata: {} };
  const attempt = { peer: stranger, protocol: 'TCP' };
  return (policy.allows.ingress ?? []).flatMap((rule) => {
    const admitted = rule.peer(attempt);
    if (admitted === false) return [];
    if (admitted && !policy.denies.ingress?.length) {
      return { admits: 'every namespace', total: rule.port(attempt) === true };
    }
    world.doubt(unknown('unavailable', `Lookout cannot judge whom ${describeRef(refOf(policy.object))} admits.`));
    return [];
  });
}
