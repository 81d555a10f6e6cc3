import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRunbooks } from './folder.ts';
import { parseRunbook } from './parse.ts';
import { folderWith, withMatter, writeFiles } from './testing/folder.ts';

const titles = async (folder) => (await folder.load()).runbooks.map(({ path, title }) => `${path} ${title}`);

test.for([
  'alerts: [A*, B]\nlabels: {team: "007"}\ncauses: [oom-killed]\npriority: 10',
  'Alert_Name: A*, B\nLABELS: team=007\nCause: oom-killed\nPriority: High\nowner: x\ntags: [a]\nauthor: y',
  'match:\n  alertnames:\n    - A*\n    - B\n  matchLabels:\n    - team: 007\n  cause: oom-killed\npriority: "10"',
])('reads each spelling alike: %s', (yaml) => {
  expect(parseRunbook('a.md', withMatter(yaml))).toMatchObject({
    problems: [],
    text: '# Title\n\nSteps.',
    runbook: {
      title: 'Title',
      alerts: ['A*', 'B'],
      labels: [{ name: 'team', values: ['007'] }],
      causes: ['oom-killed'],
      priority: 10,
    },
  });
});

test.for([
  ['alerts: A\nlables: {a: b}', 3, 'Did you mean "labels"?'],
  ['alerts: *Down', 2, 'in quotes'],
  ['alerts: A\nalert: B', 3, 'Keep one'],
  ['alerts: A\npriority: soon', 3, 'such as 10'],
  ['conclusion: It is so', 2, 'Add "checks"'],
  ['checks:\n  - promql: up\n    abve: 1', 4, 'Did you mean "above"?'],
  ['checks:\n  - {object: secret/a, exists: true}', 3, 'something else'],
  ['checks:\n  - object: deploy/a', 3, '"field" with'],
  ['a: &a [*a]', 2, 'Shorten'],
])('names the line and the fix of %s', ([yaml, line, fix]) => {
  const { runbook, problems } = parseRunbook('a.md', withMatter(yaml));
  expect(runbook).toBeUndefined();
  expect(problems).toMatchObject([{ line, status: 'failed', fix: expect.stringContaining(fix) }]);
});

test('a long runbook is cut at 8 KiB, still matches, and fails the check', () => {
  const { runbook, text, problems } = parseRunbook('Long.md', 'Prüfen und warten.\n'.repeat(900));
  expect(runbook.named).toBe('Long');
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8192);
  expect(text).toMatch(/warten\.\n\[cut at 8 KiB\]$/);
  expect(problems).toMatchObject([{ status: 'failed', detail: expect.stringContaining('18,000 bytes') }]);
});

test('reads subfolders and files as Windows saves them, and leaves out what is no runbook', async () => {
  const windows = Buffer.from(`\ufeff${withMatter('alerts: A', '#\u00a0Größe').replaceAll('\n', '\r\n')}`, 'utf16le');
  const dir = folderWith({
    'README.md': '# Ours',
    'a/B.MD': windows,
    'Job/index.md': '---\nText\n',
    token: 'x',
    '.git-x/c.md': 'x',
  });
  symlinkSync('..', join(dir, 'a/loop'));
  symlinkSync('token', join(dir, 'link.md'));
  const folder = openRunbooks({ dir });
  expect(await titles(folder)).toEqual(['Job/index.md Job', 'a/B.MD Größe']);
  expect((await folder.load()).problems.map(({ path }) => path)).toEqual(['link.md']);
});

test("follows a ConfigMap's swap, and a broken edit costs only its own file", async () => {
  const dir = folderWith({ '..1/A.md': '# One', '..1/B.md': '# B' });
  symlinkSync('..1', join(dir, '..data'));
  for (const name of ['A.md', 'B.md']) symlinkSync(`..data/${name}`, join(dir, name));
  const folder = openRunbooks({ dir, commit: 'abc1234' });
  expect(await titles(folder)).toEqual(['A.md One', 'B.md B']);
  writeFiles(dir, { '..2/A.md': '# Two', '..2/B.md': '---\nalerts: [\n---\n' });
  symlinkSync('..2', join(dir, '..data_tmp'));
  renameSync(join(dir, '..data_tmp'), join(dir, '..data'));
  rmSync(join(dir, '..1'), { recursive: true });
  expect(await folder.load()).toMatchObject({
    runbooks: [{ path: 'A.md', title: 'Two', commit: 'abc1234' }],
    problems: [{ path: 'B.md', line: 2 }],
  });
  expect(folder.textOf('A.md')).toBe('# Two');
});

test('stamps the commit of a checkout, and marks what differs from it', async () => {
  const root = folderWith({ 'ops/A.md': 'a', 'ops/B b.md': 'b', 'ops/local/C.md': 'c', '.gitignore': 'local\n' });
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root, encoding: 'utf8' }).trim();
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add');
  const commit = git('rev-parse', 'HEAD');
  writeFiles(root, { 'ops/B b.md': 'edited', 'ops/D.md': 'new' });
  const { runbooks } = await openRunbooks({ dir: join(root, 'ops') }).load();
  expect(runbooks.map((each) => [each.path, each.commit, each.modified])).toEqual([
    ['A.md', commit, undefined],
    ['B b.md', commit, true],
    ['D.md', commit, true],
    ['local/C.md', undefined, undefined],
  ]);
});
