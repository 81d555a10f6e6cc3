// A cluster's worth of objects, as its controllers and kubelets would have written them.
import { createHash } from 'node:crypto';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; uid?: string; labels?: Record<string, string> } & Record<
    string,
    unknown
  >;
  status?: object;
  [field: string]: unknown;
}

type Ailment = 'image' | 'memory' | 'selector';

interface App {
  index: number;
  name: string;
  namespace: string;
  replicas: number;
  ailment?: Ailment;
}

const namespaceCount = 50;
const usualReplicas = 5;
const podsPerNode = 50;
const ailments = new Map<number, Ailment>([
  [107, 'image'],
  [311, 'memory'],
  [523, 'selector'],
  [742, 'image'],
  [958, 'memory'],
]);
const [created, ended] = [3 * 86_400, 40].map((seconds) =>
  new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, ''),
);

function digest(text: string, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

function appAt(index: number): App {
  const namespace = `team-${index % namespaceCount}`;
  return { index, name: `app-${index}`, namespace, replicas: usualReplicas, ailment: ailments.get(index) };
}

/** The objects to fix, the same at every size, as `namespace/Kind/name`. */
export const broken = [...ailments].map(([index, ailment]) => {
  const { namespace, name } = appAt(index);
  return `${namespace}/${ailment === 'selector' ? 'Service' : 'Deployment'}/${name}`;
});

export const brokenApp = appAt(311);

export const containerLog = Array.from(
  { length: 200 },
  (_, line) => `${ended} level=info msg="GET /orders/${1000 + line * 7}" status=200 duration=${3 + (line % 9)}ms\n`,
).join('');

function manifest(
  type: string,
  { name, namespace }: { name: string; namespace?: string },
  metadata: object,
  rest: object,
): Manifest {
  const [apiVersion = '', kind = ''] = type.split(' ');
  const uid = digest(`${kind} ${name}`, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { apiVersion, kind, metadata: { name, namespace, uid, creationTimestamp: created, ...metadata }, ...rest };
}

function ownedBy({ apiVersion, kind, metadata: { name, uid } }: Manifest): object[] {
  return [{ apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true }];
}

function condition(type: string, holds: boolean, reason?: string): object {
  return { type, status: holds ? 'True' : 'False', reason, lastTransitionTime: created };
}

function node(index: number, kubeletPort: number): Manifest {
  const name = `node-${index}`;
  const capacity = { cpu: '32', memory: '128Gi', pods: '110' };
  const pressures = ['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => condition(type, false));
  const labels = { 'kubernetes.io/hostname': name, 'topology.kubernetes.io/zone': `zone-${index % 3}` };
  const status = {
    capacity,
    allocatable: capacity,
    conditions: [...pressures, condition('Ready', true, 'KubeletReady')],
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: kubeletPort } },
  };
  return manifest('v1 Node', { name }, { labels }, { spec: {}, status });
}

function podSpec({ name }: App, version: number): object {
  const probe = { httpGet: { path: '/healthz', port: 'http' }, periodSeconds: 10 };
  const container = {
    name: 'app',
    image: `registry.test/${name}:1.${version}.0`,
    args: ['--listen=:8080', '--log-format=logfmt'],
    ports: [{ name: 'http', containerPort: 8080, protocol: 'TCP' }],
    env: [
      { name: 'SERVICE_NAME', value: name },
      { name: 'LOG_LEVEL', valueFrom: { configMapKeyRef: { name, key: 'level' } } },
      { name: 'API_TOKEN', valueFrom: { secretKeyRef: { name, key: 'token' } } },
    ],
    resources: { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } },
    readinessProbe: probe,
    livenessProbe: probe,
    volumeMounts: [{ name: 'scratch', mountPath: '/tmp' }],
  };
  return { containers: [container], volumes: [{ name: 'scratch', emptyDir: {} }] };
}

function runs({ ailment }: App): boolean {
  return ailment !== 'image' && ailment !== 'memory';
}

function podStatus(app: App, name: string, podIP: string): object {
  const image = `registry.test/${app.name}:1.2.0`;
  const ready = runs(app);
  const states = {
    image: {
      state: { waiting: { reason: 'ImagePullBackOff', message: `Back-off pulling image "${image}": not found` } },
    },
    memory: {
      restartCount: 9,
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated: { reason: 'OOMKilled', exitCode: 137, startedAt: ended, finishedAt: ended } },
    },
    selector: {},
  };
  const container = {
    name: 'app',
    image,
    imageID: `registry.test/${app.name}@sha256:${digest(image, 64)}`,
    containerID: `containerd://${digest(name, 64)}`,
    ready,
    started: ready,
    restartCount: 0,
    state: { running: { startedAt: created } },
    ...(app.ailment && states[app.ailment]),
  };
  return {
    phase: app.ailment === 'image' ? 'Pending' : 'Running',
    conditions: [
      ...['PodReadyToStartContainers', 'Initialized', 'PodScheduled'].map((type) => condition(type, true)),
      ...['Ready', 'ContainersReady'].map((type) => condition(type, ready)),
    ],
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: created,
    qosClass: 'Burstable',
    containerStatuses: [container],
  };
}

