import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { app, deployment, object } from '../../src/diagnose/testing/cluster.ts';
import { labPath, until } from './testing/lab.ts';
import { cliPath } from './testing/lookout.ts';

const run = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), 'lookout-forecasts-'));
const NOW = Math.floor(Date.now() / 1000);
const DAY = 86_400;

const volume = (name, usedAt, inodesAt = () => 0.1) => {
  const of = `{namespace="shop",persistentvolumeclaim="${name}"}`;
  return {
    [`kubelet_volume_stats_capacity_bytes${of}`]: () => 1e10,
    [`kubelet_volume_stats_available_bytes${of}`]: (ago) => 1e10 * (1 - usedAt(ago)),
    [`kubelet_volume_stats_inodes${of}`]: () => 1e6,
    [`kubelet_volume_stats_inodes_used${of}`]: (ago) => 1e6 * inodesAt(ago),
  };
};
const disk = '{instance="10.0.0.1:9100",device="/dev/sda1",fstype="ext4",mountpoint="/"}';
const container = '{namespace="shop",pod="api-r1-0",container="app"}';
const quota = (type) => `kube_resourcequota{namespace="shop",resourcequota="team",resource="pods",type="${type}"}`;

/** Each series as a function of how many days ago. */
const series = {
  ...volume('data', (ago) => 0.6 - 0.1 * ago),
  ...volume(
    'mail',
    () => 0.2,
    (ago) => 0.7 - 0.1 * ago,
  ),
  ...volume('logs', (ago) => 0.93 - 0.4 * ((ago + 0.1) % 1)),
  ...volume('archive', () => 0.92),
  [`node_filesystem_size_bytes${disk}`]: () => 1e11,
  [`node_filesystem_avail_bytes${disk}`]: (ago) => 1e11 * (0.3 + 0.05 * ago),
  [`container_spec_memory_limit_bytes${container}`]: () => 2 ** 30,
  [`container_memory_rss${container}`]: (ago) => 2 ** 30 * Math.max(0.1, 0.5 - 0.4 * ago),
  [quota('hard')]: () => 100,
  [quota('used')]: (ago) => Math.round(60 - 8 * ago),
  'probe_ssl_earliest_cert_expiry{instance="shop.example:443"}': () => NOW + 9 * DAY,
  'probe_ssl_earliest_cert_expiry{instance="fine.example:443"}': () => NOW + 60 * DAY,
  'certmanager_certificate_expiration_timestamp_seconds{namespace="shop",name="late"}': () => NOW + 20 * DAY,
  'certmanager_certificate_renewal_timestamp_seconds{namespace="shop",name="late"}': () => NOW - 10 * DAY,
  'certmanager_certificate_expiration_timestamp_seconds{namespace="shop",name="brief"}': () => NOW + DAY,
  'certmanager_certificate_renewal_timestamp_seconds{namespace="shop",name="brief"}': () => NOW + DAY / 2,
};

const items = [
  ...['data', 'mail', 'logs', 'archive'].map((name) =>
    object('PersistentVolumeClaim', name, { status: { phase: 'Bound', capacity: { storage: '10Gi' } } }),
  ),
  ...deployment('api', { spec: app({ resources: { limits: { memory: '1Gi' } } }), pods: [{}] }),
  object('ResourceQuota', 'team', { spec: { hard: { pods: '100' } } }),
  object('Node', 'node-1', {
    status: {
      addresses: [{ address: '10.0.0.1' }],
      conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date(NOW * 1000).toISOString() }],
    },
  }),
];

function save(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

let prometheus;
let url;

beforeAll(async () => {
  labPath('KUBECONFIG');
  const ages = Array.from({ length: 4 * 360 + 1 }, (_, n) => 4 * DAY - 240 * n);
  const lines = ages.flatMap((age) =>
    Object.entries(series).map(([name, at]) => `${name} ${at(age / DAY)} ${NOW - age}`),
  );
  const [history, data] = [save('history.txt', `${lines.join('\n')}\n# EOF\n`), join(folder, 'data')];
  await run(`${process.env.LAB_DIR}/bin/promtool`, [
    'tsdb',
    'create-blocks-from',
    'openmetrics',
    '--max-block-duration=200h',
    history,
    data,
  ]);
  prometheus = spawn(`${process.env.LAB_DIR}/sbin/prometheus`, [
    `--config.file=${save('prometheus.yaml', '{}')}`,
    `--storage.tsdb.path=${data}`,
    '--web.listen-address=127.0.0.1:0',
  ]);
  let log = '';
  prometheus.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await until('Prometheus to start', () => log.includes('Server is ready'), 60);
  url = `http://${/Listening on.*address=(127\.0\.0\.1:[1-9]\d*)/.exec(log)[1]}`;
}, 90_000);

async function stop() {
  if (prometheus?.kill()) await once(prometheus, 'exit');
}

afterAll(async () => {
  await stop();
  rmSync(folder, { recursive: true, force: true });
});

async function sweep() {
  const file = save('cluster.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const args = [cliPath(), 'sweep', '--from', file, '--prometheus', url, '-o', 'json'];
  return JSON.parse((await run(process.execPath, args, { env: { ...process.env, XDG_STATE_HOME: folder } })).stdout);
}

test('a sweep tells what runs out and when, and keeps it open while Prometheus is down', async () => {
  const { findings, gaps } = await sweep();
  expect(gaps.filter(({ source }) => source === 'prometheus')).toEqual([]);
  expect(findings.map(({ title }) => title).sort()).toEqual([
    'Disk /dev/sda1 of Node node-1 will be full in about 6 days: it uses 70% of its space',
    'ResourceQuota shop/team will run out of pods in about 5 days: it uses 60% of its 100',
    'Volume shop/data will be full in about 4 days: it uses 60% of its 10Gi',
    'Volume shop/mail will run out of inodes in about 3 days: it uses 70% of its inodes',
    'shop.example:443: its certificate expires in 9 days',
    'shop/api: container app will reach its memory limit in about 30 h: it uses 50% of its 1Gi',
    'shop/late: its certificate expires in 20 days',
  ]);
  await stop();
  const blind = await sweep();
  expect(blind.resolved).toEqual([]);
  expect(blind.gaps).toContainEqual({ source: 'sweep', reason: expect.stringContaining('7 earlier findings') });
});
