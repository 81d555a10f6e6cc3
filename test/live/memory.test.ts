import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { recalledLines } from '../../src/domain/recalled-words.ts';
import { apply, createNamespace, deleteNamespace, kubectl, lab, until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';
import { deployment } from './testing/workloads.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-memory-'));
let namespace;
let server;
let first;
let second;

async function loadRules(...rules) {
  const file = join(folder, 'memory.yaml');
  writeFileSync(file, stringify({ groups: [{ name: 'memory', interval: '2s', rules }] }));
  await lab('rules', file);
}

const breakIt = () => kubectl(namespace, 'set', 'image', 'deploy/api', 'app=busybox:no-such-tag');
const told = (event, after = 0) =>
  server.delivery((each) => each.event === event && each.at > after && each.incident.subject.includes(namespace), 90);

/** Lookout has seen the fix, and the broken pod is gone: a second break before that looks like the first going on. */
async function hasSettled(id) {
  const headers = { authorization: `Bearer ${server.apiToken}` };
  const { recovery } = await (await fetch(`${server.url}/api/v1/incidents/${id}`, { headers })).json();
  const images = await kubectl(namespace, 'get', 'pods', '-o', 'jsonpath={..image}');
  return recovery && !images.includes('no-such-tag');
}

beforeAll(async () => {
  namespace = await createNamespace('memory');
  // The lab's own rules wait longer, and would keep the incident open.
  const ignore = ['KubePodNotReady', 'KubeDeploymentReplicasMismatch'].map((alertname) => ({ alertname }));
  const pulling = `kube_pod_container_status_waiting_reason{namespace="${namespace}",reason=~"ErrImagePull|ImagePullBackOff"}`;
  const labels = { severity: 'warning', deployment: 'api' };
  [server] = await Promise.all([
    startServer({ alerts: { ignore } }),
    loadRules({ alert: 'ImageNotPulled', expr: `sum by (namespace) (${pulling}) > 0`, labels }),
    apply(namespace, deployment('api', { command: ['sleep', '3600'] })),
  ]);
  await lab('webhook', `${server.url}/webhook/alertmanager`, server.webhookToken);
  await kubectl(namespace, 'rollout', 'status', 'deploy/api', '--timeout=120s');

  await breakIt();
  first = await told('report');
  await kubectl(namespace, 'rollout', 'undo', 'deploy/api');
  const end = await told('resolved');
  await until('the fix to settle', () => hasSettled(end.incident.id), 60);
  await breakIt();
  second = await told('report', end.at);
});

afterAll(async () => {
  await server?.stop();
  await Promise.all([lab('webhook', 'off'), loadRules(), deleteNamespace(namespace)]);
  rmSync(folder, { recursive: true });
});

test('the first report has the cause, and recalls nothing', () => {
  expect(first.report).toMatchObject({ status: 'concluded', findings: [{ object: { name: 'api' } }], recalled: [] });
});

test('the second break reopens the incident, and its report says that it was seen before and what fixed it', () => {
  expect(second.incident.id).toBe(first.incident.id);
  const [precedent] = second.report.recalled;
  expect(precedent).toMatchObject({
    role: 'precedent',
    fingerprint: first.report.findings[0].fingerprint,
    count: 1,
    fixes: [{ summary: 'containers[app].image: busybox:no-such-tag -> busybox:1.36', worked: 1, failed: 0 }],
  });
  expect(recalledLines(precedent, second.report)[0]).toMatch(
    /Recovered \d+ s after the image went busybox:no-such-tag -> busybox:1\.36/,
  );
});
