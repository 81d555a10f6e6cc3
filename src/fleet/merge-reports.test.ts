import { expect, it } from 'vitest';
import { reportCard } from '../channels/cards/report.ts';
import { renderMarkdown } from '../channels/render/markdown.ts';
import { renderText } from '../channels/render/text.ts';
import { finding, read, report } from '../channels/testing/reports.ts';
import { mergeReports } from './merge-reports.ts';

const cost = { ms: 5, apiCalls: 2, modelCalls: 0, inputTokens: 0, outputTokens: 0 };

function answer(cluster, findings = [{}], changes = {}) {
  const object = { ...finding().object, cluster };
  const change = { ...finding().change, object, via: 'rollout' };
  const remedy = { summary: 'Roll back.', commands: [`kubectl --context ${cluster} rollout undo deploy/api`] };
  const value = report({
    cost,
    status: findings.length ? 'concluded' : 'healthy',
    findings: findings.map((each) =>
      finding({ object, change, remedy, path: [{ object, link: 'fails', evidence: ['e1'] }], ...each }),
    ),
    evidence: (findings.length ? ['e1', 'e2'] : []).map((id) => ({
      id,
      source: 'logs',
      query: `kubectl --context ${cluster} logs api`,
      excerpt: `${cluster} ${id} [redacted-1]`,
    })),
    ...changes,
  });
  return { cluster, value };
}

const excerpts = ({ evidence }, ids) => ids.map((id) => evidence.find((each) => each.id === id).excerpt);

it("leaves one cluster's report as it is", () => {
  const only = answer('eu');
  expect(mergeReports([only])).toBe(only.value);
});

it('makes one finding of forty, with the evidence, secrets and commands of three kept apart', () => {
  const names = Array.from({ length: 40 }, (_, at) => `c${at}`);
  const merged = mergeReports(names.map((name) => answer(name)));
  expect(merged.findings).toHaveLength(1);
  const [{ clusters, evidence, change, path, remedy, fingerprint }] = merged.findings;
  expect(clusters).toEqual(names);
  expect(merged.evidence.map(({ id }) => id)).toEqual(['e1', 'e2', 'e3', 'e4']);
  expect(excerpts(merged, [...evidence, ...change.evidence, ...path[0].evidence])).toEqual([
    'c0 e1 [redacted-1]',
    'c1 e1 [redacted-2]',
    'c2 e1 [redacted-3]',
    'c0 e2 [redacted-1]',
    'c0 e1 [redacted-1]',
  ]);
  expect(remedy.commands.map((command) => command.split(' ')[2])).toEqual(['c0', 'c1', 'c2']);
  expect(merged.cost.apiCalls).toBe(80);
  expect(mergeReports([answer('x'), answer('y', [])]).findings[0].fingerprint).toBe(fingerprint);
});

it('says where the details differ, and gives no command for there', () => {
  const other = { severity: 'warning', title: 'api is slow', change: null };
  const [{ explanation, clusters, remedy }] = mergeReports([answer('us', [other]), answer('eu')]).findings;
  expect(clusters).toEqual(['eu', 'us']);
  expect(explanation).toContain(
    'These details are from eu. It differs in us (warning): api is slow; no change is known.',
  );
  expect(remedy.commands).toEqual(['kubectl --context eu rollout undo deploy/api']);
});

it('keeps two faults of one object apart, and ranks the wider first', () => {
  const [app, proxy] = [{ title: 'app restarts' }, { title: 'proxy restarts' }];
  const { findings } = mergeReports([answer('eu', [app, proxy]), answer('us', [proxy])]);
  expect(findings.map(({ title, clusters }) => [title, clusters])).toEqual([
    ['proxy restarts', ['eu', 'us']],
    ['app restarts', ['eu']],
  ]);
  expect(findings[0].fingerprint).not.toBe(findings[1].fingerprint);
});

it("keeps each claim with its own cluster's evidence", () => {
  const model = { state: 'answered', dropped: 1, claims: [{ text: 'It fails.', evidence: ['e2'], verified: true }] };
  const merged = mergeReports([answer('eu', [{}], { model }), answer('us', [{}], { model })]);
  expect(merged.model.claims.map(({ text, evidence }) => [text, ...excerpts(merged, evidence)])).toEqual([
    ['In eu: It fails.', 'eu e2 [redacted-1]'],
    ['In us: It fails.', 'us e2 [redacted-2]'],
  ]);
});

it('says where a finding is new, and where it is resolved', () => {
  const swept = (cluster, state) => answer(cluster, [{ sweep: { state, firstSeen: '' } }], { resolved: [] });
  const resolved = [{ title: 'api is restarting', object: { cluster: 'ap' } }];
  const merged = mergeReports([swept('eu', 'open'), swept('us', 'new'), answer('ap', [], { resolved })]);
  expect(merged.summary).toMatch(/^1 new, 1 still open, 1 resolved\./);
  expect(merged.findings[0].explanation).toContain('New in us; still open in eu.');
  expect(renderText(merged)).toContain('Resolved  In ap: api is restarting');
});

it('is never healthy while a cluster is silent, and every format names it', () => {
  const merged = mergeReports([answer('eu', []), answer('us', []), { cluster: 'ap', failed: 'It refused' }]);
  expect(merged).toMatchObject({
    status: 'degraded',
    summary: 'Nothing is wrong in eu and us. No answer from ap.',
    gaps: [{ source: 'kubernetes', reason: 'No answer from ap: It refused.' }],
  });
  for (const shown of [renderText(merged), renderMarkdown(merged), read(reportCard(merged))]) {
    expect(shown.replaceAll('\\', '')).toMatch(
      /ap \(degraded\): No answer\..*eu and us \(healthy\).*from ap: It refused/s,
    );
    expect(shown.match(/It refused/g)).toHaveLength(1);
  }
});

it('gives the reason of each of many silent clusters once', () => {
  const silent = Array.from({ length: 12 }, (_, n) => ({ cluster: `c${n}`, failed: `Port ${n} refused` }));
  const shown = renderText(mergeReports([answer('eu', []), ...silent]));
  expect(shown.match(/Port \d+ refused/g)).toEqual(silent.map(({ failed }) => failed));
});
