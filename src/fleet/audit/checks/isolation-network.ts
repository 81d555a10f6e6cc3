import { citeCommand, citeObject } from '../../../diagnose/cite.ts';
import { kubectl, kubectlOn } from '../../../diagnose/kubectl.ts';
import type { Policy } from '../../../diagnose/reach/policy.ts';
import type { World } from '../../../diagnose/world.ts';
import { refTo } from '../../../domain/kinds.ts';
import { describeRef, type LabelSelector, nameOf, type Pod, refOf } from '../../../domain/objects.ts';
import { formatSelector, selects } from '../../../domain/selectors.ts';
import { listOf } from '../../../domain/text.ts';
import type { Lapse } from '../check.ts';
import { ingressPolicies, ingressRulesOf, type Opening, openingsOf } from './ingress.ts';
import type { TenantNamespace } from './isolation-tenants.ts';
import type { Template } from './templates.ts';

/** One tenant's namespace, among all of them. */
export interface Tenancy extends TenantNamespace {
  scope: string;
  namespace: string;
  declared: boolean;
  templates: Template[];
  all: ReadonlyMap<string, TenantNamespace>;
}

/** Up to five of the tenants that have a namespace which the selector picks. */
function tenantsPicked(world: World, selector: LabelSelector, all: Tenancy['all']): string[] {
  const { 'kubernetes.io/metadata.name': only, ...matchLabels } = selector.matchLabels ?? {};
  const names = only ? [only] : world.list('Namespace', '', { labels: { matchLabels } }).value?.map(nameOf);
  const picked = new Set<string>();
  for (const name of names ?? []) {
    const found = all.get(name);
    const labels = { ...found?.object?.metadata?.labels, 'kubernetes.io/metadata.name': name };
    if (found && selects(selector, labels) && picked.add(found.tenant).size === 5) break;
  }
  return [...picked];
}

/** A rule that names another tenant's pods, or a port for one tenant, is a deliberate link and no opening. */
function neighbourOpenings(world: World, policy: Policy, { tenant, all }: Tenancy): Opening[] {
  return ingressRulesOf(policy).flatMap(({ from = [], ports = [] }) =>
    from.flatMap(({ namespaceSelector, podSelector = {} }) => {
      const selector = formatSelector(namespaceSelector ?? {});
      if (!namespaceSelector || !selector || formatSelector(podSelector)) return [];
      const picked = world.memo(`audit tenants of ${selector}`, () => tenantsPicked(world, namespaceSelector, all));
      const others = picked.filter((each) => each !== tenant);
      if (others.length <= (ports.length > 0 ? 1 : 0)) return [];
      return { admits: `all pods of namespaces with ${selector}, such as tenant ${others[0]}'s`, total: false };
    }),
  );
}

function openPolicyLapse(world: World, policy: Policy, tenancy: Tenancy, pods: Pod[]): Lapse[] {
  if (!pods.some((pod) => policy.selects(pod)) && policy.object.kind !== 'NetworkPolicy') return [];
  const openings = [...openingsOf(world, policy), ...neighbourOpenings(world, policy, tenancy)];
  if (openings.length === 0) return [];
  const object = refOf(policy.object);
  return [
    {
      cause: 'tenant-open-policy',
      object,
      part: object.namespace ? undefined : tenancy.namespace,
      severity: openings.some(({ total }) => total) ? 'critical' : 'warning',
      title: `${describeRef(object)} opens namespace ${tenancy.namespace} to other tenants`,
      explanation: `It admits ${listOf([...new Set(openings.map(({ admits }) => admits))])}. Policies add up, so a default deny does not take that back for tenant ${tenancy.tenant}.`,
      evidence: [citeObject(policy.object, { spec: policy.object.spec })],
      remedy: {
        summary: 'Name the namespaces and pods that may connect, in one entry of `from`.',
        commands: [kubectlOn(object, 'edit')],
      },
    },
  ];
}

export function tenantNetworkLapses(world: World, tenancy: Tenancy): Lapse[] {
  const { namespace, tenant, templates } = tenancy;
  const { policies, complete } = ingressPolicies(world, tenancy);
  const unlabelled: Pod = { metadata: { namespace } };
  const pods = [unlabelled, ...templates.map(({ pod }) => pod)];
  const lapses = policies.flatMap((policy) => openPolicyLapse(world, policy, tenancy, pods));
  const isHeld = (pod: Pod): boolean => policies.some((policy) => policy.selects(pod));
  if (!complete || pods.every(isHeld)) return lapses;
  const exposed = templates.filter(({ pod }) => !isHeld(pod)).map(({ ref }) => describeRef(ref));
  const names = listOf(policies.map(({ object }) => nameOf(object))) || 'none';
  return [
    ...lapses,
    {
      cause: 'tenant-no-default-deny',
      object: refTo('Namespace', '', namespace),
      severity: exposed.length > 0 ? 'critical' : 'warning',
      title: `Namespace ${namespace} is not isolated from other tenants: it has no default deny`,
      explanation: `No policy limits ingress to all pods of tenant ${tenant} there, so other tenants can reach ${listOf(exposed) || 'the next workload that is added'}.`,
      evidence: [citeCommand(namespace, ['get', 'networkpolicies'], `policies for ingress: ${names}`)],
      remedy: {
        summary: "Add a NetworkPolicy with an empty podSelector that admits only the tenant's own namespaces.",
        commands: [kubectl(namespace, 'describe', 'networkpolicies')],
      },
    },
  ];
}
