import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { builtInKinds } from '../../src/domain/kinds.ts';
import { chart, helm, objectsIn } from './testing/chart.ts';
import { run } from './testing/lab.ts';
import { cliPath } from './testing/lookout.ts';

const scratch = mkdtempSync(join(tmpdir(), 'lookout-render-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function render(values = {}) {
  const objects = objectsIn(await helm('template', 'ops', values));
  const all = (kind) => objects.filter((each) => each.kind === kind);
  const [deployment] = all('Deployment');
  const config = parse(all('ConfigMap').find(({ data }) => data['lookout.yaml']).data['lookout.yaml']);
  const sweepPod = all('CronJob')[0]?.spec.jobTemplate.spec.template;
  return { all, config, deployment, pod: deployment.spec.template, sweepPod };
}

const postgres = { config: { storage: { url: { file: '/secrets/db/uri' } } }, secretMounts: ['db'] };
const vault = {
  podAnnotations: { 'vault.hashicorp.com/agent-inject': 'true' },
  config: { server: { webhookToken: { file: '/vault/secrets/webhook' }, apiToken: { file: '/vault/secrets/api' } } },
};
const read = { apiGroups: ['example.com'], resources: ['widgets'], verbs: ['get', 'list'] };
const rule = (changes) => ({ rbac: { extraRules: [{ ...read, ...changes }] } });
const notify = (entry) => ({ config: { notify: [{ type: 'webhook', url: 'https://example.com', ...entry }] } });

describe.concurrent('rendering', () => {
  test('other clusters come from a mounted kubeconfig, with a flow each', async () => {
    const kubeconfig = '/secrets/fleet/kubeconfig';
    const clusters = [{ name: 'hub' }, ...['eu', 'us'].map((name) => ({ name, context: name, kubeconfig }))];
    const flow = (cidr) => ({ url: kubeconfig, cidrs: [cidr], port: 443 });
    const networkPolicy = {
      enabled: true,
      apiServer: { cidrs: ['192.0.2.1/32'], port: 6443 },
      ingress: { alertmanager: { cidrs: ['192.0.2.0/24'] } },
    };
    const values = { secretMounts: ['fleet'], config: { clusters }, networkPolicy };
    const egress = { eu: flow('192.0.2.10/32'), us: flow('192.0.2.20/32') };
    const { all, pod } = await render({ ...values, networkPolicy: { ...networkPolicy, egress } });
    expect(pod.spec.containers[0].volumeMounts).toContainEqual(
      expect.objectContaining({ mountPath: '/secrets/fleet' }),
    );
    expect(JSON.stringify(all('NetworkPolicy'))).toMatch(/192.0.2.10\/32.*192.0.2.20\/32/);
    await expect(render(values)).rejects.toThrow(`leads to ${kubeconfig}, which no flow opens`);
    await expect(render({ config: { clusters: [{ name: 'hub' }, { name: 'eu' }] } })).rejects.toThrow(
      'config.clusters[1] has no kubeconfig',
    );
  });

  test('the chart lints, and has the version of the package', async () => {
    expect(await run('helm', ['lint', '--strict', chart])).toContain('0 chart(s) failed');
    const { version } = JSON.parse(readFileSync(join(chart, '../../package.json'), 'utf8'));
    expect(parse(readFileSync(join(chart, 'Chart.yaml'), 'utf8'))).toMatchObject({ version, appVersion: version });
  });

  test('the config value is merged with what the chart sets', async () => {
    const [plain, set] = await Promise.all([render(), render({ config: { storage: { retention: '7d' } } })]);
    expect(set.config).toEqual({
      server: {
        listen: ':8080',
        requireReadOnlyIdentity: true,
        webhookToken: { file: '/tokens/webhook-token' },
        apiToken: { file: '/tokens/api-token' },
      },
      storage: { url: 'sqlite:/data/lookout.db', retention: '7d' },
    });
    expect(set.pod.metadata.annotations['checksum/config']).not.toBe(plain.pod.metadata.annotations['checksum/config']);
    expect(plain.deployment.spec.strategy).toEqual({ type: 'Recreate' });
  });

  test('both pods have a read-only root, and the sweep has no token and is not behind the Service', async () => {
    const { all, pod, sweepPod } = await render();
    for (const { spec } of [pod, sweepPod])
      expect(spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
    expect(sweepPod.spec.automountServiceAccountToken).toBe(false);
    expect(sweepPod.spec.volumes.flatMap(({ secret }) => secret.items.map(({ key }) => key))).toEqual([
      'webhook-token',
    ]);
    expect(pod.metadata.labels).toMatchObject(all('Service')[0].spec.selector);
    expect(sweepPod.metadata.labels).not.toMatchObject(all('Service')[0].spec.selector);
    expect(all('CronJob')[0].spec).toMatchObject({
      concurrencyPolicy: 'Forbid',
      jobTemplate: { spec: { backoffLimit: 1, activeDeadlineSeconds: 300 } },
    });
  });

  test('replicas: 0 runs nothing', async () => {
    const { all, deployment } = await render({ replicas: 0 });
    expect([deployment.spec.replicas, all('CronJob')[0].spec.suspend]).toEqual([0, true]);
  });

  test('PostgreSQL needs no volume, and allows replicas', async () => {
    const { all, deployment, pod } = await render({ ...postgres, replicas: 2 });
    expect(all('PersistentVolumeClaim')).toEqual([]);
    expect(deployment.spec).toMatchObject({ replicas: 2, strategy: { type: 'RollingUpdate' } });
    expect(pod.spec.containers[0].volumeMounts.map(({ mountPath }) => mountPath)).toContain('/secrets/db');
  });

  test('with an existing Secret, two renderings are equal', async () => {
    const again = () => helm('template', 'ops', { tokens: { existingSecret: 'mine' } });
    expect(await again()).toBe(await again());
  });

  test('injected tokens need no Secret', async () => {
    const { all, config, sweepPod } = await render({ ...vault, sweep: { tokenSecret: 'copy' } });
    expect(all('Secret')).toEqual([]);
    expect(config.server).toMatchObject(vault.config.server);
    expect(sweepPod.spec.volumes[0].secret.secretName).toBe('copy');
  });

  test('runAs: null leaves the user to the platform', async () => {
    const { pod } = await render({ runAs: null });
    expect(pod.spec.securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  });

  test('the ClusterRole covers every built-in kind, and the extra rules', async () => {
    const { rules } = (await render(rule())).all('ClusterRole')[0];
    const covered = ({ group, plural }) => rules.some((r) => r.apiGroups[0] === group && r.resources.includes(plural));
    expect(builtInKinds.filter((kind) => !covered(kind))).toEqual([]);
    expect(rules).toContainEqual(read);
  });

  test('per-namespace roles grant nothing cluster-wide', async () => {
    const { all } = await render({ rbac: { namespaces: ['shop', '123'] } });
    expect([...all('ClusterRole'), ...all('ClusterRoleBinding')]).toEqual([]);
    expect(all('RoleBinding').map(({ metadata }) => metadata.namespace)).toEqual(['shop', '123']);
  });

  test.each([[[]], [['shop', 'cart']]])('with rbac.namespaces %j, it passes the manifest gate', async (namespaces) => {
    const manifest = await helm('template', 'ops', { rbac: { namespaces } });
    expect(await run(process.execPath, [cliPath(), 'doctor', '--manifest', '-'], manifest)).toMatch(/read/i);
  });
});

test.concurrent.each([
  [{ replica: 2 }, /additional properties 'replica' not allowed/],
  [{ sweep: { timezone: 'UTC' } }, /additional properties 'timezone' not allowed/],
  [{ runAs: 0 }, /runAs.*minimum/],
  [{ replicas: 2 }, /More than one replica needs PostgreSQL/],
  [{ config: { storage: { url: 'postgres://db/lookout' } } }, /config.storage.url must be \{file: PATH\}/],
  [{ config: postgres.config }, /storage.url.file is in the Secret "db", which is not mounted/],
  [{ ...postgres, persistence: { existingClaim: 'old' } }, /persistence has no effect/],
  [{ persistence: { existingClaim: 'old', storageClass: 'ssd' } }, /storageClass has no effect/],
  [{ image: { repository: 'example.com:5000/lookout:1' } }, /must not hold a tag/],
  [{ image: { tag: '1', digest: `sha256:${'0'.repeat(64)}` } }, /image.tag has no effect/],
  [{ podLabels: { 'app.kubernetes.io/name': 'x' } }, /podLabels must not set/],
  [{ config: { server: { listen: ':80' } } }, /listen is set by the chart/],
  [{ ...vault, tokens: { existingSecret: 'mine' } }, /existingSecret has no effect/],
  [{ config: vault.config }, /apiToken.file names a file that nothing provides/],
  [vault, /The sweep cannot read config.server.webhookToken/],
  [{ sweep: { tokenSecret: 'copy' } }, /only for use with config.server.webhookToken/],
  [{ sweep: { schedule: '' } }, /must have five fields/],
  [{ sweep: { schedule: 'TZ=UTC 0 7 * *' } }, /The zone goes in sweep.timeZone/],
  [notify({ token: 'plain' }), /notify\[0\].token would put a secret in a ConfigMap/],
  [notify({ headers: { Authorization: 'plain' } }), /Authorization would put a secret/],
  [notify({ url: ['https://me', 'plain@example.com'].join(':') }), /url would put a secret/],
  [notify({ url: 'https://${HOST}' }), /uses a variable, but the chart sets none/],
  [notify({ caFile: 'ca.pem' }), /caFile names a file that nothing provides/],
  [{ config: { telemetry: { auditLog: '/var/log/audit' } } }, /not on a writable volume/],
  [rule({ verbs: ['get', 'patch'] }), /extraRules\[0\] has the verb "patch"/],
  [rule({ verbs: ['*'] }), /has a wildcard/],
  [rule({ apiGroups: ['*'] }), /has a wildcard/],
  [rule({ resources: ['*'] }), /has a wildcard/],
  [rule({ resources: ['secrets'] }), /names Secrets/],
  [rule({ nonResourceURLs: ['/logs'] }), /'nonResourceURLs' not allowed/],
  ...['pods/exec', 'pods/attach', 'pods/portforward', 'nodes/proxy'].map((name) => [
    rule({ resources: [name] }),
    new RegExp(`names the subresource "${name}"`),
  ]),
])('%j is refused', async (values, message) => {
  await expect(helm('template', 'ops', values)).rejects.toThrow(message);
});

test("the notes' route, which the manual repeats, copies alerts to Lookout but never its own", async () => {
  const notes = await helm('install', 'lookout', {}, '--dry-run=client');
  const snippet = notes.slice(notes.lastIndexOf('\nroute:\n')).trim();
  expect(readFileSync(join(chart, '../../docs/install.md'), 'utf8')).toContain(snippet);

  const { route, receivers } = parse(snippet);
  route.routes.splice(1, 0, { receiver: 'pager', matchers: ['severity="critical"'] });
  const merged = {
    route: { ...route, receiver: 'chat' },
    receivers: [...receivers, { name: 'chat' }, { name: 'pager' }],
  };
  const file = join(scratch, 'alertmanager.yml');
  writeFileSync(file, stringify(merged));
  expect(await run('amtool', ['check-config', file])).toContain('SUCCESS');
  const routed = async (label) =>
    (await run('amtool', ['config', 'routes', 'test', '--config.file', file, label])).trim();
  const labels = ['severity=critical', 'severity=warning', 'lookout=self'];
  expect(await Promise.all(labels.map(routed))).toEqual(['lookout,pager', 'lookout,chat', 'chat']);
});
