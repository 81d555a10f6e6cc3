import type * as k8s from '@kubernetes/client-node';

/**
 * A client-library type as it really arrives: times are strings, reserved words have their own names,
 * and any field may be missing. Nulls are removed at the gate.
 */
export type Wire<T> = T extends Date
  ? string
  : T extends (infer Item)[]
    ? Wire<Item>[]
    : T extends object
      ? { [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]?: Wire<T[Key]> }
      : T;

/** The gate adds `appliedAs`: the `apiVersion` that kubectl last applied, if it is not the object's own. */
export type Metadata = Wire<k8s.V1ObjectMeta> & { appliedAs?: string };
export type Container = Wire<k8s.V1Container>;
export type ContainerStatus = Wire<k8s.V1ContainerStatus>;
export type Termination = Wire<k8s.V1ContainerStateTerminated>;
export type PodSpec = Wire<k8s.V1PodSpec>;
export type PodTemplate = Wire<k8s.V1PodTemplateSpec>;
export type Probe = Wire<k8s.V1Probe>;
export type LabelSelector = Wire<k8s.V1LabelSelector>;

/** Any object. Sources fill in `apiVersion` and `kind`, which items of built-in lists lack. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata?: Metadata;
  spec?: unknown;
  status?: unknown;
}

/** The built-in kinds that Lookout knows without discovery. Events always have the core (`v1`) shape. */
export interface Objects {
  Pod: Wire<k8s.V1Pod>;
  Service: Wire<k8s.V1Service>;
  Endpoints: Wire<k8s.V1Endpoints>;
  ConfigMap: Wire<k8s.V1ConfigMap>;
  Event: Wire<k8s.CoreV1Event>;
  Namespace: Wire<k8s.V1Namespace>;
  Node: Wire<k8s.V1Node>;
  ServiceAccount: Wire<k8s.V1ServiceAccount>;
  PersistentVolumeClaim: Wire<k8s.V1PersistentVolumeClaim>;
  PersistentVolume: Wire<k8s.V1PersistentVolume>;
  ResourceQuota: Wire<k8s.V1ResourceQuota>;
  LimitRange: Wire<k8s.V1LimitRange>;
  ReplicationController: Wire<k8s.V1ReplicationController>;
  Deployment: Wire<k8s.V1Deployment>;
  ReplicaSet: Wire<k8s.V1ReplicaSet>;
  StatefulSet: Wire<k8s.V1StatefulSet>;
  DaemonSet: Wire<k8s.V1DaemonSet>;
  ControllerRevision: Omit<Wire<k8s.V1ControllerRevision>, 'data'> & { data?: { spec?: { template?: PodTemplate } } };
  Job: Wire<k8s.V1Job>;
  CronJob: Wire<k8s.V1CronJob>;
  EndpointSlice: Wire<k8s.V1EndpointSlice>;
  Ingress: Wire<k8s.V1Ingress>;
  IngressClass: Wire<k8s.V1IngressClass>;
  NetworkPolicy: Wire<k8s.V1NetworkPolicy>;
  HorizontalPodAutoscaler: Wire<k8s.V2HorizontalPodAutoscaler>;
  PodDisruptionBudget: Wire<k8s.V1PodDisruptionBudget>;
  StorageClass: Wire<k8s.V1StorageClass>;
  VolumeAttachment: Wire<k8s.V1VolumeAttachment>;
  PriorityClass: Wire<k8s.V1PriorityClass>;
  RuntimeClass: Wire<k8s.V1RuntimeClass>;
  Lease: Wire<k8s.V1Lease>;
  Role: Wire<k8s.V1Role>;
  RoleBinding: Wire<k8s.V1RoleBinding>;
  ClusterRole: Wire<k8s.V1ClusterRole>;
  ClusterRoleBinding: Wire<k8s.V1ClusterRoleBinding>;
  ValidatingWebhookConfiguration: Wire<k8s.V1ValidatingWebhookConfiguration>;
  MutatingWebhookConfiguration: Wire<k8s.V1MutatingWebhookConfiguration>;
  APIService: Wire<k8s.V1APIService>;
}

export type BuiltIn = keyof Objects;
export type Pod = Objects['Pod'];
export type KubeEvent = Objects['Event'];

/** Names one object. `group` is empty for the core API, and `namespace` for a cluster-scoped object. */
export interface Ref {
  namespace: string;
  group: string;
  kind: string;
  name: string;
}

export function groupOf(apiVersion: string | undefined): string {
  const slash = apiVersion?.indexOf('/') ?? -1;
  return apiVersion && slash > 0 ? apiVersion.slice(0, slash) : '';
}

export function nameOf(object: KubeObject): string {
  return object.metadata?.name ?? '';
}

export function namespaceOf(object: KubeObject): string {
  return object.metadata?.namespace ?? '';
}

export function refOf(object: KubeObject): Ref {
  return {
    namespace: namespaceOf(object),
    group: groupOf(object.apiVersion),
    kind: object.kind ?? '',
    name: nameOf(object),
  };
}

export function refKey(ref: Ref): string {
  return `${ref.group}/${ref.kind}/${ref.namespace}/${ref.name}`;
}

/** `shop/api`, or `node-1` for a cluster-scoped object. */
export function qualifiedName(ref: Pick<Ref, 'namespace' | 'name'>): string {
  return ref.namespace ? `${ref.namespace}/${ref.name}` : ref.name;
}

/** `Deployment shop/api` */
export function describeRef(ref: Ref): string {
  return `${ref.kind} ${qualifiedName(ref)}`;
}
