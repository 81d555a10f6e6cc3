import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { checkOrigins } from './check-origins.ts';
import { openFolder } from './folder.ts';
import { createRepository } from './testing/repository.ts';
import { openWorktree } from './worktree.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-worktree-test-'));
const { signal } = new AbortController();
const url = join(folder, 'origin');
const origin = createRepository(url);
const windows = '\ufeffapiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: café}\r\n';
const first = origin.commit('Add', { 'apps/a.yaml': windows, 'latin.txt': Buffer.from('café', 'latin1') });
symlinkSync('apps', join(url, 'link'));
const second = origin.commit('More', { 'apps/b c.yaml': 'x: 1\n', '.gitignore': 'local\n' });
const config = { name: 'gitops', url, timeout: 60_000 };

beforeAll(() => vi.stubEnv('XDG_CACHE_HOME', join(folder, 'cache')));
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

test('a mirror gives exact bytes, history, and a tip that is never stale', async () => {
  const worktree = openWorktree(config);
  expect((await worktree.read(first.slice(0, 8), 'apps/a.yaml', signal)).value).toBe(windows);
  expect((await worktree.list(second, 'apps/', signal)).value).toEqual(['apps/a.yaml', 'apps/b c.yaml']);
  expect(await worktree.read(first, 'apps/b c.yaml', signal)).toEqual({ state: 'absent' });
  expect(await worktree.list('f'.repeat(40), '', signal)).toEqual({ state: 'absent' });
  expect((await worktree.read(second, 'latin.txt', signal)).reason).toMatch('latin.txt is not UTF-8');
  expect((await worktree.read(second, 'link/a.yaml', signal)).reason).toMatch('link is a symbolic link');
  expect((await worktree.log(second, ['apps'], 5, signal)).value).toMatchObject([
    { id: second, parent: first, subject: 'More', paths: ['.gitignore', 'apps/b c.yaml', 'link'] },
    { id: first, parent: null, author: 'deployer', at: '2026-03-01T11:00:00Z', paths: ['apps/a.yaml', 'latin.txt'] },
  ]);
  const third = origin.commit('Break', { 'bad/x.yaml': 'apiVersion: v1\nkind: [\n' });
  expect((await worktree.tip(signal)).value).toEqual({ branch: 'main', commit: third });
});

test('doctor renders each origin', async () => {
  const checks = await checkOrigins({
    ...config,
    branch: 'main',
    origins: [{ path: 'apps' }, { path: 'gone' }, { path: 'link' }],
  });
  expect(checks.map(({ status, detail }) => [status, detail])).toEqual([
    ['ok', 'It yields 1 object (plain).'],
    ['failed', 'The branch has no such path.'],
    ['warning', 'link is a symbolic link or a submodule, which is never followed.'],
  ]);
});

test('a folder in a working copy is read as it is on disk, by paths from the root', async () => {
  writeFileSync(join(url, 'apps/b c.yaml'), 'x: 2\n');
  writeFileSync(join(url, 'apps/local'), 'ignored');
  const index = readFileSync(join(url, '.git/index'));
  const worktree = await openFolder(join(url, 'apps'));
  const { commit } = (await worktree.tip(signal)).value;
  expect(worktree).toMatchObject({ writable: ['apps/**'], origins: [{ path: 'apps', type: 'plain' }] });
  expect((await worktree.list(commit, 'apps', signal)).value).toEqual(['apps/a.yaml', 'apps/b c.yaml']);
  expect((await worktree.read(commit, 'apps/b c.yaml', signal)).value).toBe('x: 2\n');
  expect((await worktree.read(second, 'apps/b c.yaml', signal)).value).toBe('x: 1\n');
  expect((await worktree.log(commit, ['apps'], 1, signal)).value).toMatchObject([{ id: second }]);
  expect(readFileSync(join(url, '.git/index'))).toEqual(index);
});

test('a bare repository is read at its HEAD', async () => {
  const worktree = await openFolder(join(url, '.git'));
  const head = origin.git(['rev-parse', 'HEAD']).toString().trim();
  expect((await worktree.tip(signal)).value).toEqual({ branch: 'main', commit: head });
});

test('a folder without Git has no history, and its origins are found', async () => {
  const files = {
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/a.yaml': windows,
    'prod/kustomization.yaml': 'resources: [../base]',
    'chart/Chart.yaml': '',
    'chart/templates/a.yaml': windows,
    'loose/a.yaml': windows,
    'package.json': '{}',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(join(folder, 'plain', path, '..'), { recursive: true });
    writeFileSync(join(folder, 'plain', path), text);
  }
  const worktree = await openFolder(join(folder, 'plain'));
  const { commit } = (await worktree.tip(signal)).value;
  expect(worktree.origins.map(({ path, type }) => `${type} ${path}`)).toEqual(['kustomize prod', 'plain loose']);
  expect((await worktree.log(commit, [], 5, signal)).value).toEqual([]);
  writeFileSync(join(folder, 'plain/loose/a.yaml'), 'changed');
  expect((await worktree.read(commit, 'loose/a.yaml', signal)).reason).toMatch('changed while it was being read');
  await expect(openFolder(join(folder, 'none'))).rejects.toThrow('there is no such folder');
});
