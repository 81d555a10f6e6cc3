import { expect, test } from 'vitest';
import { rule, stored, withPrometheus } from '../diagnose/analyzers/rules/testing/prometheus.ts';
import { NOW } from '../diagnose/testing/cluster.ts';
import { unknown } from '../domain/reads.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { reviewAlertRules } from './review-rules.ts';

const api = { job: 'api', namespace: 'payments' };
const data = [
  stored('up', api),
  stored('up', { job: 'node-exporter' }),
  stored('up', { job: 'batch' }, () => 0),
  stored('http_requests_total', { ...api, status_code: '200', method: 'GET' }),
  stored('http_duration_seconds_bucket', { ...api, le: '1.0' }),
  stored('node_load1', { job: 'node-exporter', device: 'sda' }),
  stored('kube_pod_container_status_waiting_reason', { reason: 'ContainerCreating', namespace: 'a' }),
  stored('kube_replicas_available'),
  stored('kube_unavailable_apiservice'),
];
const empty = sourceOf([], { now: NOW });
const review = (rules, loaded = []) => reviewAlertRules(rules, { cluster: withPrometheus(loaded, data)(empty) });

test.each([
  ['http_request_total > 1', 'rule-metric-missing', 'with http_requests_total'],
  ['http_requests > 1', 'rule-metric-missing', 'with http_requests_total'],
  ['node_load1{job="api"} > 1', 'rule-metric-not-for-target', 'Make api export node_load1'],
  ['node_load1{job="node"} > 1', 'rule-matcher-selects-nothing', 'with job="node-exporter"'],
  ['up{namespace=~"payment|shop"} == 0', 'rule-matcher-selects-nothing', 'with namespace=~"payments|shop"'],
  ['http_requests_total{method="get"} > 1', 'rule-matcher-selects-nothing', 'with method="GET"'],
  ['http_requests_total{code=~"5.."} > 1', 'rule-matcher-selects-nothing', 'with status_code=~"5.."'],
  ['http_duration_seconds_bucket{le="1"} > 1', 'rule-matcher-selects-nothing', 'with le="1.0"'],
  ['rate(up[5m] > 1', 'rule-invalid', 'Correct the expression'],
])('%s is %s', async (expr, cause, fix) => {
  const { findings, status } = await review([rule('A', expr)]);
  expect([status, ...findings.map((finding) => finding.cause)]).toEqual(['concluded', cause]);
  expect(findings[0].remedy.summary).toContain(fix);
});

test.each([
  '(sum(backup_runs) or vector(0)) > 1',
  'absent(up{job="gone"})',
  'up unless maintenance_mode',
  'http_requests_total{status_code=~"5.."} > 0',
  'http_requests_total{status_code="500"} > 0',
  'http_errors_total > 0',
  'kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"} > 0',
  'kube_pod_container_status_waiting_reason{namespace="payments"} > 0',
  'kube_replicas_unavailable > 0',
  'kube_unavailable_apiservice_total > 0',
  'node_load1{job="batch"} > 1',
  'job:up:sum < 1',
  'job:loaded:sum < 1',
  'ALERTS{alertname="A"}',
])('%s is rightly empty', async (expr) => {
  const recording = (name) => rule(name, 'sum(up)', { type: 'recording' });
  const report = await review([rule('A', expr), recording('job:up:sum')], [recording('job:loaded:sum')]);
  expect([report.status, report.findings]).toEqual(['healthy', []]);
});

test('what does not run here is one note for each exporter or target', async () => {
  const exprs = ['etcd_leader < 1', 'etcd_size > 1', 'up{job="scheduler"} == 0', 'node_load1{device="sdb"} > 1'];
  const { status, findings } = await review(exprs.map((expr, at) => rule(`R${at}`, expr)));
  expect(status).toBe('healthy');
  expect(findings.map(({ severity, title }) => `${severity} ${title}`)).toEqual([
    'info R3 asks for device="sdb", which selects nothing',
    'info 2 rules have no data here for etcd_*',
    'info R2 asks for job="scheduler", which selects nothing',
  ]);
});

test("a program's own metric that its job does not keep is only a note", async () => {
  const cluster = withPrometheus([], [stored('up', api), stored('api_calls', { job: 'proxy' })])(empty);
  const { findings } = await reviewAlertRules([rule('A', 'api_calls{job="api"} > 1')], { cluster });
  expect(findings).toMatchObject([{ severity: 'info', cause: 'rule-metric-not-for-target' }]);
});

test("takes Prometheus's own rules, with their last error", async () => {
  const { findings } = await review(undefined, [rule('A', 'up', { lastError: 'many-to-many matching not allowed' })]);
  expect(findings.map(({ title }) => title)).toEqual(['A fails to evaluate: many-to-many matching not allowed']);
});

test('what could not be read is not called sound', async () => {
  const cluster = { ...empty, signals: async () => unknown('forbidden', 'Prometheus answered 403.') };
  expect((await reviewAlertRules([rule('A', 'up == 0')], { cluster })).status).toBe('inconclusive');
});
