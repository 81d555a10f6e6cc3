import { type LabelSelector, namespaceOf, type Objects, type Pod } from '../../domain/objects.ts';
import { selects } from '../../domain/selectors.ts';
import type { World } from '../world.ts';
import { type Attempt, allOf, anyOf, type Policy, type PolicyRule, type Verdict } from './policy.ts';
import { namedPort } from './ports.ts';

type NetworkPolicy = Objects['NetworkPolicy'];
type Egress = NonNullable<NonNullable<NetworkPolicy['spec']>['egress']>[number];
type Peer = NonNullable<Egress['to']>[number];
type Port = NonNullable<Egress['ports']>[number];

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** A namespace's labels. Its name label is known without reading it. */
export function namespaceLabels(
  world: World,
  namespace: string,
): { labels: Record<string, string | undefined>; complete: boolean } {
  const found = world.get('Namespace', '', namespace).value;
  return { labels: { ...found?.metadata?.labels, [NAME_LABEL]: namespace }, complete: found !== undefined };
}

function selectsNamespace(world: World, selector: LabelSelector, namespace: string): Verdict {
  const keys = [...Object.keys(selector.matchLabels ?? {}), ...(selector.matchExpressions ?? []).map(({ key }) => key)];
  if (keys.every((key) => key === NAME_LABEL)) return selects(selector, { [NAME_LABEL]: namespace });
  const { labels, complete } = namespaceLabels(world, namespace);
  return complete ? selects(selector, labels) : undefined;
}

function inBlock(ip: string, cidr = ''): boolean {
  const [base = '', bits = '32'] = cidr.split('/');
  const prefix = (address: string): number =>
    Math.floor(address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0) / 2 ** (32 - Number(bits)));
  return prefix(ip) === prefix(base);
}

/** In one peer, the namespace selector and the pod selector must both match. */
function matchesPeer(
  world: World,
  own: string,
  { ipBlock, namespaceSelector, podSelector }: Peer,
  pod: Pod | undefined,
): Verdict {
  if (ipBlock) {
    const ip = pod?.status?.podIP;
    return ip === undefined
      ? undefined
      : inBlock(ip, ipBlock.cidr) && !ipBlock.except?.some((cidr) => inBlock(ip, cidr));
  }
  if (!pod) return false;
  const namespace = namespaceSelector
    ? selectsNamespace(world, namespaceSelector, namespaceOf(pod))
    : namespaceOf(pod) === own;
  return allOf([namespace, selects(podSelector ?? {}, pod.metadata?.labels)]);
}

export function matchesPort({ port, endPort, protocol = 'TCP' }: Port, attempt: Attempt): Verdict {
  if (protocol !== attempt.protocol && protocol !== 'ANY') return false;
  if (port === undefined || Number(port) === 0) return true;
  const first = Number(port) || (attempt.server && namedPort(attempt.server, String(port)));
  if (attempt.port === undefined || (first === undefined && !attempt.server)) return undefined;
  return first !== undefined && attempt.port >= first && attempt.port <= (endPort ?? first);
}

export function fromNetworkPolicy(world: World, object: NetworkPolicy): Policy {
  const { podSelector = {}, ingress = [], egress = [], policyTypes } = object.spec ?? {};
  const own = namespaceOf(object);
  // An empty or missing list of peers or ports means all.
  const rule = (peers: Peer[] = [], ports: Port[] = []): PolicyRule => ({
    peer: ({ peer }) => peers.length === 0 || anyOf(peers.map((each) => matchesPeer(world, own, each, peer))),
    port: (attempt) => ports.length === 0 || anyOf(ports.map((each) => matchesPort(each, attempt))),
  });
  const types = policyTypes?.length ? policyTypes : ['Ingress', ...(egress.length ? ['Egress'] : [])];
  return {
    object,
    selects: (pod) => namespaceOf(pod) === own && selects(podSelector, pod.metadata?.labels),
    allows: {
      ingress: types.includes('Ingress') ? ingress.map(({ from, ports }) => rule(from, ports)) : undefined,
      egress: types.includes('Egress') ? egress.map(({ to, ports }) => rule(to, ports)) : undefined,
    },
    denies: {},
  };
}
