import { apply, kubectl, until } from './lab.ts';

export function deployment(name: string, container: object): object {
  const labels = { app: name };
  const spec = {
    terminationGracePeriodSeconds: 1,
    containers: [{ name: 'app', image: 'busybox:1.36', ...container }],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

function web(livenessPath: string): object {
  return deployment('web', {
    image: 'nginx:1.27',
    ports: [{ name: 'http', containerPort: 80 }],
    livenessProbe: { httpGet: { path: livenessPath, port: 'http' }, periodSeconds: 2, failureThreshold: 2 },
  });
}

/** A healthy nginx Deployment `web` and its Service. Its liveness probe asks `/index.html`. */
export async function deployWeb(namespace: string): Promise<void> {
  const spec = { selector: { app: 'web' }, ports: [{ port: 80, targetPort: 'http' }] };
  await apply(namespace, web('/index.html'), { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec });
  await kubectl(namespace, 'rollout', 'status', 'deploy/web', '--timeout=120s');
}

/** Rolls out a liveness path, `/healthz`, that nginx does not serve. */
export function breakWebLiveness(namespace: string): Promise<void> {
  return apply(namespace, web('/healthz'));
}

/** Resolves to the name of the Deployment's pod once its container waits for that reason. */
export function untilWaiting(namespace: string, app: string, reason: string): Promise<string> {
  const columns = 'custom-columns=:.metadata.name,:.status.containerStatuses[0].state.waiting.reason';
  return until(`${reason} in ${app}`, async () => {
    const rows = await kubectl(namespace, 'get', 'pods', '-l', `app=${app}`, '-o', columns);
    return new RegExp(`^(\\S+) +${reason}$`, 'm').exec(rows)?.[1];
  });
}
