import type { BuiltIn, Ref } from './objects.ts';

/** One resource type, as API discovery describes it. */
export interface Kind {
  group: string;
  version: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  shortNames: string[];
}

type Row = [apiVersion: string, plural: string, scope: 'namespaced' | 'cluster', ...shortNames: string[]];

const rows: Record<BuiltIn, Row> = {
  Pod: ['v1', 'pods', 'namespaced', 'po'],
  Service: ['v1', 'services', 'namespaced', 'svc'],
  Endpoints: ['v1', 'endpoints', 'namespaced', 'ep'],
  ConfigMap: ['v1', 'configmaps', 'namespaced', 'cm'],
  Event: ['v1', 'events', 'namespaced', 'ev'],
  Namespace: ['v1', 'namespaces', 'cluster', 'ns'],
  Node: ['v1', 'nodes', 'cluster', 'no'],
  ServiceAccount: ['v1', 'serviceaccounts', 'namespaced', 'sa'],
  PersistentVolumeClaim: ['v1', 'persistentvolumeclaims', 'namespaced', 'pvc'],
  PersistentVolume: ['v1', 'persistentvolumes', 'cluster', 'pv'],
  ResourceQuota: ['v1', 'resourcequotas', 'namespaced', 'quota'],
  LimitRange: ['v1', 'limitranges', 'namespaced', 'limits'],
  ReplicationController: ['v1', 'replicationcontrollers', 'namespaced', 'rc'],
  Deployment: ['apps/v1', 'deployments', 'namespaced', 'deploy'],
  ReplicaSet: ['apps/v1', 'replicasets', 'namespaced', 'rs'],
  StatefulSet: ['apps/v1', 'statefulsets', 'namespaced', 'sts'],
  DaemonSet: ['apps/v1', 'daemonsets', 'namespaced', 'ds'],
  ControllerRevision: ['apps/v1', 'controllerrevisions', 'namespaced'],
  Job: ['batch/v1', 'jobs', 'namespaced'],
  CronJob: ['batch/v1', 'cronjobs', 'namespaced', 'cj'],
  EndpointSlice: ['discovery.k8s.io/v1', 'endpointslices', 'namespaced'],
  Ingress: ['networking.k8s.io/v1', 'ingresses', 'namespaced', 'ing'],
  IngressClass: ['networking.k8s.io/v1', 'ingressclasses', 'cluster'],
  NetworkPolicy: ['networking.k8s.io/v1', 'networkpolicies', 'namespaced', 'netpol'],
  HorizontalPodAutoscaler: ['autoscaling/v2', 'horizontalpodautoscalers', 'namespaced', 'hpa'],
  PodDisruptionBudget: ['policy/v1', 'poddisruptionbudgets', 'namespaced', 'pdb'],
  StorageClass: ['storage.k8s.io/v1', 'storageclasses', 'cluster', 'sc'],
  VolumeAttachment: ['storage.k8s.io/v1', 'volumeattachments', 'cluster'],
  PriorityClass: ['scheduling.k8s.io/v1', 'priorityclasses', 'cluster', 'pc'],
  RuntimeClass: ['node.k8s.io/v1', 'runtimeclasses', 'cluster'],
  Lease: ['coordination.k8s.io/v1', 'leases', 'namespaced'],
  Role: ['rbac.authorization.k8s.io/v1', 'roles', 'namespaced'],
  RoleBinding: ['rbac.authorization.k8s.io/v1', 'rolebindings', 'namespaced'],
  ClusterRole: ['rbac.authorization.k8s.io/v1', 'clusterroles', 'cluster'],
  ClusterRoleBinding: ['rbac.authorization.k8s.io/v1', 'clusterrolebindings', 'cluster'],
  ValidatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'validatingwebhookconfigurations', 'cluster'],
  MutatingWebhookConfiguration: ['admissionregistration.k8s.io/v1', 'mutatingwebhookconfigurations', 'cluster'],
  APIService: ['apiregistration.k8s.io/v1', 'apiservices', 'cluster'],
};

function fromRow(kind: string, [apiVersion, plural, scope, ...shortNames]: Row): Kind {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  return { group, version, kind, plural, namespaced: scope === 'namespaced', shortNames };
}

export const builtIn = Object.fromEntries(
  Object.entries(rows).map(([kind, row]) => [kind, fromRow(kind, row)]),
) as Record<BuiltIn, Kind>;

export const builtInKinds: readonly Kind[] = Object.values(builtIn);

/** The built-in kind of that group and name. A custom resource may share a name with one (Knative's Service). */
export function findBuiltIn(type: { group: string; kind: string }): Kind | undefined {
  const kind = Object.hasOwn(builtIn, type.kind) ? builtIn[type.kind as BuiltIn] : undefined;
  return kind?.group === type.group ? kind : undefined;
}

export function refTo(kind: BuiltIn, namespace: string, name: string): Ref {
  return { namespace: builtIn[kind].namespaced ? namespace : '', group: builtIn[kind].group, kind, name };
}

export function apiVersionOf(kind: Pick<Kind, 'group' | 'version'>): string {
  return kind.group ? `${kind.group}/${kind.version}` : kind.version;
}

/** Resolves what a person types after `kubectl get`: `deploy`, `Deployments`, `deployment.apps`, `deployments.v1.apps`. */
export function matchKind(typed: string, kinds: readonly Kind[]): Kind | undefined {
  const [name = '', ...rest] = typed.toLowerCase().split('.');
  const suffix = rest.join('.');
  return kinds.find(
    (kind) =>
      [kind.kind.toLowerCase(), kind.plural, ...kind.shortNames].includes(name) &&
      (suffix === '' || suffix === kind.group || suffix === `${kind.version}.${kind.group}`),
  );
}
