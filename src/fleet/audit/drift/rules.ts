import type { AuditRule } from '../check.ts';

export const driftRules: readonly AuditRule[] = [
  { id: 'git-drift', summary: 'A live object differs from what Git yields, or has additions made by hand.' },
  { id: 'git-missing', summary: 'Git yields an object that the cluster does not have.' },
  { id: 'git-leftover', summary: 'Argo CD tracks an object that Git no longer yields.' },
  { id: 'removed-api-in-git', summary: 'A manifest in Git has an API version that is removed by the target.' },
  { id: 'gitops-out-of-sync', summary: 'Argo CD or Flux says that the cluster does not match its source.' },
  { id: 'cluster-drift', summary: 'An object differs among clusters that should be alike.' },
  { id: 'cluster-version-drift', summary: 'Clusters that should be alike run different versions of Kubernetes.' },
];
