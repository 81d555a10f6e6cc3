import { builtIn } from './kinds.ts';
import type { BuiltIn } from './objects.ts';

/** The kinds whose changes the server's journal watches. */
export const journalKinds: readonly BuiltIn[] = [
  'ConfigMap',
  'Service',
  'NetworkPolicy',
  'Ingress',
  'ResourceQuota',
  'LimitRange',
  'RoleBinding',
  'ClusterRoleBinding',
  'Deployment',
  'StatefulSet',
];

export interface Need {
  verbs: string[];
  group: string;
  resource: string;
  /** What reports cannot tell without it. */
  gap: string;
  /** No Role can meet it: the kind has no namespace, or the journal watches it in all of them. */
  clusterWide: boolean;
}

const kindsByGap: Record<string, BuiltIn[]> = {
  'failing pods': ['Pod', 'Namespace'],
  'what the kubelet and scheduler said': ['Event'],
  'workloads and their rollouts': ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'ControllerRevision'],
  'failed jobs': ['Job', 'CronJob'],
  'broken configuration': ['ConfigMap'],
  'broken routes and blocked traffic': [
    'Service',
    'Endpoints',
    'EndpointSlice',
    'Ingress',
    'IngressClass',
    'NetworkPolicy',
  ],
  'node faults': ['Node', 'Lease'],
  'volume faults': ['PersistentVolumeClaim', 'PersistentVolume', 'StorageClass', 'VolumeAttachment'],
  'quotas and scaling': ['ResourceQuota', 'LimitRange', 'HorizontalPodAutoscaler', 'PodDisruptionBudget'],
  'missing permissions': ['ServiceAccount', 'Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'],
  'failing webhooks and APIs': ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration', 'APIService'],
};

const audited: [group: string, resource: string][] = [
  ['apiextensions.k8s.io', 'customresourcedefinitions'],
  ['scheduling.k8s.io', 'priorityclasses'],
  ['storage.k8s.io', 'csidrivers'],
];

function need(kind: BuiltIn, verbs: string[], gap: string): Need {
  const { group, plural, namespaced } = builtIn[kind];
  return { verbs, group, resource: plural, gap, clusterWide: !namespaced || verbs.includes('watch') };
}

/** What Lookout reads of the built-in kinds. */
export const neededAccess: readonly Need[] = [
  { verbs: ['get'], group: '', resource: 'pods/log', gap: 'why a container crashed', clusterWide: false },
  ...Object.entries(kindsByGap).flatMap(([gap, kinds]) => kinds.map((kind) => need(kind, ['get', 'list'], gap))),
  ...journalKinds.map((kind) => need(kind, ['watch'], "the server's journal of changes")),
  ...audited.map(([group, resource]) => ({
    verbs: ['list'],
    group,
    resource,
    gap: 'removed APIs in an audit',
    clusterWide: true,
  })),
];
