import { ago, app, object, pod } from '../../../testing/cluster.ts';

/** A ready node with 4 cores. `conditions` maps types to statuses. */
export function node(name, { conditions = {}, labels = {}, spec = {}, metadata = {} } = {}) {
  return object('Node', name, {
    metadata: { labels: { 'kubernetes.io/hostname': name, ...labels }, ...metadata },
    spec,
    status: {
      allocatable: { cpu: '4', memory: '8Gi' },
      conditions: Object.entries({ Ready: 'True', ...conditions }).map(([type, status]) => ({
        type,
        status,
        lastTransitionTime: ago(200),
      })),
    },
  });
}

/** A pod with no node, which the scheduler refused for this reason, if one is given. */
export function pending(name, spec, reason?) {
  const message = `0/2 nodes are available: ${reason}.`;
  return object('Pod', name, {
    metadata: { creationTimestamp: ago(120), labels: { app: name } },
    spec: app({}, spec),
    status: { phase: 'Pending', conditions: reason ? [{ type: 'PodScheduled', status: 'False', message }] : [] },
  });
}

/** A pod on node-1 that waits for its volumes or its sandbox. */
export function creating(name, spec = {}) {
  return pod(name, app({}, spec), { app: { ready: false, state: { waiting: { reason: 'ContainerCreating' } } } });
}

export const told = ({ findings: [first] }) => `${first.title} ${first.explanation}`;
