import { expect, test } from 'vitest';
import { render } from '../../channels/render/render.ts';
import { app, blocking, deployment, NOW } from '../../diagnose/testing/cluster.ts';
import { checkSettings, chooseChecks } from './catalog.ts';
import { compareAudit } from './history.ts';
import { audited, clusterOf, names, plain, privileged } from './testing/audits.ts';

const rule = 'privileged-container';
const blind = (cluster, obstacle = 'forbidden') => blocking(obstacle, 'Deployment', 'ReplicaSet', 'Pod')(cluster);

test('a finding has its rule, a query to run, and the same fingerprint alone as in a fleet', async () => {
  const [eu, us] = ['eu', 'us'].map((name) => clusterOf(name, [privileged('api'), plain('web')]));
  const alone = await audited([eu]);
  expect(alone).toMatchObject({ status: 'concluded', findings: [{ cause: rule, object: { name: 'api' } }] });
  expect(alone.evidence[0].query).toBe('kubectl -n shop get deploy/api -o yaml');
  const fleet = await audited([eu, us, 'asia']);
  expect(fleet.findings).toMatchObject([{ fingerprint: alone.findings[0].fingerprint, clusters: ['eu', 'us'] }]);
  expect(fleet.status).toBe('degraded');
  expect(fleet.summary).toContain('Not audited: asia.');
});

test('only what was seen is called clean', async () => {
  const cluster = clusterOf('eu', [plain('web')]);
  expect(await audited([cluster])).toMatchObject({
    status: 'healthy',
    ruledOut: ['The check pod-security found nothing.'],
  });
  expect(await audited([blind(cluster)])).toMatchObject({ status: 'inconclusive', ruledOut: [] });
  expect(await audited([blind(cluster, 'failed')])).toMatchObject({ status: 'degraded', ruledOut: [] });
  for (const check of ['git-drift', 'cluster-drift']) {
    expect(await audited([cluster], { checks: [check] })).toMatchObject({ status: 'inconclusive', ruledOut: [] });
  }
  const partial = await audited([clusterOf('eu', [plain('web')], { complete: false })], { checks: ['rbac'] });
  expect(partial.status).toBe('inconclusive');
  expect(partial.gaps[0].reason).toMatch(/^Not in the input, so not checked: .*RoleBinding/);
});

test('drift between clusters cites its own evidence, and only within a group', async () => {
  const running = (name, image) => clusterOf(name, [privileged('api'), deployment('web', { spec: app({ image }) })]);
  const clusters = [running('eu', 'web:1'), running('us', 'web:1'), running('lab', 'web:2')];
  const checks = ['pod-security', 'cluster-drift'];
  const { findings, evidence } = await audited(clusters, { checks });
  const drift = findings.find(({ cause }) => cause === 'cluster-drift');
  expect(drift.clusters).toEqual(['lab']);
  expect(evidence.find(({ id }) => id === drift.evidence[0]).query).toContain('deploy/web');
  const grouped = await audited(clusters, { checks, settings: { compare: [['eu', 'us']] } });
  expect(names(grouped.findings)).toEqual(['api']);
});

test('a finding is resolved only where it was looked for and could have been seen', async () => {
  let baselines = new Map();
  async function next(clusters, options = {}) {
    const { report, open } = compareAudit(await audited(clusters, options), baselines);
    baselines = new Map([...baselines, ...open]);
    return report;
  }
  const tally = async (...given) => (await next(...given)).summary.split('.')[0];
  const [eu, us] = ['eu', 'us'].map((name) => clusterOf(name, [privileged('api')]));
  const mended = clusterOf('eu', [plain('api')]);
  expect(await tally([eu])).toBe('1 new, 0 still open, 0 resolved');
  expect(await tally([eu, us])).toBe('1 new, 0 still open, 0 resolved');
  expect(await tally(['eu', us])).toBe('0 new, 1 still open, 0 resolved');
  expect(await tally([mended], { checks: ['rbac'] })).toBe('0 new, 0 still open, 0 resolved');
  const hidden = await next([blind(mended)]);
  expect(hidden.resolved).toEqual([]);
  expect(hidden.gaps[0].reason).toContain('1 earlier finding could not be checked');
  expect((await next([mended, us])).resolved).toMatchObject([{ object: { cluster: 'eu', name: 'api' } }]);
  expect(await tally([us], { settings: { exceptions: [{ rule, reason: 'Needed.' }] } })).toMatch(/ 0 resolved$/);
  expect(await tally([eu, us])).toBe('1 new, 0 still open, 0 resolved');
  expect(await tally([mended, clusterOf('us', [plain('api')])])).toBe('0 new, 0 still open, 1 resolved');
});

test('an exception holds through its last day, and one that is over or idle is said', async () => {
  const exceptions = [
    { rule, kind: 'deployment', name: 'cni-*', reason: 'The CNI needs it.', until: '2026-03-01' },
    { rule, name: 'a.i', reason: 'A dot is a dot.' },
    { rule, cluster: 'us', reason: 'Another cluster.' },
  ];
  const clusters = [clusterOf('eu', [privileged('api'), privileged('cni-agent')])];
  const report = await audited(clusters, { settings: { exceptions } });
  expect(names(report.findings)).toEqual(['api']);
  expect(report.audit.excepted).toMatchObject([{ object: { name: 'cni-agent' }, reason: 'The CNI needs it.' }]);
  expect(report.audit.notes).toEqual([
    `The exception for ${rule} (audit.exceptions[1]) matches nothing in this audit.`,
  ]);
  expect(render(report, 'text')).toContain('shop/cni-agent, until 2026-03-01: The CNI needs it.');
  const later = await audited(clusters, { settings: { exceptions }, now: NOW + 12 * 3_600_000 });
  expect(names(later.findings)).toEqual(['api', 'cni-agent']);
  expect(later.audit.notes[0]).toContain('ended on 2026-03-01');
});

test('a misspelt name gets a suggestion', () => {
  const exceptions = [{ rule: 'priviledged-container', reason: 'x' }];
  expect(() => checkSettings({ exceptions }, [])).toThrow(`Did you mean "${rule}"?`);
  expect(() => checkSettings({ compare: [['prod-eu', 'prod-su']] }, ['prod-eu', 'prod-us'])).toThrow('"prod-us"?');
  expect(() => chooseChecks(['hygeine'])).toThrow('Did you mean "hygiene"?');
  expect(() => chooseChecks([rule])).toThrow('a rule of the check pod-security');
});

test('a long audit is a short text', async () => {
  const many = Array.from({ length: 40 }, (_, at) => privileged(`app-${at}`));
  const report = await audited([clusterOf('eu', many)]);
  const text = render(report, 'text');
  expect(text).toContain(`${rule}: 40 findings`);
  expect(text).toContain('and 33 more');
  expect(text.split('\n').length).toBeLessThan(30);
  expect(JSON.parse(render(report, 'json')).findings).toHaveLength(40);
});
