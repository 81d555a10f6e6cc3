import type { startGitea } from './gitea.ts';
import { apply, createNamespace, kubectl, until } from './lab.ts';

type Gitea = Awaited<ReturnType<typeof startGitea>>;

/** A namespace, a repository of the same name, and an Application that syncs the one from the other. */
export interface Application {
  name: string;
  /** The entry for Lookout's `repositories`. */
  repository: object;
  /** Makes Argo CD look at the repository now, as a forge's webhook does. */
  refresh(): Promise<unknown>;
  synced(commit: string): Promise<unknown>;
}

/** Needs `lab argocd`, and Gitea's port exposed. `files` are all below apps/. */
export async function createApplication(gitea: Gitea, prefix: string, files: object): Promise<Application> {
  const name = await createNamespace(prefix);
  const url = await gitea.createRepository(name, files);
  const repoURL = url.replace('127.0.0.1', process.env.LAB_NODE_IP ?? '');
  await apply('argocd', {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name },
    spec: {
      project: 'default',
      source: { repoURL, targetRevision: 'main', path: 'apps' },
      destination: { server: 'https://kubernetes.default.svc', namespace: name },
      syncPolicy: { automated: {} },
    },
  });
  const refresh = () =>
    kubectl('argocd', 'annotate', '--overwrite', 'application', name, 'argocd.argoproj.io/refresh=normal');

  async function isAt(commit: string): Promise<boolean> {
    const { status } = JSON.parse(await kubectl('argocd', 'get', 'application', name, '-o', 'json'));
    if (status?.sync?.revision === commit && status.sync.status === 'Synced') return true;
    throw new Error(JSON.stringify(status));
  }

  return {
    name,
    repository: { name, url, aliases: [repoURL], token: gitea.token, writable: ['apps/**'], forge: { type: 'gitea' } },
    refresh,
    synced: (commit) => refresh().then(() => until(`Argo CD to sync ${name}`, () => isAt(commit))),
  };
}
