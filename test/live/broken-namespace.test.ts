import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { apply, createNamespace, deleteNamespace, kubectl, labPath, until } from './testing/lab.ts';
import { lookout } from './testing/lookout.ts';
import { deployment, deployWeb, untilWaiting } from './testing/workloads.ts';

const planted = Object.fromEntries(
  ['inSecret', 'inLog', 'inEnv', 'inArgs', 'inConfigMap'].map((place) => [place, randomBytes(9).toString('hex')]),
);
const sleeps = ['sleep', '3600'];
const fromSecret = (name, key) => ({ name: key, valueFrom: { secretKeyRef: { name, key } } });

const objects = [
  {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db' },
    stringData: { UNUSED: planted.inSecret, DSN: `postgres://shop:${planted.inLog}@db.example:5432/shop` },
  },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { API_KEY: planted.inConfigMap } },
  deployment('no-secret', { command: sleeps, env: [fromSecret('mail', 'LOGIN')] }),
  deployment('no-key', { command: sleeps, env: [fromSecret('db', 'REPLICA')] }),
  deployment('leaky', {
    command: ['sh', '-c', 'echo "FATAL: cannot parse $DSN"; exit 1'],
    args: ['app', `--password=${planted.inArgs}`],
    env: [fromSecret('db', 'DSN'), { name: 'SMTP_PASSWORD', value: planted.inEnv }],
    envFrom: [{ configMapRef: { name: 'settings' } }],
  }),
];

const faulty = ['Deployment/leaky', 'Deployment/no-key', 'Deployment/no-secret'];

let folder;
let namespace;
let live;
let outputs;
let requests;

const file = (name) => join(folder, name);
const roots = (report) => report.findings.map(({ object }) => `${object.kind}/${object.name}`).sort();
const investigate = (...args) => lookout('investigate', '-n', namespace, ...args);
const reportFrom = async (path) => JSON.parse((await investigate('--from', path, '-o', 'json')).stdout);

function auditLog() {
  // The last line may be half written.
  const lines = readFileSync(labPath('LAB_AUDIT_LOG'), 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'lookout-live-'));
  namespace = await createNamespace('broken');
  await apply(namespace, ...objects);
  await deployWeb(namespace);
  await untilWaiting(namespace, 'no-secret', 'CreateContainerConfigError');
  await untilWaiting(namespace, 'no-key', 'CreateContainerConfigError');
  await untilWaiting(namespace, 'leaky', 'CrashLoopBackOff');

  const earlier = auditLog().length;
  outputs = [
    await investigate('-o', 'json', '--record', file('recording.json')),
    await investigate('-o', 'text'),
    await investigate('deploy/leaky', '-o', 'markdown'),
    await lookout('investigate', '-A', '-o', 'json'),
  ];
  live = JSON.parse(outputs[0].stdout);
  // Once a later request is in the log, Lookout's are too.
  await kubectl(namespace, 'get', 'configmap', `after-${namespace}`, '--ignore-not-found');
  await until('the audit log', () => auditLog().some(({ objectRef }) => objectRef?.name === `after-${namespace}`));
  requests = auditLog()
    .slice(earlier)
    .filter(({ userAgent }) => userAgent?.startsWith('lookout'));
});

afterAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  await deleteNamespace(namespace);
});

function expectNothingPlanted(text) {
  const leaked = Object.entries(planted).filter(([, value]) => text.includes(value) || text.includes(btoa(value)));
  expect(leaked.map(([place]) => place)).toEqual([]);
}

describe("under an administrator's identity", () => {
  test('finds the three faults, and nothing in the healthy Deployment', () => {
    expect(roots(live)).toEqual(faulty);
  });

  test('the audit log shows only reads, and no Secret', () => {
    expect(requests.length).toBeGreaterThanOrEqual(live.cost.apiCalls);
    expect(new Set(requests.flatMap(({ user }) => user.groups))).toContain('system:masters');
    expect(requests.filter(({ verb }) => !['get', 'list', 'watch'].includes(verb))).toEqual([]);
    expect(requests.filter(({ objectRef }) => objectRef?.resource === 'secrets')).toEqual([]);
    expect(new Set(requests.flatMap(({ objectRef }) => objectRef?.subresource ?? []))).toEqual(new Set(['log']));
  });

  test('the leaking log line is quoted, but no output or recording holds a planted secret', () => {
    const recording = readFileSync(file('recording.json'), 'utf8');
    for (const text of [outputs[0].stdout, recording]) expect(text).toMatch(/cannot parse .*db\.example:5432/);
    for (const { stdout, stderr } of outputs) expectNothingPlanted(stdout + stderr);
    expectNothingPlanted(recording);
  });
});

describe('a file gives the root objects of the live run', () => {
  async function expectSameRoots(path) {
    const report = await reportFrom(path);
    expect(roots(report)).toEqual(faulty);
    expectNothingPlanted(JSON.stringify(report));
  }

  test('a recording, which gives the same findings too', async () => {
    await expectSameRoots(file('recording.json'));
    expect((await reportFrom(file('recording.json'))).findings).toEqual(live.findings);
  });

  test('kubectl cluster-info dump, as a directory', async () => {
    await kubectl(namespace, 'cluster-info', 'dump', '--namespaces', namespace, '--output-directory', file('dump'));
    await expectSameRoots(file('dump'));
  });

  test('kubectl cluster-info dump, as a stream', async () => {
    writeFileSync(file('dump.txt'), await kubectl(namespace, 'cluster-info', 'dump', '--namespaces', namespace));
    await expectSameRoots(file('dump.txt'));
  });

  test.each(['yaml', 'json'])('kubectl get -o %s, with the Secrets in it', async (format) => {
    const path = file(`objects.${format}`);
    writeFileSync(path, await kubectl(namespace, 'get', 'all,events,configmaps,secrets', '-o', format));
    await expectSameRoots(path);
  });
});
