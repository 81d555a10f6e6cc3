// lane: side
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { checkForge } from '../../src/sources/forges/check.ts';
import { done, forgeContract, seeded, signal } from '../../src/sources/forges/testing/contract.ts';
import { startGithub } from '../../src/sources/forges/testing/github.ts';
import { startGitlab } from '../../src/sources/forges/testing/gitlab.ts';
import { startGitea } from './testing/gitea.ts';
import { until } from './testing/lab.ts';

const root = mkdtempSync(join(tmpdir(), 'lookout-forges-'));
const settings = { name: 'gitops', timeout: 120_000, writable: ['apps/**'] };
let starting;
let repositories = 0;

beforeAll(() => {
  vi.stubEnv('XDG_CACHE_HOME', root);
  starting = startGitea();
});
afterAll(async () => {
  await (await starting).stop();
  rmSync(root, { recursive: true, force: true });
});

/** A person's clone of `url`. */
function cloneOf(url, ...options) {
  const folder = mkdtempSync(join(root, 'clone-'));
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const who = ['-c', 'user.name=deployer', '-c', 'user.email=deployer@example.com', ...options];
  const git = (...args) => execFileSync('git', [...who, ...args], { cwd: folder, env, stdio: 'pipe' }).toString();
  const lines = (text, end = '\n') => text.split(end).filter(Boolean);
  const branches = () =>
    Object.fromEntries(lines(git('ls-remote', '--heads', url)).map((line) => line.split('\trefs/heads/').reverse()));
  function checkOut(branch) {
    git('fetch', url, branch);
    git('checkout', '--detach', 'FETCH_HEAD');
  }
  function push(branch) {
    git('push', url, `HEAD:refs/heads/${branch}`);
    return git('rev-parse', 'HEAD').trim();
  }
  function commit(branch, files, executable = []) {
    if (branches()[branch]) checkOut(branch);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
      if (executable.includes(path)) chmodSync(join(folder, path), 0o755);
    }
    git('add', '-A');
    git('commit', '-m', 'By a person');
    return push(branch);
  }
  function shown() {
    const files = lines(git('ls-tree', '-rz', 'HEAD'), '\0').map((line) => {
      const [mode, , blob] = line.split(/\s/);
      return [line.split('\t')[1], { mode, text: git('cat-file', 'blob', blob) }];
    });
    return { tree: Object.fromEntries(files), parents: git('log', '-1', '--format=%P').trim().split(' ') };
  }
  function proposed({ branch }) {
    checkOut(branch);
    return shown();
  }
  git('init', '--template=');
  return { git, branches, checkOut, push, commit, shown, proposed };
}

function bare(forge) {
  const url = mkdtempSync(join(root, 'bare-'));
  execFileSync('git', ['init', '-q', '--bare', '-b', 'main', url]);
  return { ...cloneOf(url), url, config: { ...settings, url, forge } };
}

function plainGit() {
  const world = bare({ type: 'git' });
  const close = ({ branch }) => world.git('push', world.url, `:${branch}`);
  function merge({ branch }, style) {
    world.commit('main', { 'apps/meanwhile.yaml': 'a: 1\n' });
    world.git('fetch', world.url, branch);
    if (style === 'merge') world.git('merge', '--no-edit', 'FETCH_HEAD');
    else world.git('cherry-pick', 'FETCH_HEAD');
    close({ branch });
    return world.push('main');
  }
  return { ...world, close, merge };
}

function patchFiles() {
  const world = bare({ type: 'patch', dir: join(root, `patches-${++repositories}`) });
  function apply({ url }, style) {
    world.checkOut('main');
    expect(readdirSync(world.config.forge.dir)).toEqual(['gitops.lookout.fix-1.patch']);
    if (style === 'git am') return world.git('am', '--keep-cr', fileURLToPath(url));
    world.git('apply', '--index', fileURLToPath(url));
    return world.git('commit', '-m', 'Applied');
  }
  return {
    ...world,
    close: ({ url }) => rmSync(fileURLToPath(url)),
    merge(published, style) {
      apply(published, style);
      return world.push('main');
    },
    proposed(published) {
      apply(published, 'git am');
      return world.shown();
    },
  };
}

