// The built command, on enough clusters to be dealt out to two processes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it, onTestFinished, vi } from 'vitest';
import { fakeApi, scratch } from '../src/sources/kubernetes/testing/harness.ts';

const names = Array.from({ length: 41 }, (_, at) => `c${at}`);

const objectsWith = (claim) => [
  { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
  {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: claim, namespace: 'shop', creationTimestamp: '2020-01-01T00:00:00Z' },
    spec: { storageClassName: 'gone-ACME1234' },
    status: { phase: 'Pending' },
  },
];

/** Every third cluster has one fault and the rest another, so each process gets both. c4 refuses the login. */
async function fleet() {
  const write = scratch();
  const apis = {
    thirds: await fakeApi({ objects: objectsWith('data') }),
    rest: await fakeApi({ objects: objectsWith('cache') }),
    locked: await fakeApi({ token: 'other' }),
  };
  const serverOf = (at) => (at === 4 ? 'locked' : at % 3 ? 'rest' : 'thirds');
  const kubeconfig = write('kubeconfig', {
    clusters: Object.entries(apis).map(([name, { url }]) => ({ name, cluster: { server: url } })),
    contexts: names.map((name, at) => ({ name, context: { cluster: serverOf(at) } })),
  });
  const mark = join(write.folder, 'child');

  /** `inChild` is code that the second process runs first. */
  function start({ cores = 2, inChild = '', state = 'state' } = {}) {
    const preload = write(
      'preload.cjs',
      `const fs = require('node:fs');
       Object.assign(require('node:os'), { availableParallelism: () => ${cores}, totalmem: () => 2 ** 34 });
       process.constrainedMemory = () => 0;
       if (process.send) { fs.writeFileSync(${JSON.stringify(mark)}, String(process.pid)); ${inChild} }`,
    );
    const args = ['sweep', '--all-contexts', '-o', 'json', '--kubeconfig', kubeconfig];
    const child = spawn(process.execPath, ['--require', preload, resolve('dist/cli.js'), ...args], {
      cwd: write.folder,
      env: { XDG_STATE_HOME: join(write.folder, state) },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return child;
  }

  async function sweep(options) {
    const child = start(options);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    expect(code, stderr).toBe(0);
    const report = JSON.parse(stdout);
    const gist = {
      summary: report.summary,
      clusters: report.clusters.map(({ name, status }) => [name, status]),
      findings: report.findings.map(({ title, clusters, fingerprint }) => ({ title, clusters, fingerprint })),
      gaps: report.gaps,
    };
    return { stdout, stderr, gist };
  }
  return { apis, write, start, sweep, wasShared: () => existsSync(mark) };
}

it('gives the report and the history that one process gives', async () => {
  const { sweep, wasShared } = await fleet();
  const alone = await sweep({ cores: 1, state: 'alone' });
  expect(wasShared()).toBe(false);
  const shared = await sweep();
  expect([wasShared(), shared.stderr]).toEqual([true, '']);
  expect(shared.gist).toEqual(alone.gist);
  expect(shared.gist.clusters.map(([name]) => name)).toEqual(names);
  expect(shared.gist.findings.map(({ clusters }) => clusters.length)).toEqual([26, 14]);
  expect(shared.gist.gaps).toMatchObject([{ reason: expect.stringContaining('No answer from c4') }]);
  expect(shared.gist.summary).toContain('40 new');
  expect((await sweep({ cores: 1 })).gist.summary).toMatch(/\b0 new, 40 still open/);
});

it('redacts by the configured patterns in every process, also if the file changes meanwhile', async () => {
  const { sweep, write } = await fleet();
  write('lookout.yaml', 'redact: { patterns: ["ACME[0-9]+"] }');
  const steady = await sweep();
  const changed = await sweep({ inChild: "fs.writeFileSync('lookout.yaml', '{}');", state: 'other' });
  expect(steady.stderr).toBe('');
  expect(changed.stderr).toContain('The configuration changed during the sweep.');
  for (const { stdout } of [steady, changed]) {
    expect(stdout).toContain('gone-');
    expect(stdout).not.toContain('ACME1234');
  }
});

it('sweeps the clusters of a process that died', async () => {
  const { sweep } = await fleet();
  const { gist, stderr } = await sweep({
    inChild: "process.once('message', () => process.kill(process.pid, 'SIGKILL'));",
  });
  expect(stderr).toBe('lookout: A process ended before it had swept its 21 clusters, so this one sweeps them.\n');
  expect(gist.findings.map(({ clusters }) => clusters.length)).toEqual([26, 14]);
});

it('leaves no process behind when it is killed', async () => {
  const { apis, write, start } = await fleet();
  for (const api of Object.values(apis)) api.intercept = () => true;
  write('lookout.yaml', 'deadlines: { source: 80s }');
  const parent = start();
  // Only c4 has that server, and it is the second process's.
  await vi.waitUntil(() => apis.locked.requests.length > 0, { timeout: 20_000 });
  parent.kill('SIGKILL');
  // Both processes hold standard error, so it ends when the last of them does.
  expect(await text(parent.stderr)).toBe('');
});
