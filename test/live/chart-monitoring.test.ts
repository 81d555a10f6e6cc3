import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { loadPromql, parsePromql } from '../../src/diagnose/promql/parse.ts';
import { selectorsOf } from '../../src/diagnose/promql/selectors.ts';
import { chart, helm, objectsIn } from './testing/chart.ts';
import { until } from './testing/lab.ts';
import { startServer } from './testing/lookout.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-monitoring-'));
afterAll(() => rmSync(folder, { recursive: true }));

const backends = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ({ kind, namespace: 'ai', name: 'llm' }));
const monitoring = {
  serviceMonitor: true,
  rules: 'prometheusRule',
  dashboard: true,
  backends,
  labels: { team: 'sre' },
};
const render = async (values) => objectsIn(await helm('template', 'ops', values));
const find = (objects, kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);

const own = (metric, more = '', instance = 'a') =>
  `${metric}{namespace="ops", job="lookout", instance="${instance}", ${more}}`;
const outcome = (name) => own('lookout_investigations_total', `outcome="${name}"`);
const sent = (name, channel = 'chat') => own('lookout_notifications_total', `channel="${channel}", outcome="${name}"`);
const hears = (channel, instance) => own('lookout_chat_listening', `channel="${channel}"`, instance);
const finish = (reason) => own('lookout_model_calls_total', `finish="${reason}"`);
const webhook = (code) => own('lookout_webhook_requests_total', `code="${code}"`);
const source = own('lookout_source_up', 'cluster="prod", source="loki"');
const workload = (metric) => `kube_${metric}{namespace="ai", ${metric.split('_')[0]}="llm"}`;
const [desired, available] = ['deployment_spec_replicas', 'deployment_status_replicas_available'].map(workload);
const others = {
  [workload('statefulset_replicas')]: '2x60',
  [workload('statefulset_status_replicas_ready')]: '2x60',
  [workload('daemonset_status_desired_number_scheduled')]: '2x60',
  [workload('daemonset_status_number_ready')]: '2x60',
};
const healthy = { [own('up')]: '1x60', [desired]: '2x60', [available]: '2x60', ...others };

