import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { render } from '../channels/render/render.ts';
import { app, crashing, deployment, NOW, object } from '../diagnose/testing/cluster.ts';
import { present, unknown } from '../domain/reads.ts';
import { briefOf } from '../engines/brief.ts';
import { estimateTokens } from '../engines/tokens.ts';
import { Gate } from '../evidence/gate.ts';
import { sourceOf } from '../sources/files/objects.ts';
import { replay } from '../sources/files/recording.ts';
import { openRunbooks, withRunbooks } from '../sources/runbooks/folder.ts';
import { folderWith, withMatter, writeFiles } from '../sources/runbooks/testing/folder.ts';
import { consult, wantsModel } from './consult.ts';
import { investigate } from './investigate.ts';
import { sweep } from './sweep.ts';

const healthy = deployment('api', { spec: app(), pods: [{}] });
const broken = deployment('api', { spec: app(), pods: [{ app: crashing(137, 'OOMKilled') }] });
const series = (value) => present([{ labels: {}, points: [[NOW / 1000, value]] }]);

function clusterWith(dir, items, metrics = {}) {
  const source = sourceOf([object('Namespace', 'shop'), ...items], { name: 'test', complete: true, now: NOW });
  const signals = ({ type, expr }) => (type === 'promql' ? Promise.resolve(metrics[expr] ?? present([])) : undefined);
  return withRunbooks({ ...source, signals }, openRunbooks({ dir, commit: 'a'.repeat(40) }));
}

async function run(files, { items = healthy, labels = {}, metrics = {} } = {}) {
  const all = { alertname: 'QueueStuck', namespace: 'shop', deployment: 'api', ...labels };
  const alert = { fingerprint: 'f', status: 'firing', labels: all, annotations: {}, startsAt: '2026-03-01T11:00:00Z' };
  const request = { targets: [], alerts: [alert] };
  const cluster = clusterWith(folderWith(files), items, metrics);
  return { cluster, request, ...(await investigate(request, { cluster, record: true })) };
}

const lag = 'lag{namespace="shop"}';
const proving = (...checks) => ({
  'q.md': withMatter(
    `alerts: Queue*\nchecks:\n${checks.map((each) => `  - ${each}\n`).join('')}conclusion: The consumer of $namespace is behind`,
  ),
});
const queue = proving(
  'promql: lag{namespace="$namespace"} > 30',
  '{object: deploy/$deployment, field: spec.replicas, below: 2}',
);
const lagging = { [`${lag} > 30`]: series('95') };

test('lists the best match first, and the fallback last', async () => {
  const { report } = await run(
    {
      'all.md': withMatter('alerts: "*"\npriority: 99'),
      'glob.md': withMatter('alerts: queue*'),
      'team/queue-stuck.md': 'Steps',
      'OOMKilled.md': '# Memory',
      'urgent.md': withMatter('labels: {namespace: sh*}\npriority: 1'),
      'elsewhere.md': withMatter('alerts: QueueStuck\nlabels: {namespace: bank}\npriority: 5'),
    },
    { items: broken },
  );
  expect(report.runbooks.map(({ path }) => path)).toEqual([
    'urgent.md',
    'OOMKilled.md',
    'team/queue-stuck.md',
    'glob.md',
    'all.md',
  ]);
  expect(render(report, 'text')).toContain('Memory (OOMKilled.md at aaaaaaaa)');
});

test('checks that hold are the answer, need no model, and replay', async () => {
  const { report, recording, request } = await run(queue, { metrics: lagging });
  expect(report).toMatchObject({ status: 'concluded', summary: 'The consumer of shop is behind.' });
  const [finding] = report.findings;
  expect(finding).toMatchObject({ origin: 'runbook', object: { kind: 'Deployment', name: 'api' } });
  const cited = report.evidence.filter(({ id }) => finding.evidence.includes(id));
  expect(cited.map(({ excerpt }) => excerpt)).toEqual(['{}: 95', 'spec.replicas: 1']);
  expect(wantsModel({ use: 'always' }, report)).toBe(false);
  const again = await investigate(request, { cluster: replay(recording) });
  expect([again.report.findings, again.report.runbooks]).toEqual([report.findings, report.runbooks]);
});

test('a conclusion does not hide what code proved', async () => {
  const { report } = await run(queue, { items: broken, metrics: lagging });
  expect(report.findings.map(({ cause }) => cause)).toEqual(['oom-killed', 'runbook-conclusion']);
  expect(report.summary).toMatch(/memory.*A runbook concludes: The consumer/);
});

