import { describeRef, namespaceOf, type Pod, qualifiedName, refOf } from '../../../domain/objects.ts';
import { citeObject, inline } from '../../cite.ts';
import type { Fault } from '../../fault.ts';
import { ownerOf } from '../../graph/owners.ts';
import { podsBehind, type Service } from '../../graph/services.ts';
import { isActive, isReady } from '../../graph/workloads.ts';
import { kubectlOn } from '../../kubectl.ts';
import { type Block, blockOf, type Connection } from '../../reach/blocked.ts';
import { targetOf } from '../../reach/ports.ts';
import type { World } from '../../world.ts';

/** The connection that a call to a Service becomes: policies see the pod and its port, not the Service's. */
export function connectionTo(
  world: World,
  client: Pod,
  service: Service,
  port: number | undefined,
  protocol = 'TCP',
): Connection | undefined {
  const pods = podsBehind(world, service)?.value?.filter(isActive) ?? [];
  const server = pods.find(isReady) ?? pods[0];
  const ports = (service.spec?.ports ?? []).filter((each) => (each.protocol ?? 'TCP') === protocol);
  const offered =
    port === undefined ? (ports.length === 1 ? ports[0] : undefined) : ports.find((each) => each.port === port);
  return (
    server && {
      client,
      server,
      protocol,
      port: offered && service.spec?.clusterIP !== 'None' ? targetOf(offered, server) : (port ?? offered?.port),
    }
  );
}

/** The policy that stops the connection, as a fault. `called` names the far end. */
export function policyFault(world: World, connection: Connection | undefined, called: string): Fault | undefined {
  const block = connection && blockOf(world, connection);
  if (!block || !connection) return undefined;
  const { client, server, port, protocol } = connection;
  const { object } = block.policy;
  const ref = refOf(object);
  const caller = qualifiedName(ownerOf(world, client));
  const [guarded, peer] = block.direction === 'ingress' ? [server, client] : [client, server];
  const labels = Object.fromEntries(
    Object.entries(peer?.metadata?.labels ?? {}).filter(
      ([key]) => !/hash|generation|controller-uid|pod-(name|index)/.test(key),
    ),
  );
  const who = peer
    ? `pods labelled ${inline(labels)} in namespace ${namespaceOf(peer)}`
    : 'addresses outside the cluster';
  const on = port === undefined ? '' : ` on ${protocol} port ${port}`;
  const admit = `${block.direction} ${block.direction === 'ingress' ? 'from' : 'to'} ${who}${on}`;
  return {
    cause: 'network-policy-blocks',
    object: ref,
    severity: 'critical',
    confidence: 'high',
    title: `${describeRef(ref)} blocks ${caller} from reaching ${called}${on}`,
    explanation: `It selects the pods of ${guarded ? describeRef(ownerOf(world, guarded)) : called}, and ${why(block, admit)}.`,
    symptom: `blocks ${block.direction}`,
    evidence: [
      citeObject(object, { spec: object.spec ?? (object as { specs?: unknown }).specs }),
      ...(peer ? [citeObject(peer, { labels })] : []),
    ],
    remedy: {
      summary: block.reason === 'denied' ? 'Narrow the deny rule.' : `Allow ${admit}.`,
      commands: [kubectlOn(ref, 'edit')],
    },
    touches: ({ path }) => (path.startsWith('spec') ? 2 : 0),
  };
}

function why({ reason }: Block, admit: string): string {
  if (reason === 'denied') return `a deny rule matches ${admit}`;
  const detail = {
    port: ': that peer is allowed on other ports only, and a policy counts the pod port, not the Service port',
    peer: '',
    all: ': it has no rules, so it allows nothing',
  }[reason];
  return `no policy allows ${admit}${detail}`;
}