/** An hour of samples, a minute apart, over a healthy base. In `firing`, that alert alone fires at its end. */
const cases = {
  LookoutDown: {
    firing: [{ [own('up')]: '1x50 0x9' }, { [own('up')]: '1x40', 'up{namespace="dev", job="lookout"}': '1x60' }],
    quiet: [{ [own('up')]: '1x57 0x2' }, { [own('up', '', 'b')]: '0x60' }],
  },
  LookoutDatabaseDown: {
    firing: [{ [own('lookout_database_up')]: '1x50 0x9', [own('lookout_database_up', '', 'b')]: '1x60' }],
    quiet: [{ [own('lookout_database_up')]: '1x57 0x2' }],
  },
  LookoutIsBlind: { firing: [{ [source]: '1x50 0x9' }], quiet: [{ [source]: '0x50 1x9' }] },
  LookoutOnlyDegraded: {
    firing: [{ [outcome('degraded')]: '0+1x60', [outcome('concluded')]: '7x60' }, { [outcome('failed')]: '0x20 3x39' }],
    quiet: [
      { [outcome('degraded')]: '0+1x60', [outcome('healthy')]: '0x30 1x29' },
      { [outcome('failed')]: '0x20 2x39' },
    ],
  },
  LookoutIsBehind: {
    firing: [{ [own('lookout_queue_oldest_seconds')]: '0+60x60' }, { [own('lookout_inbox_oldest_seconds')]: '400x60' }],
    quiet: [
      { [own('lookout_queue_oldest_seconds')]: '400x60', [own('lookout_inbox_oldest_seconds')]: 'NaN '.repeat(61) },
    ],
  },
  LookoutNotificationsFailing: {
    firing: [
      { [sent('retry')]: '0+1x60', [sent('sent')]: '5x60', [sent('sent', 'mail')]: '0+1x60' },
      { [sent('rejected')]: '0x40 1x19' },
    ],
    quiet: [{ [sent('retry')]: '0+1x60', [sent('sent')]: '0+1x60' }, { [sent('rejected')]: '0x5 1x54' }],
  },
  LookoutCannotHearChat: {
    firing: [{ [hears('slack:C1')]: '1x40 0x19', [hears('slack:C2')]: '1x60' }],
    quiet: [{ [hears('slack:C1')]: '1x55 0x4' }, { [hears('slack:C1')]: '0x60', [hears('slack:C1', 'b')]: '1x60' }],
  },
  LookoutNotificationsLate: {
    firing: [{ [own('lookout_outbox_oldest_seconds')]: '0+60x60' }],
    quiet: [{ [own('lookout_outbox_oldest_seconds')]: '800x60' }],
  },
  LookoutSetWorkAside: {
    firing: ['inbox', 'queue', 'outbox'].map((box) => ({ [own(`lookout_${box}_set_aside`)]: '4x40 5x19' })),
    quiet: [{ [own('lookout_queue_set_aside')]: '4x60' }, { [own('lookout_outbox_set_aside')]: '4x40 1x19' }],
  },
  LookoutRefusesAlerts: {
    firing: [{ [webhook(401)]: '0+1x60' }],
    quiet: [{ [webhook(401)]: '0x50 1x9', [webhook(202)]: '0+1x60' }],
  },
  LookoutModelRepliesCutOff: {
    firing: [{ [finish('length')]: '0+1x60', [finish('stop')]: '0+8x60', [finish('error')]: '0+50x60' }],
    quiet: [
      { [finish('length')]: '0+1x60', [finish('stop')]: '0+2x60', [finish('tool-calls')]: '0+8x60' },
      { [finish('length')]: '0x30 1x29', [finish('stop')]: '0x30 2x29' },
      { [finish('length')]: '0x60', [finish('stop')]: '0x60' },
    ],
  },
  LookoutBackendUnavailable: {
    firing: [
      { [available]: '2x30 1x29' },
      { [available]: '_' },
      { [workload('statefulset_status_replicas_ready')]: '0x60' },
      { [workload('daemonset_status_number_ready')]: '1x60' },
    ],
    quiet: [{ [available]: '2x50 1x9' }, { [desired]: '0x60', [available]: '0x60' }],
  },
  LookoutBackendMissing: { firing: [{ [desired]: '_', [available]: '_' }], quiet: [{ [desired]: '2x50' }] },
};

const casesOf = (sort) =>
  Object.entries(cases).flatMap(([alert, all]) => all[sort].map((series) => ({ alert, series })));

function ruleTest({ alert, series }, fires) {
  const labels = `{alertname="${alert}", lookout="self", namespace="ops"}`;
  return {
    name: `${alert} with ${JSON.stringify(series)}`,
    interval: '1m',
    input_series: Object.entries({ ...healthy, ...series }).map(([name, values]) => ({
      series: name,
      values: values.trim(),
    })),
    promql_expr_test: [
      {
        expr: 'count by (alertname, lookout, namespace) (ALERTS{alertstate="firing"})',
        eval_time: '1h',
        exp_samples: fires ? [{ labels, value: 1 }] : [],
      },
    ],
  };
}

async function promtool(name, rules, tests) {
  writeFileSync(join(folder, `${name}.yaml`), rules);
  writeFileSync(
    join(folder, `${name}.test.yaml`),
    stringify({ evaluation_interval: '5m', rule_files: [`${name}.yaml`], tests }),
  );
  const { stdout } = await promisify(execFile)('promtool', ['test', 'rules', `${name}.test.yaml`], { cwd: folder });
  return stdout;
}

let objects, spec, dashboard;
const queries = () =>
  dashboard.panels
    .flatMap(({ targets }) => targets.map(({ expr }) => expr))
    .concat(dashboard.templating.list.flatMap(({ query }) => /^label_values\((.*), \w+\)$/.exec(query)?.[1] ?? []))
    .map((expr) => expr.replaceAll('$__rate_interval', '5m'));

beforeAll(async () => {
  objects = await render({ monitoring });
  spec = find(objects, 'PrometheusRule', 'lookout-rules').spec;
  dashboard = JSON.parse(find(objects, 'ConfigMap', 'lookout-dashboard').data['lookout.json']);
});

