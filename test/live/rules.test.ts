import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { labPath, until } from './testing/lab.ts';
import { lookout } from './testing/lookout.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-rules-'));
const NOW = Math.floor(Date.now() / 1000);
const MINUTES = 600;
const BOOT = NOW - 11 * 60;

/** Each series as a function of how many minutes ago; undefined is no sample. */
const series = {
  'up{job="nas",instance="nas:9100"}': () => 1,
  'up{job="router",instance="router"}': (ago) => (ago > 10 && ago <= 14 ? 0 : 1),
  'up{job="web",instance="web:80"}': () => 1,
  'up{job="web",instance="old:80"}': (ago) => (ago < 12 ? 0 : 1),
  'sysUpTime{job="router",instance="router"}': (ago) =>
    ago > 14 ? 9e7 - ago * 6000 : ago > 10 ? undefined : (NOW - ago * 60 - BOOT) * 100,
  'node_hwmon_temp_celsius{job="nas",instance="nas:9100"}': (ago) => (ago < 20 ? 84 : 42),
  'node_filesystem_avail_bytes{job="nas",instance="nas:9100",mountpoint="/volume1"}': () => 5e11,
  // 34 blips of two minutes, and two spells of twelve.
  'queue_depth{job="web",instance="web:80"}': (ago) =>
    ago < 540 && ago % 15 >= 2 && ago % 15 < (ago % 270 >= 255 ? 14 : 4) ? 500 : 10,
  'queue_depth{job="web",instance="old:80"}': (ago) => (ago < 12 ? undefined : ago < 40 ? 500 : 10),
  'http_requests_total{job="web",instance="web:80",code="200"}': (ago) => (MINUTES - ago) * 60,
};

const loaded = [
  { alert: 'DeviceDown', expr: 'up{job="router"} == 0' },
  { alert: 'DeviceRebooted', expr: 'sysUpTime / 100 < 1800' },
  { alert: 'Hot', expr: 'node_hwmon_temp_celsius > 95', labels: { severity: 'critical' } },
  { alert: 'Hot', expr: 'node_hwmon_temp_celsius > 80', labels: { severity: 'warning' } },
  { alert: 'QueueDeep', expr: 'queue_depth > 100' },
  { alert: 'SensorGone', expr: 'absent(node_hwmon_temp_celcius{job="nas"})' },
  { alert: 'RouterSensorGone', expr: 'absent(node_hwmon_temp_celsius{job="router"})' },
  { alert: 'VolumeGone', expr: 'absent(node_filesystem_avail_bytes{mountpoint="/Volume1"})' },
];

const written = [
  { alert: 'Typo', expr: 'node_hwmon_temp_celcius > 80' },
  { alert: 'RouterHot', expr: 'node_hwmon_temp_celsius{job="router"} > 80' },
  { alert: 'VolumeFull', expr: 'node_filesystem_avail_bytes{mountpoint="/Volume1"} < 1e9' },
  { alert: 'QueueDeep', expr: 'queue_depth > 100' },
  { alert: 'Unfinished', expr: 'rate(http_requests_total[5m] > 1' },
  { alert: 'BadJoin', expr: 'queue_depth * on (job) up > 1' },
  { alert: 'Errors', expr: 'rate(http_requests_total{code=~"5.."}[5m]) > 0' },
  { alert: 'Fallback', expr: '(sum(backup_runs) or vector(0)) > 5' },
  { record: 'job:requests:rate5m', expr: 'sum by (job) (rate(http_requests_total[5m]))' },
  { alert: 'Busy', expr: 'job:requests:rate5m > 100 unless on () ALERTS{alertname="Maintenance"}' },
];