test('a check that fails is ruled out, with what was seen', async () => {
  const { report } = await run(queue, { metrics: { [lag]: series('4') } });
  expect(report.status).toBe('inconclusive');
  expect(report.ruledOut).toEqual([`The conclusion of q.md: "${lag} > 30" does not hold ({}: 4).`]);
});

test.for([
  ['no data', queue, {}],
  ['is down', queue, { metrics: { [`${lag} > 30`]: unknown('failed', 'Prometheus is down.') } }],
  ['no data', proving('{promql: lag, isNot: 0}'), { metrics: { lag: series('NaN') } }],
  ['no comparison', proving('promql: lag'), { metrics: { lag: series('0') } }],
  ['no "pod" label', proving('{object: pod/$pod, exists: false}'), {}],
  ['not one that an object', proving('{object: cm/$file, exists: false}'), { labels: { file: 'a/../b' } }],
  ['no readable value', proving('{object: deploy/api, field: spec.nothing, isNot: x}'), {}],
  ['does not exist', proving('{object: deploy/gone, field: spec.replicas, isNot: 1}'), {}],
])('a check neither holds nor fails when: %s', async ([why, files, options]) => {
  const { report } = await run(files, options);
  expect([report.findings.filter(({ origin }) => origin === 'runbook'), report.ruledOut]).toEqual([[], []]);
  expect(report.gaps).toContainEqual({ source: 'runbooks', reason: expect.stringContaining(why) });
});

test('the starter with checks concludes on a paused rollout', async () => {
  const items = healthy.map((each) =>
    each.kind === 'Deployment' ? { ...each, spec: { ...each.spec, paused: true } } : each,
  );
  const of = '{namespace="shop", deployment="api"}';
  const metrics = {
    [`kube_deployment_status_replicas_updated${of} < kube_deployment_spec_replicas${of}`]: series('0'),
  };
  const labels = { alertname: 'KubeDeploymentRolloutStuck' };
  const { report } = await run({ 'p.md': readFileSync('runbooks/paused-rollout.md') }, { items, labels, metrics });
  expect(report.findings[0]).toMatchObject({
    origin: 'runbook',
    title: 'The rollout of shop/api is paused before its end',
  });
});

test('a broken runbook or a missing folder is a gap, and degrades nothing', async () => {
  const { report, request } = await run(
    { 'QueueStuck.md': 'Steps', 'bad.md': withMatter('alrets: A') },
    { items: broken },
  );
  expect(report).toMatchObject({ status: 'concluded', runbooks: [{ path: 'QueueStuck.md' }] });
  expect(report.gaps).toContainEqual({ source: 'runbooks', reason: expect.stringMatching(/bad.md.*Line 2.*"alerts"/) });
  const gone = await investigate(request, { cluster: clusterWith(`${folderWith({})}/gone`, broken) });
  expect(gone.report.status).toBe('concluded');
  expect(gone.report.gaps).toContainEqual({ source: 'runbooks', reason: expect.stringContaining('no such folder') });
});

test('a broken edit does not resolve what the runbook concluded in the last sweep', async () => {
  const dir = folderWith({
    'm.md': withMatter('causes: oom-killed\nchecks: [{object: deploy/$name, exists: true}]\nconclusion: So'),
  });
  const cluster = clusterWith(dir, broken);
  const { open } = await sweep(new Gate({ cluster }), 'shop', []);
  expect(open.map(({ cause }) => cause)).toContain('runbook-conclusion');
  writeFiles(dir, { 'm.md': withMatter('causes: [') });
  expect((await sweep(new Gate({ cluster }), 'shop', open)).report.resolved).toEqual([]);
});

test('a model gets the best runbook as redacted data, fitted to its room', async () => {
  const secret = ['hunter', '2', 'Xq9z'].join('');
  const text = `# Queue\nLog in with password=${secret}\n${'Drain the queue slowly.\n'.repeat(300)}`;
  const { report, request, cluster } = await run({ 'QueueStuck.md': text });
  const engine = { kind: 'built-in', model: 'm', briefTokens: 900, run: async ({ trajectory }) => trajectory };
  const { trajectory } = await consult({ engine, use: 'auto', deadlineMs: 60_000 }, new Gate({ cluster }), {
    report,
    request,
  });
  const brief = trajectory.brief.text;
  expect(brief).toMatch(
    /runbook \(data.*\n\| Queue \(QueueStuck.md\)\n\| # Queue\n\| Log in with password=\[redacted[\s\S]*\[cut\]/,
  );
  expect(estimateTokens(brief)).toBeLessThanOrEqual(900);
  expect(briefOf({ ...report, runbooks: [] }).text).not.toContain('runbook');
});
