import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Libsql from 'libsql';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { apply, createNamespace, deleteNamespace, kubectl, labPath, until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';
import { startRelay } from './testing/relay.ts';
import { deployment } from './testing/workloads.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-outages-'));
const disk = join(folder, 'disk');
const database = join(disk, 'lookout.db');
const diskBytes = 24 * 2 ** 20;
const unused = Array.from({ length: 12 }, (_, index) => `stuck-${index}`);
const relays = {};
let mounted = false;
let namespace;
let server;
let firstVictim;

beforeAll(async () => {
  const kubeconfig = JSON.parse(readFileSync(labPath('LAB_READONLY_KUBECONFIG'), 'utf8'));
  const [{ cluster }] = kubeconfig.clusters;
  relays.kubernetes = await startRelay(cluster.server);
  relays.prometheus = await startRelay(process.env.PROMETHEUS_URL);
  cluster.server = relays.kubernetes.url;
  writeFileSync(join(folder, 'kubeconfig'), JSON.stringify(kubeconfig));
  mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${diskBytes}`, 'tmpfs', disk]);
  mounted = true;

  namespace = await createNamespace('outages');
  await apply(namespace, ...unused.map((name) => deployment(name, { resources: { requests: { cpu: '999' } } })));
  await until('pods that cannot be scheduled', async () => {
    const reasons = await kubectl(namespace, 'get', 'pods', '-o', 'jsonpath={..conditions[0].reason}');
    return reasons.match(/Unschedulable/g)?.length === unused.length;
  });
  const prometheus = { url: relays.prometheus.url, timeout: '3s' };
  server = await startServer({
    clusters: [{ name: 'lab', kubeconfig: join(folder, 'kubeconfig'), prometheus }],
    deadlines: { source: '3s' },
    storage: { url: `sqlite:${database}` },
    telemetry: { auditLog: join(disk, 'audit.jsonl') },
  });
});

afterAll(async () => {
  await server?.stop();
  for (const relay of Object.values(relays)) await relay.set('refuse');
  if (mounted) execFileSync('umount', ['--lazy', disk]);
  rmSync(folder, { recursive: true });
  await deleteNamespace(namespace);
});

async function post(...names) {
  const alerts = names.map((name) => ({
    labels: { alertname: 'ReplicasMissing', severity: 'warning', namespace, deployment: name },
  }));
  const headers = { authorization: `Bearer ${server.webhookToken}` };
  const body = JSON.stringify({ alerts });
  return (await fetch(`${server.url}/webhook/alertmanager`, { method: 'POST', headers, body })).status;
}

async function reportOn(name, matches = () => true) {
  const isAbout = (report) => report?.alerts.some(({ labels }) => labels.deployment === name);
  return (await server.delivery(({ report }) => isAbout(report) && matches(report), 60)).report;
}

async function investigate(name = unused.pop()) {
  expect(await post(name)).toBe(202);
  return reportOn(name);
}

async function metric(series) {
  const lines = (await (await fetch(`${server.url}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`lookout_${series} `))?.split(' ')[1]);
}

const untilMetric = (series, value) =>
  vi.waitFor(async () => expect(await metric(series)).toBe(value), { timeout: 30_000, interval: 200 });
const statusOf = async (route) => (await fetch(server.url + route)).status;
const sourceUp = (source) => `source_up{cluster="lab",source="${source}"}`;
const diagnosed = {
  findings: [{ object: { kind: 'Deployment' }, cause: expect.stringMatching(/sched|insufficient/) }],
};
const concluded = { status: 'concluded', ...diagnosed };

test('all is well at first', async () => {
  expect(await investigate()).toMatchObject(concluded);
  for (const series of [sourceUp('kubernetes'), sourceUp('prometheus'), 'database_up']) await untilMetric(series, 1);
});

test.each([
  ['kubernetes', 'refuse', /refused|reset/],
  ['kubernetes', 'hang', /silent for 3 s|no connection in 3 s/],
  ['prometheus', 'refuse', /refused the connection/],
  ['prometheus', 'hang', /did not answer within 3000 ms/],
])('%s: %s', async (source, mode, why) => {
  const unanswered = `outside_calls_total{source="${source}",outcome="unanswered"}`;
  const before = await metric(unanswered);
  await relays[source].set(mode);
  onTestFinished(() => relays[source].set('pass'));
  // Reads from before the outage are shared for 2 s more.
  await new Promise((resolve) => setTimeout(resolve, 2100));

  const storm = Array.from({ length: 48 }, (_, index) => `${source}-${mode}-${index}`);
  const name = unused.pop();
  firstVictim ??= name;
  expect(await post(name, ...storm)).toBe(202);
  const reports = await Promise.all([name, ...storm].map((each) => reportOn(each)));
  const gap = { source, reason: expect.stringMatching(why) };
  for (const report of reports)
    expect(report).toMatchObject({ status: 'degraded', gaps: expect.arrayContaining([gap]) });
  if (source === 'prometheus') expect(reports[0]).toMatchObject(diagnosed);
  await untilMetric(sourceUp(source), 0);
  expect(await metric(unanswered)).toBeGreaterThan(before);
  // Only the 16 investigations that were running at first can have waited out a timeout.
  const waited = reports.filter(({ gaps }) =>
    gaps.some(({ reason }) => why.test(reason) && !/^Not asked/.test(reason)),
  );
  if (mode === 'hang') expect(waited.length).toBeLessThanOrEqual(16);
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 200]);

  await relays[source].set('pass');
  await untilMetric(sourceUp(source), 1);
  expect(await investigate()).toMatchObject(concluded);
  expect(server.log()).toContain(`"source":"${source}","msg":"A source is back"`);
});

async function expectDatabaseOutage(end) {
  const errors = await metric('storage_errors_total');
  const name = unused.pop();
  expect(await post(name)).toBe(503);
  expect([await statusOf('/healthz'), await statusOf('/readyz')]).toEqual([200, 503]);
  expect(await metric('database_up')).toBe(0);
  expect(await metric('storage_errors_total')).toBeGreaterThan(errors);
  await end();
  await untilMetric('database_up', 1);
  expect(await investigate(name)).toMatchObject(concluded);
  expect(await statusOf('/readyz')).toBe(200);
}

test('a full disk', async () => {
  const filler = join(disk, 'filler');
  onTestFinished(() => rmSync(filler, { force: true }));
  // Otherwise writes would go on succeeding in the room that the write-ahead log already has.
  const db = new Libsql(database);
  db.exec('pragma busy_timeout = 10000; pragma wal_checkpoint(TRUNCATE)');
  expect(() => writeFileSync(filler, Buffer.alloc(diskBytes))).toThrow('ENOSPC');
  db.close();
  await expectDatabaseOutage(() => rmSync(filler));
  expect(server.log()).toMatch(/full.*The database failed/);
});

test("another process holds the database's lock", async () => {
  const script = `const db = new (require('libsql'))(process.argv[1]);
    db.exec('pragma busy_timeout = 10000');
    db.exec('begin immediate');
    console.log('locked');
    setInterval(() => db, 1000);`;
  const holder = spawn(process.execPath, ['-e', script, database], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => holder.kill());
  await once(holder.stdout, 'data');
  await expectDatabaseOutage(() => holder.kill());
  expect(server.log()).toMatch(/lock.*The database failed/);
});

test('an incident from the first outage is investigated again, unasked', async () => {
  expect(await reportOn(firstVictim, ({ findings }) => findings.length > 0)).toMatchObject(diagnosed);
});