function save(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function openMetrics() {
  const minutes = Array.from({ length: MINUTES + 1 }, (_, at) => MINUTES - at);
  const lines = Object.entries(series).flatMap(([name, valueAt]) =>
    minutes.flatMap((ago) => (valueAt(ago) === undefined ? [] : `${name} ${valueAt(ago)} ${NOW - ago * 60}`)),
  );
  return `${lines.join('\n')}\n# EOF\n`;
}

let prometheus;
let url;

beforeAll(async () => {
  labPath('KUBECONFIG');
  const data = join(folder, 'data');
  const backfill = ['tsdb', 'create-blocks-from', 'openmetrics', save('history.txt', openMetrics()), data];
  await promisify(execFile)(`${process.env.LAB_DIR}/bin/promtool`, backfill);
  const rules = save('loaded.yaml', stringify({ groups: [{ name: 'home', rules: loaded }] }));
  prometheus = spawn(`${process.env.LAB_DIR}/sbin/prometheus`, [
    `--config.file=${save('prometheus.yaml', stringify({ rule_files: [rules] }))}`,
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

afterAll(async () => {
  if (prometheus?.kill()) await once(prometheus, 'exit');
  rmSync(folder, { recursive: true, force: true });
});

async function report(...args) {
  return JSON.parse((await lookout(...args, '--prometheus', url, '-o', 'json')).stdout);
}

function investigate(alertname, labels) {
  const startsAt = new Date((NOW - 780) * 1000).toISOString();
  const alert = { status: 'firing', labels: { alertname, site: 'home', ...labels }, annotations: {}, startsAt };
  return report('investigate', '--alert', save('alert.json', JSON.stringify({ version: '4', alerts: [alert] })));
}

describe('lookout rules', () => {
  test('finds each broken rule in a file, and nothing in the sound ones', async () => {
    const file = save('rules.yaml', stringify({ groups: [{ name: 'home', rules: written }] }));
    const { findings, status } = await report('rules', file);
    expect(status).toBe('concluded');
    expect(Object.fromEntries(findings.map(({ object, cause, title }) => [object.name, `${cause}: ${title}`]))).toEqual(
      {
        Typo: 'rule-metric-missing: Typo reads node_hwmon_temp_celcius, which does not exist; node_hwmon_temp_celsius does',
        RouterHot:
          'rule-metric-not-for-target: RouterHot reads node_hwmon_temp_celsius from job="router", which does not export it',
        VolumeFull:
          'rule-matcher-selects-nothing: VolumeFull asks for mountpoint="/Volume1", which selects nothing; mountpoint="/volume1" exists',
        QueueDeep: 'rule-flapping: QueueDeep flaps: with "for: 2m" it would have fired 2 times, not 36',
        Unfinished: expect.stringMatching(/^rule-invalid: Unfinished does not parse/),
        BadJoin: expect.stringMatching(/^rule-invalid: BadJoin fails to evaluate: found duplicate series/),
      },
    );
  });

  test("reviews Prometheus's own rules when given no file", async () => {
    const { findings, subject } = await report('rules');
    expect(subject).toBe('8 rules');
    expect(findings.filter(({ severity }) => severity !== 'info').map(({ cause }) => cause)).toEqual(['rule-flapping']);
  });
});

describe('an alert from outside the cluster', () => {
  const router = { job: 'router', instance: 'router' };

  test.each([
    ['SensorGone', { job: 'nas' }, 'concluded', 'rule-metric-missing', 'node_hwmon_temp_celsius does'],
    ['RouterSensorGone', { job: 'router' }, 'concluded', 'rule-metric-not-for-target', 'job="router"'],
    ['VolumeGone', {}, 'concluded', 'rule-matcher-selects-nothing', 'mountpoint="/volume1"'],
    ['DeviceDown', router, 'healthy', 'alert-recovered', 'router rebooted at'],
    ['DeviceRebooted', router, 'healthy', 'alert-recovered', 'is up again. There is nothing to do.'],
    ['QueueDeep', { job: 'web', instance: 'web:80' }, 'concluded', 'rule-flapping', 'fired 2 times, not 36'],
    ['QueueDeep', { job: 'web', instance: 'old:80' }, 'inconclusive', 'alert-data-missing', 'no data from old:80'],
    ['Hot', { instance: 'nas:9100', severity: 'warning' }, 'inconclusive', 'alert-firing', '84, 2 times its usual 42'],
  ])('%s %o is %s: %s', async (name, labels, status, cause, words) => {
    const found = await investigate(name, labels);
    expect([found.status, ...found.findings.map((finding) => finding.cause)]).toEqual([status, cause]);
    expect(found.summary).toContain(words);
  });
});
