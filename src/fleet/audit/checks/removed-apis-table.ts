import { groupOf } from '../../../domain/objects.ts';

export interface Removal {
  apiVersion: string;
  kind: string;
  /** The first 1.x release that does not serve it. */
  minor: number;
  /** Empty if the kind is gone altogether. */
  replacement: string;
}

type Row = [minor: number, apiVersion: string, kinds: string, replacement?: string];

const flowControl = 'FlowSchema PriorityLevelConfiguration';
const devices = 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice';

/**
 * Beta APIs. Up to 1.32 as Kubernetes' migration guide has them, and after that as k8s.io/api 0.38 declares them.
 * The replacement is the group's `v1` unless one is given.
 */
const rows: Row[] = [
  [16, 'extensions/v1beta1', 'DaemonSet Deployment ReplicaSet', 'apps/v1'],
  [16, 'extensions/v1beta1', 'NetworkPolicy', 'networking.k8s.io/v1'],
  [16, 'extensions/v1beta1', 'PodSecurityPolicy', ''],
  [16, 'apps/v1beta1', 'ControllerRevision Deployment StatefulSet'],
  [16, 'apps/v1beta2', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  [22, 'admissionregistration.k8s.io/v1beta1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  [22, 'apiextensions.k8s.io/v1beta1', 'CustomResourceDefinition'],
  [22, 'apiregistration.k8s.io/v1beta1', 'APIService'],
  [22, 'authentication.k8s.io/v1beta1', 'TokenReview'],
  [22, 'authorization.k8s.io/v1beta1', 'LocalSubjectAccessReview SubjectAccessReview'],
  [22, 'authorization.k8s.io/v1beta1', 'SelfSubjectAccessReview SelfSubjectRulesReview'],
  [22, 'certificates.k8s.io/v1beta1', 'CertificateSigningRequest'],
  [22, 'coordination.k8s.io/v1beta1', 'Lease'],
  [22, 'extensions/v1beta1', 'Ingress', 'networking.k8s.io/v1'],
  [22, 'networking.k8s.io/v1beta1', 'Ingress IngressClass'],
  [22, 'rbac.authorization.k8s.io/v1beta1', 'ClusterRole ClusterRoleBinding Role RoleBinding'],
  [22, 'scheduling.k8s.io/v1beta1', 'PriorityClass'],
  [22, 'storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  [25, 'autoscaling/v2beta1', 'HorizontalPodAutoscaler', 'autoscaling/v2'],
  [25, 'batch/v1beta1', 'CronJob'],
  [25, 'discovery.k8s.io/v1beta1', 'EndpointSlice'],
  [25, 'events.k8s.io/v1beta1', 'Event'],
  [25, 'node.k8s.io/v1beta1', 'RuntimeClass'],
  [25, 'policy/v1beta1', 'PodDisruptionBudget'],
  [25, 'policy/v1beta1', 'PodSecurityPolicy', ''],
  [26, 'autoscaling/v2beta2', 'HorizontalPodAutoscaler', 'autoscaling/v2'],
  [26, 'flowcontrol.apiserver.k8s.io/v1beta1', flowControl],
  [27, 'storage.k8s.io/v1beta1', 'CSIStorageCapacity'],
  [29, 'flowcontrol.apiserver.k8s.io/v1beta2', flowControl],
  [32, 'flowcontrol.apiserver.k8s.io/v1beta3', flowControl],
  [33, 'authentication.k8s.io/v1beta1', 'SelfSubjectReview'],
  [34, 'admissionregistration.k8s.io/v1beta1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding'],
  [37, 'networking.k8s.io/v1beta1', 'IPAddress ServiceCIDR'],
  [37, 'storage.k8s.io/v1beta1', 'VolumeAttributesClass'],
  [38, 'resource.k8s.io/v1beta1', devices],
  [39, 'resource.k8s.io/v1beta2', devices],
];

/** The newest release whose removals are all in the table. */
export const NEWEST_KNOWN = 38;

/** Removals up to here are history, whatever a cluster of unknown version runs. */
const LONG_RELEASED = 32;

export const removals: readonly Removal[] = rows.flatMap(([minor, apiVersion, kinds, replacement]) =>
  kinds
    .split(' ')
    .map((kind) => ({ apiVersion, kind, minor, replacement: replacement ?? `${groupOf(apiVersion)}/v1` })),
);

const byType = new Map(removals.map((each) => [`${each.apiVersion} ${each.kind}`, each]));

export function removalOf(apiVersion: string | undefined, kind: string | undefined): Removal | undefined {
  return byType.get(`${apiVersion} ${kind}`);
}

/** `batch/v1beta1, which Kubernetes 1.25 removed` */
export function describeRemoval(
  { apiVersion, minor }: Pick<Removal, 'apiVersion' | 'minor'>,
  now = LONG_RELEASED,
): string {
  return `${apiVersion}, which Kubernetes 1.${minor} ${minor <= now ? 'removed' : 'removes'}`;
}

export function migrationOf({ kind, replacement }: Removal): string {
  return replacement
    ? `Move the manifest or client to ${replacement}, and check its fields against that version.`
    : `${kind} has no replacement. Use Pod Security admission, and delete the manifest.`;
}
