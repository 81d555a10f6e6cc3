import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { labPath } from './testing/lab.ts';
import { freePort } from './testing/lookout.ts';
import { condaTool } from './testing/tools.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-package-'));
const [context, repository] = [join(folder, 'context'), join(folder, 'repository')];
const dockerfile = readFileSync('Dockerfile', 'utf8');
const sources = { 'npm pack': join(context, `lookout-sre-${manifest.version}.tgz`), git: `git+file://${repository}` };
const nodes = {};

const buildStage = dockerfile.slice(dockerfile.indexOf(' AS build\n'), dockerfile.lastIndexOf('\nFROM '));
const instructions = (name, stages = dockerfile) =>
  [...stages.matchAll(new RegExp(`^${name} (.*)`, 'gm'))].map(([, text]) => text);
const lts = /^node:(\d+)/.exec(instructions('FROM').at(-1))[1];
const versions = ['20', lts];

/** A user's environment with these folders first on the path: nothing of the npm script that runs the tests. */
function environment(...bins) {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(package|lifecycle|command|execpath|node|config_(.*prefix|global))|NODE(_ENV)?$|INIT_CWD)/.test(name),
  );
  const path = process.env.PATH.split(':').filter((entry) => !entry.includes('node_modules'));
  return {
    ...Object.fromEntries(inherited),
    PATH: [...bins, ...path].join(':'),
    KUBECONFIG: labPath('LAB_READONLY_KUBECONFIG'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
}

const sh = (line, env, cwd = folder) => promisify(execFile)('sh', ['-c', line], { env, cwd });

const prefixOf = (source, node) => join(folder, `${source} on ${node}`);
const userOf = (source, node) => environment(join(prefixOf(source, node), 'bin'), nodes[node]);

async function install(source, node) {
  const [prefix, env] = [prefixOf(source, node), userOf(source, node)];
  mkdirSync(join(prefix, 'lib'), { recursive: true });
  expect((await sh('node --version', env)).stdout).toMatch(`v${node}.`);
  await sh(`npm install --global --prefix "${prefix}" "${sources[source]}"`, env);
}

beforeAll(async () => {
  chmodSync(folder, 0o755);
  nodes[lts] = await condaTool([`nodejs=${lts}`]);
  nodes[20] = process.version.startsWith('v20.') ? dirname(process.execPath) : await condaTool(['nodejs=20']);
  const env = environment(nodes[lts]);
  for (const [, path] of readFileSync('.dockerignore', 'utf8').matchAll(/^!(.+)/gm))
    for (const copy of [context, repository]) cpSync(path, join(copy, path), { recursive: true });
  cpSync('.gitignore', join(repository, '.gitignore'));
  await sh('git init -q && git add . && git -c user.name=test -c user.email= commit -qm Snapshot', env, repository);

  async function buildAndInstall() {
    for (const line of instructions('RUN', buildStage)) await sh(line, env, context);
    for (const node of versions) await install('npm pack', node);
  }
  await Promise.all([buildAndInstall(), ...versions.map((node) => install('git', node))]);
});

afterAll(() => rmSync(folder, { recursive: true, force: true }));

/** Starts a server in an empty folder, hands it an alert, and stops it. */
async function expectServes([program, ...args], options) {
  const cwd = mkdtempSync(join(folder, 'data-'));
  const [listen, webhookToken] = [`127.0.0.1:${await freePort()}`, randomUUID()];
  writeFileSync(join(cwd, 'lookout.yaml'), JSON.stringify({ server: { listen, webhookToken } }));
  writeFileSync(join(cwd, 'kubeconfig'), readFileSync(labPath('LAB_READONLY_KUBECONFIG')));
  if (options.uid) chownSync(cwd, options.uid, options.gid);
  const env = { ...options.env, KUBECONFIG: join(cwd, 'kubeconfig') };
  const child = spawn(program, [...args, '--config', 'lookout.yaml'], { ...options, env, cwd });
  onTestFinished(() => child.kill('SIGKILL'));
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  const ready = async () => (await fetch(`http://${listen}/readyz`).catch(() => undefined))?.ok;
  await vi.waitFor(async () => expect(await ready(), log).toBe(true), { timeout: 30_000, interval: 100 });

  const { status } = await fetch(`http://${listen}/webhook/alertmanager`, {
    method: 'POST',
    headers: { authorization: `Bearer ${webhookToken}` },
    body: JSON.stringify({ alerts: [{ labels: { alertname: 'Trial', namespace: 'kube-system' } }] }),
  });
  expect(status).toBe(202);
  child.kill();
  expect(await once(child, 'close'), log).toEqual([0, null]);
  expect(readdirSync(cwd)).toContain('lookout.db');
}

describe("the Dockerfile's steps", () => {
  test('leave the package and its one dependency, without the sources or the tools', () => {
    const listing = (path) => readdirSync(join(context, 'app', path));
    expect(listing('.')).toEqual(expect.arrayContaining(['LICENSE', 'dist', 'lookout.schema.json']));
    expect(listing('.')).not.toContain('src');
    expect(listing('dist')).toContain('THIRD-PARTY-LICENSES.txt');
    expect(listing('node_modules')).toContain('libsql');
    expect(listing('node_modules')).not.toContain('esbuild');
  });

  test('give a server that runs as the unprivileged user, with no home and no temporary folder', async () => {
    const command = ['ENTRYPOINT', 'CMD'].flatMap((name) => JSON.parse(instructions(name)[0]));
    const [uid, gid] = instructions('USER')[0].split(':').map(Number);
    expect([uid, gid]).toEqual([65532, 65532]);
    const env = { PATH: nodes[lts], HOME: '/nonexistent', TMPDIR: '/nonexistent' };
    await expectServes(
      command.map((word) => word.replace(/^\/app\//, `${context}/app/`)),
      { uid, gid, env },
    );
  });
});

describe.each(versions.flatMap((node) => Object.keys(sources).map((source) => [source, node])))(
  'installed from %s on Node %s',
  (source, node) => {
    let env;

    beforeAll(() => {
      env = userOf(source, node);
    });

    test('lookout demo', async () => {
      const { stdout, stderr } = await sh('lookout demo', env);
      expect(stdout).toContain('livenessProbe.httpGet.path: /healthz -> /health');
      expect(stderr).toMatch(/For your own cluster: lookout investigate -A\n\n$/);
    });

    test.each(['lookout', 'kubectl lookout'])('%s investigate', async (command) => {
      const { stdout, stderr } = await sh(`${command} investigate deploy/coredns -n kube-system -o json`, env);
      const report = JSON.parse(stdout);
      expect(report).toMatchObject({ status: 'healthy', findings: [] });
      expect(report.cost.apiCalls).toBeGreaterThan(0);
      expect(stderr).toBe('');
    });

    test('lookout serve', () => expectServes(['lookout', 'serve'], { env }));

    test('kubectl lookout names itself in help and hints', async () => {
      const { stdout } = await sh('kubectl lookout investigate --help', env);
      expect(stdout).toMatch(/^Usage: kubectl lookout investigate /);
      expect(stdout).toContain('\n  kubectl lookout sweep ');
      await expect(sh('kubectl lookout demo --zzz', env)).rejects.toMatchObject({
        code: 2,
        stderr: `lookout: Unknown option '--zzz'. See "kubectl lookout demo --help".\n`,
      });
    });
  },
);

describe('the release workflow', () => {
  const run = (line) => sh(line, environment(), resolve('.'));

  test('passes actionlint, and its scripts ShellCheck', async () => {
    const bin = await condaTool(['actionlint', 'shellcheck']);
    const lint = `"${bin}/actionlint" -shellcheck "${bin}/shellcheck" .github/workflows/*.yml 2>&1 || echo failed`;
    expect((await run(lint)).stdout).toBe('');
  });

  test("accepts only the tag of the package's and the chart's version", async () => {
    expect((await run(`node scripts/check-version.mjs v${manifest.version}`)).stderr).toBe('');
    await expect(run('node scripts/check-version.mjs v0.0.0')).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/version in package.json.*\n.*version in Chart.yaml.*\n.*appVersion in Chart.yaml/),
    });
  });
});
