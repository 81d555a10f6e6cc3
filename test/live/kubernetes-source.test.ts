import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { builtInKinds } from '../../src/domain/kinds.ts';
import { listNames, open, openWith, readContext, readLog } from '../../src/sources/kubernetes/testing/harness.ts';

const namespace = `source-${process.pid}`;
const kubectl = (args, input) => execFileSync('kubectl', ['-n', namespace, ...args], { input, encoding: 'utf8' });
const admin = () => open({ kubeconfig: process.env.KUBECONFIG });
const readOnly = () => open({ kubeconfig: process.env.LAB_READONLY_KUBECONFIG });

function pod(name, image, spec = {}) {
  // The container stays up, because the runtime can drop the end of a log that is still being copied at exit.
  const containers = [{ name: 'app', image, command: ['sh', '-c', 'seq 1 20000; echo fertig ✓; sleep 600'] }];
  const metadata = { name, labels: { app: name } };
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec: { terminationGracePeriodSeconds: 0, containers, ...spec } };
}

beforeAll(async () => {
  if (!process.env.KUBECONFIG || !process.env.LAB_READONLY_KUBECONFIG) throw new Error('Run: eval "$(lab/lab env)"');
  kubectl(['create', 'namespace', namespace]);
  kubectl(['wait', '--for=create', 'serviceaccount/default']);
  const items = [
    pod('talker', 'busybox:1.36'),
    pod('unpulled', 'missing:1'),
    pod('unplaced', 'busybox:1.36', { nodeSelector: { no: 'where' } }),
  ];
  kubectl(['create', '--validate=false', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  kubectl(['wait', '--for=condition=Ready', 'pod/talker', '--timeout=120s']);
  await vi.waitFor(() => expect(kubectl(['logs', 'talker', '--tail=1'])).toContain('fertig'), 60_000);
});

afterAll(() => kubectl(['delete', 'namespace', namespace, '--wait=false', '--ignore-not-found']));

test('gets and lists with selectors', async () => {
  const source = await readOnly();
  const get = (name) => source.get({ type: 'get', group: '', kind: 'Pod', namespace, name }, readContext());
  expect((await get('talker')).value).toMatchObject({ kind: 'Pod', status: { phase: 'Running' } });
  expect(await get('what?')).toEqual({ state: 'absent' });
  const labels = { matchExpressions: [{ key: 'app', operator: 'NotIn', values: ['talker', 'x'] }] };
  expect((await listNames(source, { namespace, labels })).value).toEqual(['unplaced', 'unpulled']);
  expect((await listNames(source, { namespace, fields: { 'metadata.name': 'a,b=c' } })).value).toEqual([]);
});

test('discovery agrees with the built-in table, and resolves other kinds', async () => {
  const source = await admin();
  const context = readContext();
  const { value } = await source.kinds(context);
  for (const kind of builtInKinds) expect(value).toContainEqual(kind);
  const schemas = await listNames(source, { group: 'flowcontrol.apiserver.k8s.io', kind: 'FlowSchema' });
  expect(schemas.value).toContain('exempt');
  expect(await listNames(source, { group: 'none.test', kind: 'Widget' })).toEqual({ state: 'absent' });
  expect(context.calls).toHaveLength(2);
});

test('streams a log, and knows the runs that never were', async () => {
  const source = await readOnly();
  const { read, lines } = await readLog(source, { namespace, pod: 'talker' });
  expect(read).toEqual({ state: 'present', value: {} });
  expect(lines).toHaveLength(20_001);
  expect(lines.at(-1)).toEqual({ at: expect.stringMatching(/^\d{4}-.*Z$/), text: 'fertig ✓' });
  const never = [{ previous: true }, { container: 'other' }, { pod: 'unpulled' }, { pod: 'unplaced' }, { pod: 'gone' }];
  for (const query of never) {
    expect((await readLog(source, { namespace, pod: 'talker', ...query })).read).toEqual({ state: 'absent' });
  }
});

test('an impersonated user without rights meets a gap, and a wrong token an outage', async () => {
  const { clusters, users } = JSON.parse(kubectl(['config', 'view', '--raw', '--minify', '--flatten', '-o', 'json']));
  const nobody = await openWith(clusters[0].cluster, { ...users[0].user, as: 'nobody' });
  expect((await listNames(nobody, { namespace })).reason).toBe(
    `This identity may not list pods in namespace ${namespace} (403).`,
  );
  const stranger = await openWith(clusters[0].cluster, { token: 'wrong' });
  await listNames(stranger, { namespace });
  expect(stranger.outage().message).toContain('it rejected the credentials (401)');
});
