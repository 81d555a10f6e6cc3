import { namespaceOf, type Pod } from '../../domain/objects.ts';
import { maxBy } from '../collections.ts';
import { timeOf } from '../time.ts';
import type { World } from '../world.ts';
import { fromCiliumPolicy } from './cilium-policy.ts';
import { fromNetworkPolicy } from './network-policy.ts';
import { type Attempt, allOf, anyOf, type Direction, type Policy } from './policy.ts';

export interface Block {
  /** Of the policies that isolate the pod, the one that comes nearest to admitting the connection. */
  policy: Policy;
  direction: Direction;
  /** `port`: the peer is admitted, on other ports. `peer`: others are admitted. `all`: nobody is. */
  reason: 'denied' | 'port' | 'peer' | 'all';
}

export interface Connection {
  client: Pod;
  /** Undefined for an address outside the cluster. */
  server?: Pod;
  port?: number;
  protocol: string;
}

export function policiesIn(world: World, namespace: string): Policy[] {
  return world.memo(`policies ${namespace}`, () => {
    const cilium = (kind: string, scope: string): Policy[] =>
      (world.peek({ type: 'list', group: 'cilium.io', kind, namespace: scope }).value ?? []).flatMap((each) =>
        fromCiliumPolicy(world, each),
      );
    return [
      ...(world.list('NetworkPolicy', namespace).value ?? []).map((each) => fromNetworkPolicy(world, each)),
      ...cilium('CiliumNetworkPolicy', namespace),
      ...cilium('CiliumClusterwideNetworkPolicy', ''),
    ];
  });
}

/** The policy that stops a connection, when that is certain. Whether the network enforces policies is not known. */
export function blockOf(world: World, { client, server, port, protocol }: Connection): Block | undefined {
  const out = blockAt(world, client, 'egress', { peer: server, server, port, protocol });
  // A pod on the host's network has the node's address, which policies treat in their own ways.
  return (
    out ??
    (server && !client.spec?.hostNetwork
      ? blockAt(world, server, 'ingress', { peer: client, server, port, protocol })
      : undefined)
  );
}

function blockAt(world: World, pod: Pod, direction: Direction, attempt: Attempt): Block | undefined {
  const policies = pod.spec?.hostNetwork
    ? []
    : policiesIn(world, namespaceOf(pod)).filter((policy) => policy.selects(pod));
  const denying = policies.find(({ denies }) =>
    denies[direction]?.some((rule) => rule.peer(attempt) && rule.port(attempt)),
  );
  if (denying) return { policy: denying, direction, reason: 'denied' };
  const isolating = policies.filter(({ allows }) => allows[direction]);
  const rules = isolating.flatMap(({ allows }) => allows[direction] ?? []);
  if (anyOf(rules.map((rule) => allOf([rule.peer(attempt), rule.port(attempt)]))) !== false) return undefined;
  const nearness = ({ allows, object }: Policy): number => {
    const scores = (allows[direction] ?? []).map((rule) => (rule.peer(attempt) ? 3 : rule.port(attempt) ? 2 : 1));
    return Math.max(0, ...scores) + (timeOf(object.metadata?.creationTimestamp) ?? 0) / 1e14;
  };
  const policy = maxBy(isolating, nearness);
  return (
    policy && { policy, direction, reason: nearness(policy) >= 3 ? 'port' : nearness(policy) >= 1 ? 'peer' : 'all' }
  );
}
