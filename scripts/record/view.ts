import { type KubeEvent, type KubeObject, nameOf, namespaceOf } from '../../src/domain/objects.ts';
import type { ClusterSource } from '../../src/domain/ports.ts';
import { absent, mapRead } from '../../src/domain/reads.ts';
import type { Scenario } from '../../src/incidents/scenarios/schema.ts';
import { ownerLabel } from './steps.ts';
import { lastSeen } from './wait.ts';

const system = ['kube-system', 'kube-node-lease'];

/** The lab as it would be if this scenario, begun at `since`, were the only one ever staged in it. */
export function viewOf(cluster: ClusterSource, scenario: Scenario, since: number): ClusterSource {
  const namespaces = [...scenario.namespace, ...scenario.include, ...system];

  function isVisible(object: KubeObject): boolean {
    const namespace = namespaceOf(object);
    if (scenario.namespace.includes(namespace)) return true;
    if (object.kind === 'Namespace') return [...namespaces, 'default'].includes(nameOf(object));
    if (object.kind === 'Event') {
      const event: KubeEvent = object;
      return lastSeen(event) >= since && (namespaces.includes(namespace) || event.involvedObject?.kind === 'Node');
    }
    // Events about nodes live in `default`, which otherwise holds only the API server's own Service.
    if (namespace === 'default') return ['kubernetes', 'default'].includes(nameOf(object));
    if (namespace) return namespaces.includes(namespace);
    const owner = object.metadata?.labels?.[ownerLabel];
    return owner === undefined || owner === scenario.namespace[0];
  }

  return {
    name: cluster.name,
    defaultNamespace: scenario.namespace[0],
    live: cluster.live,
    now: () => cluster.now(),
    async get(query, context) {
      const read = await cluster.get(query, context);
      return read.value && !isVisible(read.value) ? absent : read;
    },
    async list(query, keep, context) {
      const read = await cluster.list(query, (item) => (isVisible(item) ? { kept: keep(item) } : undefined), context);
      return mapRead(read, (items) => items.flatMap((item) => (item ? [item.kept] : [])));
    },
    logs: (query, onLine, context) => cluster.logs(query, onLine, context),
    kinds: (context) => cluster.kinds(context),
    outage: () => cluster.outage(),
    close: () => {},
  };
}
