import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ControlPlane, startControlPlane } from '../../../bench/lib/control-plane.ts';
import { writeKubeconfig } from '../../../bench/lib/servers.ts';
import { estate } from './drift-estate.ts';
import { run } from './lab.ts';

export interface Member extends ControlPlane {
  name: string;
  /** Runs kubectl as an administrator. */
  kubectl(args: string[], input?: string): Promise<string>;
  /** Lookout's requests so far, by the API server's own audit log. */
  requests(): { verb: string; requestURI: string }[];
}

const identity = 'system:serviceaccount:lookout:lookout';
const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseComplete', 'ResponseStarted'],
  rules: [{ level: 'Metadata', users: [identity] }],
};

/** A real API server of its own, with no controller or node. It also serves a beta API that Kubernetes 1.37 removes. */
export async function startMember(root: string, name: string): Promise<Member> {
  const folder = join(root, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(auditPolicy));
  const plane = await startControlPlane(folder, {
    'allow-privileged': true,
    'runtime-config': 'storage.k8s.io/v1beta1=true',
    'audit-policy-file': join(folder, 'policy.json'),
    'audit-log-path': join(folder, 'audit.log'),
  });
  const admin = writeKubeconfig(join(folder, 'admin.kubeconfig'), plane.cluster, { token: plane.token });
  const flags = ['--kubeconfig', admin, '--cache-dir', join(folder, 'cache')];
  return {
    ...plane,
    name,
    kubectl: (args, input) => run('kubectl', [...flags, ...args], input),
    requests: () =>
      readFileSync(join(folder, 'audit.log'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}

/** A context for each, with a token of the chart's ServiceAccount that only its own cluster accepts. */
export async function fleetKubeconfig(members: Member[]): Promise<string> {
  const path = '/api/v1/namespaces/lookout/serviceaccounts/lookout/token';
  const users = members.map(async ({ name, call }) => {
    const { status } = JSON.parse(await call('POST', path, { spec: { expirationSeconds: 3600 } }));
    return { name, user: { token: status.token } };
  });
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: members.map(({ name, cluster }) => ({ name, cluster })),
    contexts: members.map(({ name }) => ({ name, context: { cluster: name, user: name } })),
    users: await Promise.all(users),
  });
}

const namespace = (name: string, labels = {}): string =>
  JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } });

export const deployment = (name: string, image: string): string => `apiVersion: apps/v1
kind: Deployment
metadata: {name: ${name}, namespace: shop}
spec:
  replicas: 0
  selector: {matchLabels: {app: ${name}}}
  template:
    metadata: {labels: {app: ${name}}}
    spec:
      containers: [{name: app, image: "${image}", resources: {limits: {cpu: 1, memory: 1Gi}}}]
`;

/** What Git holds for every cluster, by file. */
export const inGit = {
  'api.yaml': deployment('api', 'shop/api:1.4.0'),
  'estate.yaml': estate('plain').replaceAll('\nmetadata: {', '\nmetadata: {namespace: shop, '),
};

/** What every cluster has before Git's objects. Tenant blue is walled in, and tenant red is open. */
export const ground = `${namespace('lookout')}
---
${namespace('shop')}
---
${namespace('ops')}
---
${namespace('team-red', { tenant: 'red' })}
---
${namespace('team-blue', { tenant: 'blue', 'pod-security.kubernetes.io/enforce': 'baseline' })}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny, namespace: team-blue}
spec: {podSelector: {}, policyTypes: [Ingress]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: cap, namespace: team-blue}
spec: {hard: {pods: 10, requests.cpu: 4, requests.memory: 8Gi}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: ops}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: ops}
spec:
  containers:
    - {name: shell, image: "shell:1", securityContext: {privileged: true}, resources: {limits: {cpu: 1, memory: 1Gi}}}
`;

export const betaObject = `apiVersion: storage.k8s.io/v1beta1
kind: VolumeAttributesClass
metadata: {name: fast}
driverName: disk.example.com
parameters: {iops: "3000"}
`;