async function realGitea() {
  const gitea = await starting;
  const name = `gitops-${++repositories}`;
  const at = `/repos/${gitea.owner}/${name}`;
  await gitea.api('POST', '/user/repos', { name, default_branch: 'main' });
  await gitea.api('PUT', `${at}/collaborators/${gitea.user}`, { permission: 'write' });
  const url = `${gitea.url}/${gitea.owner}/${name}.git`;
  const clone = cloneOf(url, '-c', `http.extraHeader=Authorization: token ${gitea.token}`);
  return {
    ...clone,
    async commit(...args) {
      const id = clone.commit(...args);
      // Gitea has no pull requests until it has noticed the first push.
      await until('the first push', async () => !(await gitea.api('GET', at)).empty);
      return id;
    },
    config: { ...settings, url, token: () => gitea.token, forge: { type: 'gitea' } },
    edit: (json) => gitea.api('PATCH', at, json),
    retarget: ({ number }, base) => gitea.api('PATCH', `${at}/pulls/${number}`, { base }),
    pulls: () => gitea.pulls(name),
    async merge({ number, branch }, style) {
      const commit = await gitea.merge(name, number, style);
      await gitea.api('DELETE', `${at}/branches/${branch}`);
      return commit;
    },
    close: ({ number }) => gitea.api('PATCH', `${at}/pulls/${number}`, { state: 'closed' }),
    say: (number, body) => gitea.api('POST', `${at}/issues/${number}/comments`, { body }),
    comments: async (number) => (await gitea.api('GET', `${at}/issues/${number}/comments`)).map(({ body }) => body),
  };
}

describe('a fake GitHub', () => forgeContract(startGithub));

describe('a fake GitLab', () => forgeContract(startGitlab));

describe('plain Git', () => {
  forgeContract(plainGit, { pulls: false, styles: ['cherry-pick'] });

  test('a change is known in a file that has changed elsewhere too', async () => {
    const { world, publication, forge } = await seeded(plainGit());
    const [path, before] = ['apps/long.yaml', 'a: 1\nb: 1\nc: 1\nd: 1\ne: 1\n'];
    const base = { branch: 'main', commit: world.commit('main', { [path]: before }) };
    const edits = [{ path, before, after: before.replace('e: 1', 'e: 2') }];
    const published = await done(forge.publish({ ...publication, base, edits }, signal));
    world.commit('main', { [path]: `z: 0\n${before}` });
    expect(await done(forge.state(published, signal))).toEqual({ state: 'open' });
    const commit = world.merge(published, 'merge');
    expect(await done(forge.state(published, signal))).toMatchObject({ state: 'merged', commit });
  });

  test("a hook's refusal is final", async () => {
    const { world, publication, forge } = await seeded(plainGit());
    writeFileSync(join(world.url, 'hooks', 'pre-receive'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
    const reason = expect.stringContaining('it refused the push');
    expect(await forge.publish(publication, signal)).toEqual({ outcome: 'rejected', reason });
  });
});

describe('a patch file', () => {
  forgeContract(patchFiles, { pulls: false, branches: false, styles: ['git apply'] });
});

describe('Gitea', () => {
  forgeContract(realGitea, { styles: ['squash'] });

  test('the doctor passes, no branch remains with pull requests turned off, and a retargeted one is found', async () => {
    const { world, publication, forge } = await seeded(await realGitea());
    expect(await Promise.all(checkForge(world.config))).toMatchObject([
      { status: 'ok', detail: expect.stringMatching(/^lookout can read/) },
    ]);
    await world.edit({ has_pull_requests: false });
    expect(await forge.publish(publication, signal)).toMatchObject({ outcome: 'rejected' });
    expect(world.branches()).toEqual({ main: publication.base.commit });

    await world.edit({ has_pull_requests: true });
    world.push('release');
    const published = await done(forge.publish(publication, signal));
    await world.retarget(published, 'release');
    expect(await done(forge.publish(publication, signal))).toEqual(published);
    expect(await world.pulls()).toMatchObject([{ base: { ref: 'release' } }]);
  });
});
