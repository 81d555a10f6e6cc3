import type { Alert } from '../../../src/domain/alerts.ts';

const namespace = 'shop';
const since = '2026-01-01T09:00:00Z';
const brokeAt = '2026-01-01T09:30:00Z';
const podsEach = 3;
const kinds = ['healthy', 'bad-image', 'stranded'] as const;
const workloads = [0, 1, 2, 3, 4, 5].flatMap((n) => kinds.map((kind) => ({ kind, name: `${kind}-${n}` })));

type Workload = (typeof workloads)[number];

function metadataOf(name: string, app: string, owner?: { kind: string; name: string }): object {
  const ownerReferences = owner && [{ apiVersion: 'apps/v1', ...owner, uid: `uid-${owner.name}`, controller: true }];
  return { name, namespace, uid: `uid-${name}`, creationTimestamp: since, labels: { app }, ownerReferences };
}

function podName(workload: string, n: number): string {
  return `${workload}-7d4b9c6f58-x2k4${'bcd'[n]}`;
}

function objectsOf(workload: Workload): object[] {
  const { kind, name } = workload;
  const image = `registry.example.com/${name}:2`;
  const pull = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": not found` };
  const waiting = kind === 'bad-image' && pull;
  const healthy = kind === 'healthy';
  const containers = [{ name: 'app', image }];
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers } };
  const ready = healthy ? podsEach : 0;
  const controller = {
    apiVersion: 'apps/v1',
    spec: { replicas: podsEach, selector: { matchLabels: labels }, template },
    status: { replicas: podsEach, updatedReplicas: podsEach, readyReplicas: ready, availableReplicas: ready },
  };
  const state = waiting ? { waiting } : { running: { startedAt: since } };
  const replicaSet = { kind: 'ReplicaSet', name: `${name}-7d4b9c6f58` };
  const pods = Array.from({ length: podsEach }, (_, n) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: metadataOf(podName(name, n), name, replicaSet),
    spec: { nodeName: kind === 'stranded' ? 'lost' : 'sound', containers },
    status: {
      phase: waiting ? 'Pending' : 'Running',
      conditions: [{ type: 'Ready', status: healthy ? 'True' : 'False', lastTransitionTime: brokeAt }],
      containerStatuses: [{ name: 'app', image, ready: !waiting, restartCount: 0, state }],
    },
  }));
  return [
    { ...controller, kind: 'Deployment', metadata: metadataOf(name, name) },
    { ...controller, kind: 'ReplicaSet', metadata: metadataOf(replicaSet.name, name, { kind: 'Deployment', name }) },
    ...pods,
  ];
}

function nodeOf(name: string, ready: { status: string; reason: string }): object {
  const conditions = [{ type: 'Ready', ...ready, lastTransitionTime: brokeAt }];
  const metadata = { name, uid: `uid-${name}`, creationTimestamp: since };
  return { apiVersion: 'v1', kind: 'Node', metadata, spec: {}, status: { conditions } };
}

/** Healthy Deployments, Deployments with a fault each, and Deployments that share one: their node is lost. */
export function estate(): object {
  const nodes = [
    nodeOf('sound', { status: 'True', reason: 'KubeletReady' }),
    nodeOf('lost', { status: 'Unknown', reason: 'NodeStatusUnknown' }),
  ];
  return { apiVersion: 'v1', kind: 'List', items: [...nodes, ...workloads.flatMap(objectsOf)] };
}

/**
 * Every fourth alert is about the estate, so that incidents grow and merge throughout. The others have a subject of
 * their own, because a later alert about the same one would make up for a job that was lost.
 */
export function alertNumber(serial: number): Pick<Alert, 'labels' | 'startsAt'> {
  const labels = { namespace, serial: String(serial), severity: serial % 7 === 0 ? 'critical' : 'warning' };
  const startsAt = new Date().toISOString();
  const workload = serial % 4 === 0 ? workloads[Math.floor(serial / 40) % workloads.length] : undefined;
  if (workload && serial % 8 === 0) {
    const pod = podName(workload.name, serial % podsEach);
    return { startsAt, labels: { ...labels, alertname: 'KubePodNotReady', pod } };
  }
  const subject = workload ? { deployment: workload.name } : { namespace: 'retired', deployment: `app-${serial}` };
  return { startsAt, labels: { ...labels, alertname: 'KubeDeploymentReplicasMismatch', ...subject } };
}
