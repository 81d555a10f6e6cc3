import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { buildImage, helm } from './testing/chart.ts';
import { apply, createNamespace, deleteNamespace, kubectl, lab, run, until } from './testing/lab.ts';
import { queryPostgres, startPostgres } from './testing/postgres.ts';
import { breakWebLiveness, deployWeb } from './testing/workloads.ts';

// One release goes through these tests in order.
const scratch = mkdtempSync(join(tmpdir(), 'lookout-chart-'));
const server = 'app.kubernetes.io/component=server';
let home;
let shop;
let address;
let tokens;

const doctor = (...flags) =>
  kubectl(home, 'exec', 'deploy/lookout', '--', 'node', '/app/dist/cli.js', 'doctor', ...flags);
const warnings = async () =>
  (await kubectl(home, 'logs', 'deploy/lookout')).split('\n').filter((line) => /"level":"(warn|error)/.test(line));

async function call(token, path, ...flags) {
  const header = `Authorization: Bearer ${atob(tokens[token])}`;
  return JSON.parse(await lab('exec', 'curl', '-fsSm3', '--noproxy', '*', '-H', header, ...flags, address + path));
}
const post = (labels) => call('webhook-token', '/webhook/alertmanager', '-d', JSON.stringify({ alerts: [{ labels }] }));
const incidents = async () => (await call('api-token', '/api/v1/incidents?limit=200')).items;

async function deploy(verb, values) {
  await helm(verb, home, { image: { tag: home }, ...values });
  await kubectl(home, 'rollout', 'status', 'deploy/lookout', '--timeout=90s');
  tokens = JSON.parse(await kubectl(home, 'get', 'secret/lookout-tokens', '-o', 'json')).data;
  address = `http://${await kubectl(home, 'get', 'service/lookout', '-o', 'jsonpath={.spec.clusterIP}')}:8080`;
  await until('the Service', incidents);
}

function reported(what, matches) {
  return until(
    what,
    async () => {
      const { id } = (await incidents()).find(matches);
      const incident = await call('api-token', `/api/v1/incidents/${id}`);
      return incident.report && incident;
    },
    120,
  );
}

/** The lab has no provisioner. A `local` volume, like a real disk, gets the pod's fsGroup. */
function provideVolume() {
  const path = join(scratch, 'data');
  mkdirSync(path);
  const anyNode = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'Exists' }] };
  const spec = {
    capacity: { storage: '2Gi' },
    accessModes: ['ReadWriteOnce'],
    claimRef: { namespace: home, name: 'lookout' },
    local: { path },
    nodeAffinity: { required: { nodeSelectorTerms: [anyNode] } },
  };
  return apply(home, { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: home }, spec });
}

async function sweep(job) {
  await kubectl(home, 'create', 'job', job, '--from=cronjob/lookout-sweep');
  await kubectl(home, 'wait', '--for=condition=complete', `job/${job}`, '--timeout=60s');
}

const liveness = () =>
  expect.objectContaining({
    cause: 'liveness-probe-failing',
    object: { cluster: 'in-cluster', namespace: shop, group: 'apps', kind: 'Deployment', name: 'web' },
  });

beforeAll(async () => {
  [home, shop] = await Promise.all([createNamespace('chart'), createNamespace('shop')]);
  await Promise.all([
    buildImage(`lookout:${home}`, scratch),
    deployWeb(shop).then(() => breakWebLiveness(shop)),
    kubectl(home, 'label', 'namespace', home, 'pod-security.kubernetes.io/enforce=restricted'),
    provideVolume(),
  ]);
  await deploy('install', {});
  const url = `http://lookout.${home}.svc.cluster.local:8080/webhook/alertmanager`;
  await lab('webhook', url, atob(tokens['webhook-token']));
});

afterAll(async () => {
  if (!home) return;
  await lab('webhook', 'off');
  await run('helm', ['uninstall', 'lookout', '-n', home, '--ignore-not-found']);
  await Promise.all([home, shop].map(deleteNamespace));
  await kubectl(home, 'delete', 'persistentvolume', home, '--wait=false', '--ignore-not-found');
  rmSync(scratch, { recursive: true, force: true });
});