function objectsOf(app: App, nodeCount: number): Manifest[] {
  const { name, namespace, index } = app;
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/part-of': namespace };
  const { replicas } = app;
  const ready = runs(app) ? replicas : 0;
  const revision = (number: number): object => ({ 'deployment.kubernetes.io/revision': `${number}` });
  const counts = { observedGeneration: 1, replicas, readyReplicas: ready, availableReplicas: ready };
  const conditions = [condition('Available', runs(app)), condition('Progressing', true, 'NewReplicaSetAvailable')];
  const deployment = manifest(
    'apps/v1 Deployment',
    app,
    { labels, generation: 1, annotations: revision(2) },
    {
      spec: { replicas, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec(app, 2) } },
      status: { ...counts, updatedReplicas: replicas, conditions },
    },
  );
  const [old, current] = [1, 2].map((version) => {
    const hash = digest(`${name} ${version}`, 10);
    const own = { ...labels, 'pod-template-hash': hash };
    const template = { metadata: { labels: own }, spec: podSpec(app, version) };
    const metadata = { labels: own, annotations: revision(version), ownerReferences: ownedBy(deployment) };
    return manifest('apps/v1 ReplicaSet', { name: `${name}-${hash}`, namespace }, metadata, {
      spec: { replicas: version === 2 ? replicas : 0, selector: { matchLabels: own }, template },
      status: version === 2 ? counts : undefined,
    });
  }) as [Manifest, Manifest];
  const places = Array.from({ length: replicas }, (_, replica) => {
    const serial = index * replicas + replica;
    const ip = `10.128.${serial >> 8}.${serial & 255}`;
    return {
      name: `${current.metadata.name}-${digest(`${serial}`, 5)}`,
      namespace,
      ip,
      nodeName: `node-${serial % nodeCount}`,
    };
  });
  const pods = places.map((place) =>
    manifest(
      'v1 Pod',
      place,
      { labels: current.metadata.labels, ownerReferences: ownedBy(current) },
      {
        spec: { ...podSpec(app, 2), nodeName: place.nodeName },
        status: podStatus(app, place.name, place.ip),
      },
    ),
  );
  const selector = { ...labels, ...(app.ailment === 'selector' && { 'app.kubernetes.io/name': `${name}x` }) };
  const service = manifest(
    'v1 Service',
    app,
    { labels },
    {
      spec: { type: 'ClusterIP', selector, ports: [{ name: 'http', port: 80, targetPort: 'http', protocol: 'TCP' }] },
    },
  );
  const endpoints = (app.ailment === 'selector' ? [] : places).map((place) => ({
    addresses: [place.ip],
    conditions: { ready: runs(app), serving: runs(app), terminating: false },
    nodeName: place.nodeName,
    targetRef: { kind: 'Pod', namespace, name: place.name },
  }));
  const slice = manifest(
    'discovery.k8s.io/v1 EndpointSlice',
    app,
    { labels: { 'kubernetes.io/service-name': name } },
    {
      addressType: 'IPv4',
      endpoints,
      ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
    },
  );
  return [
    manifest('v1 ConfigMap', app, { labels }, { data: { level: 'info' } }),
    deployment,
    old,
    current,
    ...pods,
    service,
    slice,
  ];
}

/** In groups. The first holds what the rest need; within a group, an owner comes before what it owns. */
export function estateOf(podCount: number, kubeletPort: number): Manifest[][] {
  const nodeCount = podCount / podsPerNode;
  const namespaces = Array.from({ length: namespaceCount }, (_, index) => appAt(index).namespace).flatMap((name) => [
    manifest('v1 Namespace', { name }, {}, {}),
    manifest('v1 ServiceAccount', { name: 'default', namespace: name }, {}, {}),
  ]);
  return [
    [...namespaces, ...Array.from({ length: nodeCount }, (_, index) => node(index, kubeletPort))],
    ...Array.from({ length: podCount / usualReplicas }, (_, index) => objectsOf(appAt(index), nodeCount)),
  ];
}

export interface SmallEstate {
  objects: Manifest[];
  /** The one object to fix, as `namespace/Kind/name`. */
  broken: string;
}

/** 8 Deployments in 4 namespaces, on 3 nodes. The variant decides which one is broken, and how. */
export function smallEstate(variant: number, replicas: number): SmallEstate {
  const ailment = (['memory', 'image', 'selector'] as const)[variant % 3];
  const apps = Array.from({ length: 8 }, (_, index): App => {
    const namespace = `team-${index % 4}`;
    return { ...appAt(index), namespace, replicas, ailment: index === variant % 8 ? ailment : undefined };
  });
  const namespaces = ['default', 'kube-system', ...new Set(apps.map(({ namespace }) => namespace))].flatMap((name) => [
    manifest('v1 Namespace', { name }, {}, {}),
    manifest('v1 ServiceAccount', { name: 'default', namespace: name }, {}, {}),
  ]);
  const { namespace, name } = apps[variant % 8] as App;
  return {
    objects: [...namespaces, ...[0, 1, 2].map((index) => node(index, 0)), ...apps.flatMap((app) => objectsOf(app, 3))],
    broken: `${namespace}/${ailment === 'selector' ? 'Service' : 'Deployment'}/${name}`,
  };
}
