import { fingerprintOf } from '../../src/domain/alerts.ts';
import { brokenApp, estateOf, type Manifest } from './estate.ts';

type Labels = Record<string, string>;

const startsAt = new Date().toISOString();
const expression = encodeURIComponent('max_over_time(kube_pod_container_status_waiting_reason{job="ksm"}[5m]) >= 1');

/** What Alertmanager sends for one group, with text of the length that kube-prometheus's rules have. */
export function bodyOf(group: readonly Labels[]): string {
  const alerts = group.map((labels) => ({
    status: 'firing',
    labels,
    annotations: {
      summary: 'The workload is not in its expected state.',
      description: `${labels.namespace}/${labels.pod ?? labels.deployment} has been unwell for longer than 15 minutes.`,
      runbook_url: `https://runbooks.example.com/kubernetes/${labels.alertname?.toLowerCase()}`,
    },
    startsAt,
    endsAt: '0001-01-01T00:00:00Z',
    generatorURL: `http://prometheus.example.com:9090/graph?g0.expr=${expression}&g0.tab=1`,
    fingerprint: fingerprintOf(labels),
  }));
  const groupLabels = { alertname: group[0]?.alertname };
  const envelope = { version: '4', receiver: 'lookout', status: 'firing', truncatedAlerts: 0, groupLabels };
  return JSON.stringify({ ...envelope, externalURL: 'http://alertmanager.example.com:9093', alerts });
}

function placeOf(serial: number): { namespace: string; name: string } {
  return { namespace: `team-${serial % 500}`, name: `service-${serial}` };
}

/** A Deployment, its ReplicaSet and its one pod, which cannot pull its image. */
export function distinctWorkload(serial: number): object[] {
  const { namespace, name } = placeOf(serial);
  const [labels, image] = [{ app: name }, `registry.example.com/${name}:2`];
  const podSpec = { containers: [{ name: 'app', image }] };
  const spec = { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
  const waiting = { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": not found` };
  const status = {
    phase: 'Pending',
    conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: startsAt }],
    containerStatuses: [{ name: 'app', image, ready: false, restartCount: 0, state: { waiting } }],
  };
  const chain = [
    { apiVersion: 'apps/v1', kind: 'Deployment', name },
    { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${name}-7d9f8c6b54` },
    { apiVersion: 'v1', kind: 'Pod', name: `${name}-7d9f8c6b54-x2x9k` },
  ].map((link) => ({ ...link, uid: link.name, controller: true }));
  return chain.map(({ apiVersion, kind, name, uid }, index) => ({
    apiVersion,
    kind,
    metadata: { name, namespace, uid, labels, ownerReferences: chain.slice(0, index).slice(-1) },
    ...(kind === 'Pod' ? { spec: podSpec, status } : { spec, status: { replicas: 1, unavailableReplicas: 1 } }),
  }));
}

/** Each serial number names a Deployment of its own, so no two share an incident, a report or a message. */
export function distinctAlert(serial: number, severity = 'warning'): Labels {
  const { namespace, name: deployment } = placeOf(serial);
  return { alertname: 'KubeDeploymentReplicasMismatch', severity, job: 'kube-state-metrics', namespace, deployment };
}

/** One Deployment whose pods run out of memory, and an alert for each pod. */
export function brokenDeployment(podCount: number): { objects: Manifest[]; alerts: Labels[] } {
  const own = estateOf(2000, 10_250)[brokenApp.index + 1] ?? [];
  const model = own.find(({ kind }) => kind === 'Pod');
  if (!model) throw new Error('The estate has no broken app.');
  const letters = 'bcdfghjklmnpqrstvwxz';
  const pods = Array.from({ length: podCount }, (_, serial) => {
    const suffix = [...serial.toString(20).padStart(5, '0')].map((digit) => letters[Number.parseInt(digit, 20)]);
    const name = model.metadata.name.replace(/[^-]+$/, suffix.join(''));
    return { ...model, metadata: { ...model.metadata, name, uid: `pod-${serial}` } };
  });
  const shared = { alertname: 'KubePodCrashLooping', severity: 'warning', namespace: brokenApp.namespace };
  return {
    objects: [...own.filter(({ kind }) => ['ConfigMap', 'Deployment', 'ReplicaSet'].includes(kind)), ...pods],
    alerts: pods.map(({ metadata }) => ({ ...shared, job: 'kube-state-metrics', pod: metadata.name })),
  };
}