describe('with its defaults, in a restricted namespace', () => {
  test('the ServiceAccount gets pods, and cannot get Secrets, patch, delete or exec', async () => {
    const config = JSON.parse(await kubectl(home, 'config', 'view', '--minify', '--flatten', '-o', 'json'));
    config.users[0].user = { token: (await kubectl(home, 'create', 'token', 'lookout')).trim() };
    const file = join(scratch, 'kubeconfig');
    writeFileSync(file, JSON.stringify(config));
    const as = (...args) => kubectl(home, '--kubeconfig', file, ...args);
    const canI = (question) => as('auth', 'can-i', ...question.split(' ')).catch(() => 'no\n');

    const pod = (await as('get', 'pods', '-l', server, '-o', 'name')).trim();
    expect(pod).toMatch(/^pod\/lookout-/);
    const questions = [
      'get pods -A',
      'get secrets',
      'patch deployments',
      'delete pods',
      'create pods --subresource=exec',
    ];
    expect((await Promise.all(questions.map(canI))).join('')).toBe('yes\nno\nno\nno\nno\n');
    const attempts = [
      ['get', 'secret/lookout-tokens'],
      ['patch', 'deploy/lookout', '-p', '{"spec":{"replicas":0}}'],
      ['delete', pod],
      ['exec', pod, '--', 'node', '--version'],
    ];
    for (const attempt of attempts) await expect(as(...attempt)).rejects.toThrow(/forbidden: User "system:serviceacc/);
  });

  test('lookout doctor passes in the pod', async () => {
    expect(await doctor()).toMatch(/ 0 warnings, 0 failed/);
  });

  test('a broken workload is reported through Alertmanager', async () => {
    const { report } = await reported('the report', ({ subject }) => subject.includes(`${shop}/web`));
    expect(report).toMatchObject({ status: 'concluded', findings: [liveness()], gaps: [] });
    expect(await warnings()).toEqual([]);
  });

  test('the sweep reports on the cluster, once for each scheduled minute', async () => {
    const minute = Math.floor(Date.now() / 60_000);
    await Promise.all([`lookout-sweep-${minute}`, `retry-sweep-${minute}`, 'by-hand'].map(sweep));
    const isSweep = ({ subject }) => subject === 'Scheduled sweep';
    const { report } = await reported('the sweep', isSweep);
    expect(report.findings).toContainEqual(liveness());
    expect(report.gaps.filter(({ reason }) => reason.includes('403'))).toEqual([]);
    expect((await incidents()).filter(isSweep)).toHaveLength(2);
  });

  test('deleting the pod loses no incident, and no alert acknowledged just before', async () => {
    await lab('webhook', 'off');
    const before = (await incidents()).map(({ id }) => id);
    expect(await post({ alertname: 'LastWords', namespace: home, service: 'lookout' })).toMatchObject({ stored: 1 });
    await kubectl(home, 'delete', 'pod', '-l', server, '--grace-period=1');
    const { report } = await reported('the last alert', ({ subject }) => subject.includes(`${home}/lookout`));
    expect(report.alerts.map(({ labels }) => labels.alertname)).toContain('LastWords');
    expect((await incidents()).map(({ id }) => id)).toEqual(expect.arrayContaining(before));
  });
});

describe('upgraded to a role in one namespace', () => {
  let before;
  beforeAll(async () => {
    before = tokens;
    await deploy('upgrade', { rbac: { namespaces: [shop] } });
  });

  test('the tokens are the same', () => {
    expect(tokens).toEqual(before);
  });

  test('the sweep finds the fault, and doctor passes', async () => {
    const [, checked] = await Promise.all([sweep('one-namespace'), doctor('-n', shop)]);
    expect(checked).toMatch(new RegExp(`get pods/log +yes +in ${shop}`));
    const { report } = await reported('the sweep', ({ subject }) => subject === `Scheduled sweep of ${shop}`);
    expect(report).toMatchObject({ status: 'concluded', findings: [liveness()] });
  });

  test('an alert from another namespace is a gap, never healthy', async () => {
    await post({ alertname: 'Elsewhere', namespace: home, deployment: 'other' });
    const { report } = await reported('the report', ({ subject }) => subject.includes(`${home}/other`));
    expect(report.status).toBe('inconclusive');
    expect(report.gaps.map(({ reason }) => reason).join()).toContain(`list pods in namespace ${home} (403)`);
  });

  test('the journal says once that it cannot watch', async () => {
    await until('the warning', async () => (await warnings()).length, 10);
    expect(await warnings()).toEqual([expect.stringContaining('With per-namespace roles this is expected')]);
  });
});

test('the pod refuses to start once someone lets it write', async () => {
  await kubectl(home, 'create', 'role', 'writer', '--verb=patch', '--resource=deployments');
  await kubectl(home, 'create', 'rolebinding', 'writer', '--role=writer', `--serviceaccount=${home}:lookout`);
  await kubectl(home, 'delete', 'pod', '-l', server);
  const message = 'jsonpath={.items[*].status.containerStatuses[*]..terminated.message}';
  const said = await until('the refusal', () => kubectl(home, 'get', 'pods', '-l', server, '-o', message), 40);
  await kubectl(home, 'delete', 'rolebinding', 'writer');
  expect(said).toMatch(/patch.*deployments/);
  expect(said).toContain('requireReadOnlyIdentity');
});

test('uninstalling keeps the volume', async () => {
  await run('helm', ['uninstall', 'lookout', '-n', home]);
  const claim = JSON.parse(await kubectl(home, 'get', 'pvc/lookout', '-o', 'json'));
  expect([claim.status.phase, claim.metadata.deletionTimestamp]).toEqual(['Bound', undefined]);
});

test('two replicas share a PostgreSQL whose URL is in a Secret', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  await lab('expose', new URL(postgres.url).port);
  const stringData = { uri: postgres.url.replace('127.0.0.1', process.env.LAB_NODE_IP) };
  await apply(home, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData });
  const config = { storage: { url: { file: '/secrets/db/uri' } } };
  await deploy('install', { replicas: 2, secretMounts: ['db'], config });
  await post({ alertname: 'WebDown', namespace: shop, deployment: 'web' });
  const { id, report } = await reported('the report', ({ subject }) => subject.includes(`${shop}/web`));
  expect(report.findings).toEqual([liveness()]);
  expect(await queryPostgres(postgres.url, 'select id from incidents')).toEqual([{ id }]);
});
