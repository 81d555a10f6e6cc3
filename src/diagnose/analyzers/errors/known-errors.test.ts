import { expect, test } from 'vitest';
import { app, crashing, log, object, pod, problems, reportOn } from '../../testing/cluster.ts';

const saying = (line, container = {}, spec = {}) => [
  pod('api', app(container, spec), { app: crashing(1) }),
  log('api', [`FATAL ${line}`]),
];

test.for([
  ['x509: certificate has expired or is not yet valid', 'certificate-expired'],
  ['x509: certificate signed by unknown authority', 'certificate-untrusted'],
  ['password authentication failed for user "app"', 'credentials-rejected'],
  ['HikariPool-1 - Connection is not available, request timed out after 30000ms', 'connection-pool-exhausted'],
  ['accept4: too many open files', 'descriptors-exhausted'],
  ['java.lang.OutOfMemoryError: Java heap space', 'heap-exhausted'],
  ['open /var/cache/x: read-only file system', 'read-only-filesystem'],
  ['mkdir /data/wal: permission denied', 'file-permission-denied'],
  ['listen tcp :8080: bind: address already in use', 'port-in-use'],
  ['permission denied for table orders', 'app-crash'],
])('%s is %s', async ([line, cause]) => {
  expect(problems(await reportOn(saying(line)))).toEqual([`${cause} Pod/api`]);
});

test('a full volume is its claim’s fault only when the path is on it', async () => {
  const mounted = [
    { volumeMounts: [{ name: 'd', mountPath: '/data' }] },
    { volumes: [{ name: 'd', persistentVolumeClaim: { claimName: 'wal' } }] },
  ];
  const claim = object('PersistentVolumeClaim', 'wal', { status: { phase: 'Bound' } });
  const rootOf = async (path) =>
    problems(await reportOn([saying(`write ${path}: no space left on device`, ...mounted), claim]));
  expect(await rootOf('/data/0001')).toEqual(['volume-full PersistentVolumeClaim/wal']);
  expect(await rootOf('/tmp/0001')).toEqual(['volume-full Pod/api']);
});

const denied = saying(
  'pods is forbidden: User "system:serviceaccount:shop:watcher" cannot list resource "pods" in API group "" in the namespace "shop"',
);
const role = (verbs) => object('Role', 'reader', { rules: [{ apiGroups: [''], resources: ['pods'], verbs }] });
const binding = (name, roleName = 'reader') =>
  object('RoleBinding', 'read', {
    roleRef: { kind: 'Role', name: roleName },
    subjects: [{ kind: 'ServiceAccount', name }],
  });

test.for([
  ['no binding', [], 'Pod/api'],
  ['a role without the verb', [role(['get']), binding('watcher')], 'Role/reader'],
  ['a binding to a role that is absent', [role(['list']), binding('watcher', 'raeder')], 'RoleBinding/read'],
  ['a misspelt subject', [role(['list']), binding('wacher')], 'RoleBinding/read'],
  ['the wrong account', [role(['list']), binding('robot'), object('ServiceAccount', 'robot')], 'Pod/api'],
])('an RBAC denial with %s', async ([, objects, root]) => {
  expect(problems(await reportOn([denied, objects]))).toEqual([`rbac-denied ${root}`]);
});

test('a secret that a ConfigMap gives the container is hidden in its log', async () => {
  const value = ['Plant', '03xq'].join('');
  const report = await reportOn([
    saying(`key ${value} rejected`, { envFrom: [{ configMapRef: { name: 'keys' } }] }),
    object('ConfigMap', 'keys', { data: { API_KEY: value } }),
  ]);
  expect(report.findings[0].title).toContain('[redacted-1]');
  expect(JSON.stringify(report)).not.toContain(value);
});
