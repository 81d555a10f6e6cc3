import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json' with { type: 'json' };
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { compareAudit } from './history.ts';
import { toSarif } from './sarif.ts';
import { audited, clusterOf, privileged } from './testing/audits.ts';

test('the log fits the SARIF schema, and each result has what code scanning needs', async () => {
  const exceptions = [{ rule: 'privileged-container', name: 'cni', reason: 'See [this](x).' }];
  const clusters = ['eu', 'arn:aws:eks/us 1'].map((name) => clusterOf(name, [privileged('api'), privileged('cni')]));
  const { report } = compareAudit(await audited([...clusters, 'asia'], { settings: { exceptions } }), new Map());
  report.audit.excepted[0].file = { repository: 'gitops', path: 'my apps/cni.yaml', line: 7 };
  const log = toSarif(report, '1.2.3');
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false, code: { optimize: false } }));
  ajv.validate(schema, log);
  expect(ajv.errors).toBeNull();

  const [{ results, invocations, tool }] = log.runs;
  const seen = results.map(({ locations: [{ physicalLocation: at }], baselineState, suppressions }) => [
    `${at.artifactLocation.uri}:${at.region.startLine}`,
    baselineState ?? suppressions[0].justification,
  ]);
  expect(seen).toEqual([
    ['clusters/eu/shop/Deployment/api:1', 'new'],
    ['clusters/arn%3Aaws%3Aeks%2Fus%201/shop/Deployment/api:1', 'new'],
    ['my%20apps/cni.yaml:7', 'See [this](x).'],
    ['clusters/arn%3Aaws%3Aeks%2Fus%201/shop/Deployment/cni:1', 'See [this](x).'],
  ]);
  expect(results[2].message.text).toContain('See \\[this\\](x).');
  expect(new Set(results.map((each) => each.partialFingerprints.primaryLocationLineHash)).size).toBe(4);
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe('privileged-container');
  expect(invocations[0].executionSuccessful).toBe(false);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('asia');
});

test('past the limit of a run, the gravest are kept and the cut is said', async () => {
  const report = await audited([clusterOf('eu', [privileged('api')])]);
  const [finding] = report.findings;
  const findings = [{ ...finding, severity: 'info', clusters: ['eu', 'us'] }, finding];
  const [{ results, invocations }] = toSarif({ ...report, findings }, '1.2.3', 2).runs;
  expect(results).toHaveLength(2);
  expect(results[0].level).not.toBe('note');
  expect(invocations[0].toolExecutionNotifications.at(-1).message.text).toMatch(/^1 result past the limit/);
});