describe.concurrent('self-monitoring', () => {
  test('each rule fires when it should, labelled lookout: self, and is otherwise quiet', async () => {
    expect([...new Set(spec.groups[0].rules.map(({ alert }) => alert))]).toEqual(Object.keys(cases));
    const tests = ['firing', 'quiet'].flatMap((sort) => casesOf(sort).map((each) => ruleTest(each, sort === 'firing')));
    expect(await promtool('running', stringify(spec), tests)).toContain('SUCCESS');
  });

  test('nothing fires with replicas: 0', async () => {
    const staged = find(await render({ monitoring, replicas: 0 }), 'PrometheusRule', 'lookout-rules').spec;
    const tests = casesOf('firing').map((each) => ruleTest(each, false));
    expect(staged.groups[0].rules).toHaveLength(spec.groups[0].rules.length);
    expect(await promtool('staged', stringify(staged), tests)).toContain('SUCCESS');
  });

  test('without the operator, the rules are the plain file', async () => {
    const plain = await render({ monitoring: { rules: 'configMap', selector: { job: 'lookout' } } });
    const file = readFileSync(join(chart, 'files/rules.yaml'), 'utf8');
    expect(parse(find(plain, 'ConfigMap', 'lookout-rules').data['lookout.rules.yaml'])).toEqual(parse(file));
    expect(plain.filter(({ apiVersion }) => apiVersion.includes('coreos'))).toEqual([]);
  });

  test.each([
    [{ rules: 'configMap' }, 'give the labels of your own scrape job in monitoring.selector'],
    [{ backends }, 'monitoring.backends is set, but monitoring.rules is none'],
    [{ ...monitoring, backends: [{ kind: 'Deployment', name: 'llm' }] }, "missing property 'namespace'"],
  ])('a half-given value is refused: %#', async (half, message) => {
    await expect(render({ monitoring: half })).rejects.toThrow(message);
  });

  test('the ServiceMonitor finds the Service, and the sidecar the dashboard', () => {
    const [monitor, service] = ['ServiceMonitor', 'Service'].map((kind) => find(objects, kind, 'lookout'));
    expect(service.metadata.labels).toMatchObject(monitor.spec.selector.matchLabels);
    expect(service.spec.ports.map(({ name }) => name)).toContain(monitor.spec.endpoints[0].port);
    expect(monitor.metadata.labels.team).toBe('sre');
    expect(find(objects, 'ConfigMap', 'lookout-dashboard').metadata.labels.grafana_dashboard).toBe('1');
  });

  test('Prometheus accepts every query of the dashboard', async () => {
    expect(queries().length).toBeGreaterThan(20);
    for (const query of queries()) {
      const answer = await fetch(`${process.env.PROMETHEUS_URL}/api/v1/query?${new URLSearchParams({ query })}`);
      expect(await answer.json(), query).toMatchObject({ status: 'success' });
    }
  });

  test('the server exports every series that the rules and the dashboard select', async ({ onTestFinished }) => {
    const [server] = await Promise.all([startServer(), loadPromql()]);
    onTestFinished(server.stop);
    const lines = await until(
      'a first call to the API server',
      async () => {
        const text = await (await fetch(`${server.url}/metrics`)).text();
        return /^lookout_source_up/m.test(text) && /^lookout_outside_call_duration/m.test(text) && text.split('\n');
      },
      15,
    );
    const exported = ({ metric, matchers }) =>
      lines.some(
        (line) =>
          line.split(/[{ ]/)[0] === metric &&
          matchers
            .filter(({ label }) => label !== 'job' && label !== 'namespace')
            .every(({ label, value }) => new RegExp(`[{,]${label}="(${value})"`).test(line)),
      );
    const selectors = [...spec.groups[0].rules.map(({ expr }) => expr), ...queries()]
      .flatMap((expr) => selectorsOf(parsePromql(expr)).map(({ selector }) => selector))
      // Only a room with users has `chat_listening`, which conversation.test.ts reads.
      .filter(({ metric }) => !['up', 'lookout_chat_listening'].includes(metric) && !metric.startsWith('kube_'));
    expect(selectors.length).toBeGreaterThan(35);
    expect(selectors.filter((each) => !exported(each)).map(({ text }) => text)).toEqual([]);
  });
});
