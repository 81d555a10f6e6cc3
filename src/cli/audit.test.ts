import { join, relative } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { ruleGroups } from '../channels/render/audit-rows.ts';
import { checkNames } from '../fleet/audit/catalog.ts';
import { scratch } from '../sources/kubernetes/testing/harness.ts';
import { runAudit } from './audit.ts';
import { auditFlags } from './audit-flags.ts';
import { fromWorkingFolder, withPlaces } from './audit-places.ts';
import { checkAudit } from './doctor-audit.ts';

const pod = (privileged) => `apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: ops}
spec: {containers: [{name: shell, image: "shell:1", securityContext: {privileged: ${privileged}}}]}
`;

function bench() {
  const write = scratch();
  vi.stubEnv('XDG_STATE_HOME', write.folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  async function audit(manifest, flags = {}, settings = {}) {
    let printed = '';
    const out = vi.spyOn(process.stdout, 'write').mockImplementation((text, done) => {
      printed += text;
      done();
    });
    const files = { from: [write('pod.yaml', manifest)], config: write('lookout.yaml', JSON.stringify(settings)) };
    const run = runAudit({ ...files, check: ['pod-security'], format: 'json', ...flags });
    const code = await run.finally(() => out.mockRestore());
    return { code, ...JSON.parse(printed) };
  }
  return { audit, folder: write.folder };
}

it('tells new, still open and resolved, and fails only while the finding counts', async () => {
  const { audit } = bench();
  const outcomes = [];
  for (const privileged of [true, true, false]) outcomes.push(await audit(pod(privileged), { failOn: 'critical' }));
  expect(outcomes.map(({ code, summary }) => [code, summary.split('.')[0]])).toEqual([
    [1, '1 new, 0 still open, 0 resolved'],
    [1, '0 new, 1 still open, 0 resolved'],
    [0, '0 new, 0 still open, 1 resolved'],
  ]);
  const exceptions = [{ rule: 'privileged-container', reason: 'Break glass.' }];
  expect(await audit(pod(true), { failOn: 'info' }, { audit: { exceptions } })).toMatchObject({
    code: 0,
    audit: { excepted: [{ reason: 'Break glass.' }] },
  });
});

it('passes no gate on a repository that cannot be read', async () => {
  const { audit, folder } = bench();
  const repositories = [{ name: 'gitops', url: join(folder, 'gone.git') }];
  expect(await audit(pod(false), { check: ['git-drift'], failOn: 'critical' }, { repositories })).toMatchObject({
    code: 3,
    status: 'degraded',
  });
});

it.each([
  [{ targetVersion: 'next' }, 'must be a Kubernetes minor version'],
  [{ repo: '' }, '--repo needs a folder'],
  [{ check: ['rbak'] }, 'Did you mean "rbac"?'],
])('refuses %j', (flags, message) => expect(bench().audit(pod(false), flags)).rejects.toThrow(message));

it("gives a manifest's path from the working folder", async () => {
  const { audit, folder } = bench();
  const report = await audit(`# Ours\n${pod(true)}`);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  const placed = await withPlaces(report, [folder]).finally(() => cwd.mockRestore());
  expect(placed.findings[0].file).toEqual({ repository: '.', path: 'pod.yaml', line: 2 });

  const inGit = { ...report, findings: [{ file: { repository: 'gitops', path: 'a.yaml' } }] };
  const pathAt = (root) => fromWorkingFolder(inGit, { name: 'gitops', addresses: [root] }).findings[0].file.path;
  expect(['deploy/gitops', '.', relative('.', '..')].map(pathAt)).toEqual(['deploy/gitops/a.yaml', 'a.yaml', 'a.yaml']);
});

it.each([
  ['a generated name', pod(true).replace('name: debug', 'generateName: debug-'), 'debug-'],
  ['a kind in capitals', pod(true).replace('Pod', 'POD'), 'debug'],
  ['bare carriage returns', pod(true).replaceAll('\n', '\r'), 'debug'],
])('finds and places a manifest with %s', async (_, manifest, name) => {
  const { audit, folder } = bench();
  const report = await audit(manifest);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(folder);
  const { findings } = await withPlaces(report, [folder]).finally(() => cwd.mockRestore());
  expect(findings).toMatchObject([{ object: { kind: 'Pod', name }, file: { path: 'pod.yaml', line: 1 } }]);
  expect(report.summary).toContain('1 finding in the input');
});

it('has doctor catch a misspelt rule', async () => {
  const check = (rule) => Promise.all(checkAudit({ clusters: [], audit: { exceptions: [{ rule, reason: 'CNI' }] } }));
  expect(await check('privileged-container')).toMatchObject([{ status: 'ok' }]);
  expect(await check('priviliged-container')).toMatchObject([
    { status: 'failed', detail: expect.stringContaining('Did you mean "privileged-container"?') },
  ]);
  expect(checkAudit({ clusters: [], audit: {} })).toEqual([]);
});

it('names every check in the help, and no other', () => {
  const { description } = auditFlags().find((flag) => flag.name() === 'check');
  expect(description.split(': ')[1].split(/, | or /)).toEqual(checkNames);
});

it('calls no check clean when a manifest was passed over', async () => {
  const report = await bench().audit(`${pod(true)}---\n${pod(false)}`);
  expect(report.gaps.map(({ reason }) => reason)).toContainEqual(
    expect.stringContaining('declares Pod ops/debug in more than one way'),
  );
  expect(report.audit.checks[0].unread).toContainEqual(expect.stringContaining('only the last was read'));
  expect([report.status, report.ruledOut]).toEqual(['inconclusive', []]);
});

it('resolves nothing by naming an earlier target than the default', async () => {
  const { audit } = bench();
  const old = 'apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: old}\n';
  const summaries = [];
  for (const targetVersion of [undefined, '1.24', undefined]) {
    summaries.push((await audit(old, { check: ['versions'], targetVersion })).summary.split('.')[0]);
  }
  expect(summaries).toEqual([
    '1 new, 0 still open, 0 resolved',
    '0 new, 0 still open, 0 resolved',
    '0 new, 1 still open, 0 resolved',
  ]);
});

it('marks a finding that is less severe than the heading of its rule', async () => {
  const report = await bench().audit(`${pod(true)}---\n${pod(true).replace('ops', 'kube-system')}`);
  const [{ headline, rows }] = ruleGroups(report);
  expect([headline.level, ...rows[0].items.map(({ text }) => text.endsWith(' (info)'))]).toEqual([
    'critical',
    false,
    true,
  ]);
});
