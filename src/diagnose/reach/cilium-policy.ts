import { type KubeObject, type LabelSelector, namespaceOf, type Pod } from '../../domain/objects.ts';
import { selects } from '../../domain/selectors.ts';
import { compact } from '../collections.ts';
import type { World } from '../world.ts';
import { matchesPort, namespaceLabels } from './network-policy.ts';
import { anyOf, type Direction, type Policy, type PolicyRule, type Verdict } from './policy.ts';

interface Rule extends Record<string, unknown> {
  toPorts?: { ports?: { port?: string; endPort?: number; protocol?: string }[] }[];
}

interface Spec extends Partial<Record<Direction | `${Direction}Deny`, Rule[]>> {
  endpointSelector?: LabelSelector;
  enableDefaultDeny?: Partial<Record<Direction, boolean>>;
}

const NAMESPACE = 'io.kubernetes.pod.namespace';
const NAMESPACE_LABELS = 'io.cilium.k8s.namespace.labels.';

/** Cilium sees a pod's namespace and account as labels, and a selector stays in its own namespace unless it names one. */
function selectsEndpoint(world: World, own: string, selector: LabelSelector, pod: Pod): Verdict {
  const plain = (key = ''): string => key.replace(/^(k8s|any):/, '');
  const matchLabels = Object.fromEntries(
    Object.entries(selector.matchLabels ?? {}).map(([key, value]) => [plain(key), value]),
  );
  const matchExpressions = (selector.matchExpressions ?? []).map((each) => ({ ...each, key: plain(each.key) }));
  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  const byNamespaceLabel = keys.some((key) => key.startsWith(NAMESPACE_LABELS));
  if (own && !byNamespaceLabel && !keys.includes(NAMESPACE) && namespaceOf(pod) !== own) return false;
  const namespace = byNamespaceLabel ? namespaceLabels(world, namespaceOf(pod)) : { labels: {}, complete: true };
  if (!namespace.complete || keys.includes('io.cilium.k8s.policy.cluster')) return undefined;
  return selects(
    { matchLabels, matchExpressions },
    {
      ...pod.metadata?.labels,
      ...Object.fromEntries(Object.entries(namespace.labels).map(([key, value]) => [NAMESPACE_LABELS + key, value])),
      [NAMESPACE]: namespaceOf(pod),
      'io.cilium.k8s.policy.serviceaccount': pod.spec?.serviceAccountName ?? 'default',
    },
  );
}

function toRule(world: World, own: string, rule: Rule): PolicyRule {
  const ports = (rule.toPorts ?? []).flatMap((each) => each.ports ?? []);
  const peers = Object.entries(rule).filter(([key]) => /^(from|to)(?!Ports)/.test(key));
  const admits = ([key, value]: [string, unknown], pod: Pod | undefined): Verdict => {
    if (key.endsWith('Endpoints'))
      return (
        pod !== undefined && anyOf((value as LabelSelector[]).map((each) => selectsEndpoint(world, own, each, pod)))
      );
    if (key.endsWith('Entities'))
      return (
        (value as string[]).some((entity) => entity === 'all' || entity === (pod ? 'cluster' : 'world')) ||
        (pod ? false : undefined)
      );
    // CIDR and DNS rules never match a pod; what a Service rule stands for is not worked out.
    return pod && /CIDR|FQDN/.test(key) ? false : undefined;
  };
  return {
    // A rule with ports alone admits every peer; an empty rule admits none.
    peer: ({ peer }) => (peers.length ? anyOf(peers.map((entry) => admits(entry, peer))) : ports.length > 0),
    port: (attempt) =>
      ports.length === 0 ||
      anyOf(ports.map((port) => matchesPort({ ...port, protocol: port.protocol ?? 'ANY' }, attempt))),
  };
}

/** A CiliumNetworkPolicy, or a cluster-wide one. */
export function fromCiliumPolicy(world: World, object: KubeObject): Policy[] {
  const own = namespaceOf(object);
  return compact<Spec>([object.spec as Spec | undefined, ...((object as { specs?: Spec[] }).specs ?? [])]).map(
    (spec) => {
      const rules = (list: Rule[] | undefined): PolicyRule[] => (list ?? []).map((rule) => toRule(world, own, rule));
      const allows = (direction: Direction): PolicyRule[] | undefined => {
        const isolates =
          (spec[direction]?.length || spec[`${direction}Deny`]?.length) &&
          spec.enableDefaultDeny?.[direction] !== false;
        return isolates ? rules(spec[direction]) : undefined;
      };
      return {
        object,
        selects: (pod) =>
          spec.endpointSelector !== undefined && selectsEndpoint(world, own, spec.endpointSelector, pod) === true,
        allows: { ingress: allows('ingress'), egress: allows('egress') },
        denies: { ingress: rules(spec.ingressDeny), egress: rules(spec.egressDeny) },
      };
    },
  );
}
