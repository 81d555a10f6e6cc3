import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { checkStorage } from '../../src/store/check.ts';
import { apply, createNamespace, deleteNamespace, kubectl, labPath } from './testing/lab.ts';
import { cliPath } from './testing/lookout.ts';
import { queryPostgres, startPostgres } from './testing/postgres.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-doctor-'));
const apiVersion = 'rbac.authorization.k8s.io/v1';
let namespace;

function save(name, value) {
  writeFileSync(join(folder, name), JSON.stringify(value));
  return join(folder, name);
}

function run(...args) {
  return new Promise((resolve) => {
    execFile(process.execPath, [cliPath(), ...args], { cwd: folder, timeout: 20_000 }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

async function doctor(...args) {
  const { code, stdout } = await run('doctor', '-o', 'json', ...args);
  return { code, ...JSON.parse(stdout) };
}

function grant(name, resources, verbs) {
  const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace }];
  return [
    { apiVersion, kind: 'Role', metadata: { name }, rules: [{ apiGroups: [''], resources, verbs }] },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata: { name },
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
      subjects,
    },
  ];
}

async function kubeconfigWith(token) {
  const config = parse(await kubectl('default', 'config', 'view', '--raw', '--minify', '--flatten'));
  config.users[0].user = { token };
  config.contexts[0].context.namespace = namespace;
  return save(randomUUID(), config);
}

beforeAll(async () => {
  namespace = await createNamespace('doctor');
});

afterAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  await deleteNamespace(namespace);
});

it('passes a read-only identity and real services, and finds a wrong prefix', async () => {
  const { PROMETHEUS_URL, ALERTMANAGER_URL } = process.env;
  const services = {
    prometheus: { url: PROMETHEUS_URL },
    alertmanager: { url: ALERTMANAGER_URL },
    loki: { url: `${PROMETHEUS_URL}/loki` },
  };
  const clusters = [{ name: 'lab', kubeconfig: labPath('LAB_READONLY_KUBECONFIG'), ...services }];
  const { code, checks } = await doctor('--config', save('services.yaml', { clusters }));
  expect(Object.fromEntries(checks.map(({ name, status }) => [name, status]))).toMatchObject({
    'lab: kubernetes': 'ok',
    'lab: read-only': 'ok',
    'lab: prometheus': 'ok',
    'lab: alertmanager': 'ok',
    'lab: loki': 'failed',
    storage: 'ok',
  });
  expect(code).toBe(1);
});

it('finds rights that hold in one namespace only, as the gate does, and serve refuses them', async () => {
  const kubeconfig = await kubeconfigWith((await kubectl(namespace, 'create', 'token', 'default')).trim());
  const [reads, secrets] = [grant('reads', ['pods'], ['get', 'list']), grant('secrets', ['secrets'], ['list'])];
  await apply(namespace, ...reads);
  const before = await doctor('--kubeconfig', kubeconfig);
  expect(before.code).toBe(0);
  expect(before.permissions).toContainEqual(
    expect.objectContaining({ resource: 'pods', status: 'warning', namespaces: [namespace] }),
  );
  expect((await doctor('--manifest', save('reads.json', reads))).code).toBe(0);

  await apply(namespace, ...secrets);
  const after = await doctor('--kubeconfig', kubeconfig);
  expect(after.code).toBe(1);
  expect(after.permissions.filter(({ status }) => status === 'failed')).toMatchObject([
    { verbs: ['list'], resource: 'secrets', allowed: false, namespaces: [namespace] },
  ]);
  expect((await doctor('--manifest', save('secrets.json', secrets))).code).toBe(1);

  const server = { listen: '127.0.0.1:0', webhookToken: randomUUID(), requireReadOnlyIdentity: true };
  const { code, stderr } = await run('serve', '--kubeconfig', kubeconfig, '--config', save('serve.yaml', { server }));
  expect(stderr).toContain(`not read-only: in namespace ${namespace} it has access to Secrets.`);
  expect(code).toBe(2);
});

it('exits with 3 when the cluster rejects the credentials, and still checks the rest', async () => {
  const { code, checks } = await doctor('--kubeconfig', await kubeconfigWith(randomUUID()));
  expect(checks).toMatchObject([{ status: 'failed', detail: expect.stringContaining('401') }, { name: 'storage' }]);
  expect(code).toBe(3);
});

it('logs in to PostgreSQL without creating anything, and tells a wrong password from a wrong database', async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.stop());
  const url = await postgres.createDatabase();
  const changed = (part) => checkStorage(Object.assign(new URL(url), part).href, 5000);
  expect((await changed({})).status).toBe('ok');
  expect(await queryPostgres(url, 'select relname from pg_stat_user_tables')).toEqual([]);
  const password = randomUUID();
  const refused = await changed({ password });
  expect(refused.fix).toContain('Correct the user, password');
  expect(JSON.stringify(refused)).not.toContain(password);
  expect((await changed({ pathname: '/missing' })).fix).toContain('Create the database');
});
