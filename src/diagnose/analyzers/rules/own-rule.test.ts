import { beforeAll, describe, expect, test } from 'vitest';
import { loadPromql } from '../../promql/parse.ts';
import { ago, app, blocking, crashing, deployment, NOW, object, problems, reportOn } from '../../testing/cluster.ts';
import { rule, stored, withPrometheus } from './testing/prometheus.ts';

beforeAll(loadPromql);

const nas = { job: 'nas', instance: 'nas:9100' };
const alert = (alertname, labels = nas, more = {}) => ({
  fingerprint: JSON.stringify(labels),
  status: 'firing',
  labels: { alertname, ...labels },
  annotations: {},
  startsAt: ago(900),
  ...more,
});
const hot = rule('Hot', 'temp > 80');
const up = stored('up', nas);
const temp = (valueAt, labels = nas) => stored('temp', labels, valueAt);
const heating = temp((at) => (at <= 20 ? 90 : 45));
const cooled = temp((at) => (at > 5 && at <= 20 ? 90 : 45));
const broken = deployment('api', { spec: app(), pods: [{ app: crashing(1) }] });
const on = (alerts, rules, data, objects = broken) =>
  reportOn(objects, { alerts: [alerts].flat(), wrap: withPrometheus(rules, data) });
const outcome = ({ status, findings }) => [status, ...findings.map(({ severity, cause }) => `${severity} ${cause}`)];

describe("an alert's rule", () => {
  test('shows since when, and how far from the baseline, and no fault from elsewhere', async () => {
    const report = await on(alert('Hot'), [hot], [heating, temp(() => 99, { job: 'nas', instance: 'other' })]);
    expect(outcome(report)).toEqual(['inconclusive', 'warning alert-firing']);
    expect(report.summary).toBe('Hot on nas:9100 is firing: the value is 90, 2 times its usual 45.');
    expect(report.findings[0].explanation).toContain('true since 2026-03-01T11:40:00Z (20 min ago)');
    expect(JSON.stringify(report.evidence)).not.toContain('other');
  });

  test('only supports a cause found in the cluster', async () => {
    const labels = { namespace: 'shop', deployment: 'api' };
    const report = await on(alert('Hot', labels), [hot], [temp(() => 90, labels)]);
    expect(problems(report)).toEqual([expect.stringContaining('Deployment/api')]);
    expect(outcome(report).at(-1)).toBe('info alert-firing');
  });

  test.each([
    ['its labels', [rule('Hot', 'temp > 95', { labels: { level: 'a' } }), { ...hot, labels: { level: 'b' } }], ''],
    ['its link', [], 'http://prometheus/graph?g0.expr=temp+%3E+80&g0.tab=1'],
    ["Grafana's link", [{ ...hot, name: 'Other', group: 'abc' }], 'http://grafana/alerting/grafana/abc/view?orgId=1'],
  ])('is found by %s', async (_, rules, generatorURL) => {
    const report = await on(alert('Hot', { ...nas, level: 'b' }, { generatorURL }), rules, [heating]);
    expect(report.findings[0].explanation).toMatch(/^temp > 80 has been true/);
  });

  test('is quoted from the link when there is no Prometheus', async () => {
    const report = await reportOn(broken, { alerts: [alert('Hot', nas, { generatorURL: '/graph?g0.expr=temp>80' })] });
    expect(outcome(report)).toEqual(['inconclusive', 'info alert-unconfirmed']);
    expect(report.findings[0].explanation).toContain('temp>80');
  });

  const untilLately = (at) => (at > 5 ? 90 : undefined);
  const booted = (...minutes) =>
    stored('node_boot_time_seconds', nas, (at) => NOW / 1000 - 60 * (minutes.find((boot) => boot >= at) ?? 9999));
  test.each([
    ['the value fell', [cooled, up], ['healthy', 'info alert-recovered']],
    ['the series ended and its target answers', [temp(untilLately), up], ['healthy', 'info alert-recovered']],
    [
      'its target is down',
      [temp(untilLately), stored('up', nas, () => 0)],
      ['inconclusive', 'warning alert-data-missing'],
    ],
    ['its target is gone', [temp(untilLately)], ['inconclusive', 'warning alert-data-missing']],
    ['it never was true', [temp(() => 45), up], ['inconclusive', 'info alert-unconfirmed']],
    ['the host keeps rebooting', [cooled, up, booted(6, 60, 120)], ['concluded', 'warning host-rebooting']],
    ['it flaps', [temp((at) => (at % 10 === 3 ? 90 : 45)), up], ['concluded', 'warning rule-flapping']],
  ])('is false now, and %s', async (_, data, expected) => {
    expect(outcome(await on(alert('Hot'), [hot], data))).toEqual(expected);
  });

  test('says when a device rebooted, but does not blame an earlier reboot', async () => {
    expect((await on(alert('Hot'), [hot], [cooled, up, booted(6)])).summary).toBe(
      'nas:9100 rebooted at 2026-03-01T11:54:00Z (6 min ago) and is up again. There is nothing to do.',
    );
    expect((await on(alert('Hot'), [hot], [cooled, up, booted(120)])).summary).not.toContain('rebooted');
  });

  test('does not call all alerts over when only some were looked at', async () => {
    const hosts = ['a', 'b', 'c', 'd'].map((instance) => ({ job: 'nas', instance }));
    const data = hosts.map((labels, at) => temp((at < 3 ? cooled : heating).valueAt, labels));
    const alerts = hosts.map((labels) => alert('Hot', labels));
    expect((await on(alerts, [hot], data)).status).toBe('inconclusive');
  });

  test('a flapper that now stays true is a live fault first', async () => {
    const report = await on(alert('Hot'), [hot], [temp((at) => (at < 30 || at % 10 === 3 ? 90 : 45))]);
    expect(outcome(report)).toEqual(['inconclusive', 'warning alert-firing', 'info rule-flapping']);
  });

  test('is the cause when it fires for want of a misspelt metric', async () => {
    const report = await on(alert('Gone', {}), [rule('Gone', 'absent(tmep)')], [heating]);
    expect(problems(report)).toEqual(['rule-metric-missing AlertRule/Gone']);
  });
});

describe("an alert's subject", () => {
  test('a namespace with no workloads does not show that the alert is over', async () => {
    const alerts = [alert('KubePodCrashLooping', { namespace: 'shop' })];
    expect((await reportOn([], { alerts })).status).toBe('inconclusive');
  });

  const node = object('Node', 'worker-1', { status: { addresses: [{ type: 'InternalIP', address: '10.0.0.7' }] } });
  const load = (instance) => [alert('NodeHighLoad', { instance })];

  test('a node is found by its address', async () => {
    expect((await reportOn([node], { alerts: load('10.0.0.7:9100') })).subject).toBe('Node worker-1');
  });

  test.each([
    ['a host that is no node', load('10.0.0.8:9100'), undefined],
    ['a host, when the cluster fails', load('10.0.0.8:9100'), blocking('failed', 'Node')],
    ['a service that is no Service', [alert('Down', { service: 'printer' })], undefined],
    ['a probed device', [alert('Down', { job: 'snmp', namespace: 'shop', instance: '10.0.0.1' })], undefined],
  ])('%s is not answered from the cluster', async (_, alerts, wrap) => {
    const report = await reportOn([node, broken], { alerts, wrap });
    expect(outcome(report)).toEqual(['inconclusive']);
    expect(report.gaps.filter(({ source }) => source === 'kubernetes')).toEqual([]);
  });
});
