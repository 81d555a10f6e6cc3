import { expect, it, vi } from 'vitest';
import { render } from '../../channels/render/render.ts';
import { ago, blocking, crashing, NOW, pod, running } from '../../diagnose/testing/cluster.ts';
import { present } from '../../domain/reads.ts';
import { builtInEngine } from '../../engines/built-in.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { temporaryStore } from '../../store/testing/temporary.ts';
import { firing, testPipeline } from '../testing/pipeline.ts';
import { lookAround } from './look.ts';

const spec = { containers: [{ name: 'app', image: 'app:1' }] };
const well = (name) => pod(name, spec, { app: running() });
const starved = (name) => pod(name, spec, { app: crashing(137, 'OOMKilled') });
const clusterOf = (objects, name = 'prod') => ({ ...sourceOf(objects, { complete: true, now: NOW }), name });
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

async function server({ clusters = [clusterOf([])], ...options } = {}) {
  const parts = await testPipeline({ clusters, ...options });
  await parts.pipeline.start();
  let minute = 0;
  const listed = async () => (await parts.store.sweeps.list({ limit: 50 })).items;
  const ask = (labels = {}) =>
    firing(
      { alertname: 'ScheduledHealthSweep', ...labels },
      { startsAt: new Date(NOW + 60_000 * minute++).toISOString() },
    );
  /** Yields the newest sweep, once all that `alerts` ask for have ended and their messages have gone. */
  async function sweep(source, alerts = [ask()]) {
    if (source) Object.assign(clusters[0], source);
    const expected = (await listed()).length + alerts.length * (clusters.length > 1 ? clusters.length + 1 : 1);
    await parts.pipeline.receive(alerts);
    await until(async () => {
      expect(await listed()).toHaveLength(expected);
      expect(await parts.store.runs.unfinished()).toEqual([]);
      expect((await parts.store.backlog()).messages).toBe(0);
    });
    return (await listed())[0];
  }
  return { ...parts, sweep, ask, listed };
}

it('keeps quiet only when it saw everything and nothing changed', async () => {
  const { sweep, sent } = await server({ sweep: { quiet: true } });
  expect(await sweep(clusterOf([starved('a'), starved('b')]))).toMatchObject({ new: 2, silent: false });
  expect(await sweep()).toMatchObject({ new: 0, open: 2, changed: false, silent: true });
  const blind = blocking('failed', 'Pod')(clusterOf([]));
  expect(await sweep(blind)).toMatchObject({ status: 'degraded', resolved: 0, changed: false, silent: false });
  expect(await sweep(clusterOf([well('a'), starved('b'), starved('c')]))).toMatchObject({
    new: 1,
    open: 1,
    resolved: 1,
  });
  expect(sent).toHaveLength(3);
  expect(sent[2].report.summary).toBe('Sweep of prod: 1 new, 1 still open, 1 resolved.');
  const text = render(sent[2].report, 'markdown');
  expect(text).toMatch(/New: shop\/c.*Still open: shop\/b.*Resolved:\*\* shop\/a.*## CRITICAL.*New: shop\/c/s);
  expect(text).not.toMatch(/## .*Still open|ScheduledHealthSweep/);
});

it('keeps a baseline for each cluster and namespace, which outlasts the retention', async () => {
  const { sweep, ask, listed, store } = await server({
    clusters: [clusterOf([starved('a')]), clusterOf([well('a')], 'test')],
  });
  const { namespace } = starved('a').metadata;
  await sweep();
  await sweep(undefined, [ask({ sweep_namespace: namespace })]);
  const seen = async () =>
    (await listed())
      .filter((each) => each.cluster)
      .map((each) => `${each.cluster} ${each.namespace} ${each.new} ${each.open}`)
      .sort();
  expect(await seen()).toEqual(
    ['prod null 1 0', `prod ${namespace} 1 0`, 'test null 0 0', `test ${namespace} 0 0`].sort(),
  );
  await store.prune(Number.MAX_SAFE_INTEGER, 100);
  await sweep();
  expect(await seen()).toEqual(['prod null 0 1', 'test null 0 0']);
});

it('tells of a forecast, and not of a workload that is only starting', async () => {
  const { sweep, sent } = await server();
  const certificate = {
    apiVersion: 'cert-manager.io/v1',
    kind: 'Certificate',
    metadata: { namespace: 'shop', name: 'web' },
    status: {
      notBefore: ago(85 * 86_400),
      notAfter: ago(-5 * 86_400),
      conditions: [{ type: 'Ready', status: 'True' }],
    },
  };
  const young = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace: 'shop', name: 'young', creationTimestamp: ago(2) },
    spec: { replicas: 1, selector: { matchLabels: { app: 'young' } }, template: { spec } },
    status: {},
  };
  expect(await sweep(clusterOf([certificate, young]))).toMatchObject({ new: 1 });
  expect(render(sent[0].report, 'text')).toMatch(/New: .*web.* 5 d/);
  expect(await sweep()).toMatchObject({ new: 0, open: 1, changed: false });
});

