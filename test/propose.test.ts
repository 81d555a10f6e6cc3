import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, expect, it } from 'vitest';
import { runPropose } from '../src/cli/propose.ts';
import { renderDrafted } from '../src/cli/propose-render.ts';

const dir = mkdtempSync(join(tmpdir(), 'lookout-propose-'));
afterAll(() => rmSync(dir, { recursive: true }));

it('prints a diff that git apply takes, for a file saved on Windows, and changes nothing itself', async () => {
  const scenario = resolve('scenarios/oom-limit-lowered');
  const good = `\uFEFF# The catalog\n${readFileSync(join(scenario, 'manifests.yaml'), 'utf8')}`.replaceAll(
    '\n',
    '\r\n',
  );
  const bad = good.replace('128Mi', '32Mi');
  const cwd = join(dir, 'repo');
  mkdirSync(cwd);
  const env = { HOME: dir, PATH: process.env.PATH };
  const identity = ['-c', 'user.name=deployer', '-c', 'user.email=deployer@example.test'];
  const git = (args, input) => execFileSync('git', [...identity, ...args], { cwd, env, input, stdio: 'pipe' });
  git(['init']);
  for (const version of [good, bad]) {
    writeFileSync(join(cwd, 'catalog.yaml'), version);
    git(['add', '.']);
    git(['commit', '-m', 'Set the limit']);
  }
  const args = ['propose', '--from', join(scenario, 'recording.json.gz'), '--repo', '.'];
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], { cwd, env });
  const [diff, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringMatching(/CAUSE.*CHANGE.*WHY.*EXPECT.*RISK/s) });
  expect(readFileSync(join(cwd, 'catalog.yaml'), 'utf8')).toBe(bad);
  git(['apply'], diff);
  expect(readFileSync(join(cwd, 'catalog.yaml'), 'utf8')).toBe(good);
});

it('exits with 3 when the repository cannot be read', async () => {
  const config = join(dir, 'unreachable.yaml');
  writeFileSync(config, `repositories: [{name: gitops, url: ${JSON.stringify(join(dir, 'gone.git'))}}]\n`);
  const args = ['propose', '--from', resolve('scenarios/oom-limit-lowered/recording.json.gz'), '--config', config];
  const child = spawn(process.execPath, [resolve('dist/cli.js'), ...args], {
    env: { HOME: dir, PATH: process.env.PATH },
  });
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining('Repository gitops could not be read') });
});

it.each([
  [[], {}, /Name what to fix/],
  [['api'], {}, /does not name an object/],
  [['deploy/api'], {}, /There is no repository/],
  [['deploy/api'], { repo: join(dir, 'absent') }, /no such folder/],
  [['deploy/api'], { request: 'scale it' }, /takes no object/],
  [[], { request: ' ' }, /request is empty/],
  [[], { request: 'x'.repeat(2001) }, /at most 2,000/],
])('refuses bad usage %#', async (words, flags, message) => {
  const refusal = { kind: 'input', message: expect.stringMatching(message) };
  await expect(runPropose(words, { format: 'text', ...flags })).rejects.toMatchObject(refusal);
});

it('keeps a refusal off standard output, unless that is JSON', () => {
  const refused = 'It is healthy.\x1b[2J';
  expect(renderDrafted({ refused }, 'text')).toEqual({ stdout: '', stderr: 'No patch. It is healthy.\n' });
  expect(JSON.parse(renderDrafted({ refused }, 'json').stdout)).toEqual({ refused });
});