it('calls a finding new once when two sweeps overlap', async () => {
  const { sweep, ask, listed } = await server();
  await sweep(clusterOf([starved('a')]), [ask(), ask()]);
  expect((await listed()).map((each) => each.new).sort()).toEqual([0, 1]);
});

it('loses no "new" to a commit that fails', async () => {
  const { store } = await temporaryStore();
  let failures = 1;
  const failing = (tx) => ({
    ...tx.sweeps,
    async add(...args) {
      await tx.sweeps.add(...args);
      if (failures-- > 0) throw new Error('disk full');
    },
  });
  const transact = (work) => store.transact((tx) => work({ ...tx, sweeps: failing(tx) }));
  const { sweep, sent } = await server({ store: { ...store, transact } });
  expect(await sweep(clusterOf([starved('a')]))).toMatchObject({ new: 1 });
  expect(sent).toHaveLength(1);
});

it('sweeps on return for a slot that came while it was down', async () => {
  const { store } = await temporaryStore();
  await store.transact(({ sweeps }) => sweeps.setScheduledUntil(Date.parse('2020-06-01')));
  const { sent } = await server({ store, sweep: { schedule: '0 7 1 1 *' } });
  await until(() =>
    expect(sent).toMatchObject([{ report: { summary: expect.stringMatching(/^Sweep of prod: 0 new/) } }]),
  );
});

it('follows a change with a checked overview, written without tools, and otherwise calls no model', async () => {
  const requests = [];
  async function model(request) {
    requests.push(request);
    const evidence = [/\[(e\d+)\] GET/.exec(request.messages[0].text)[1]];
    const claims = ['Pod checkout-db is new, and is out of memory.', 'Pod ledger-v9 is down.'].map((text) => ({
      text,
      evidence,
    }));
    return { outcome: 'answered', finish: 'stop', calls: [], text: JSON.stringify({ claims }) };
  }
  const budget = {
    tokensPerMinute: 100_000,
    steps: 8,
    toolCalls: 8,
    tokens: 50_000,
    contextTokens: 32_768,
    outputTokens: 1000,
    concurrency: 1,
  };
  const consultant = { engine: builtInEngine({ model, name: 'tiny', budget }), use: 'auto', deadlineMs: 60_000 };
  const { sweep, sent } = await server({ model: { consultant, concurrency: 1 } });
  await sweep(clusterOf([starved('checkout-db')]));
  await sweep();
  expect(requests.map(({ tools }) => tools)).toEqual([[]]);
  expect(sent.map(({ report }) => report.final)).toEqual([false, true, true]);
  const [first, second] = sent.map(({ report }) => report);
  expect(second).toMatchObject({ summary: first.summary, findings: first.findings, model: { dropped: 1 } });
  expect(render(second, 'text')).toContain('Overview  Pod checkout-db is new');
});

it("adds the night's alerts, and a backtested fix for a noisy rule", async () => {
  const { store } = await temporaryStore();
  const row = (alertname, subject, severity, times) => ({
    alertname,
    subject,
    severity,
    times,
    firingMs: times * 120_000,
    incident: 'gone',
  });
  const rows = [
    row('Slow', 'Deployment shop/api', 'warning', 24),
    row('Down', 'Deployment shop/db', 'critical', 1),
    row('Down', 'Deployment workshop/db', 'critical', 1),
    row('ScheduledHealthSweep', 'Namespace shop', 'info', 1),
  ];
  const timing = { forSeconds: 0, keepFiringForSeconds: 0, intervalSeconds: 60 };
  const rule = { type: 'alerting', name: 'Slow', group: 'g', expr: 'vector(1)', labels: {}, ...timing };
  const points = Array.from({ length: 48 }, (_, n) => [NOW / 1000 - 86_400 + (n >> 1) * 3600 + (n % 2) * 60, '1']);
  const signals = async ({ type, range }) => present(type === 'rules' ? [rule] : range ? [{ labels: {}, points }] : []);
  const { report, changed } = await lookAround(
    { ...store, history: { since: async () => rows } },
    { cluster: 'prod', namespace: 'shop' },
    { cluster: { ...clusterOf([well('a')]), signals } },
  );
  expect(changed).toBe(true);
  expect(render(report, 'markdown')).toContain(
    '**Fired:**\n\n- Down on Deployment shop/db (critical, 2 min)\n- Slow on Deployment shop/api (warning, 24 times, 48 min in all)\n\n',
  );
  expect(report.morning.noisy).toEqual([
    {
      name: 'Slow',
      times: 24,
      fix: expect.stringMatching(/^With "for: \d+m" it would have fired 0 times, not 24\. Set /),
    },
  ]);
});
