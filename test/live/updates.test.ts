// lane: side
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { apiUpdate, podOf, workload } from '../../src/remedy/updates/testing/bodies.ts';
import { startGitea } from './testing/gitea.ts';
import { until } from './testing/lab.ts';
import { cliPath, freePort } from './testing/lookout.ts';

it("keeps one review on Renovate's pull request in a real Gitea", async () => {
  const [gitea, cwd] = [await startGitea(), mkdtempSync(join(tmpdir(), 'lookout-updates-'))];
  onTestFinished(async () => {
    await gitea.stop();
    rmSync(cwd, { recursive: true, force: true });
  });
  const url = await gitea.createRepository('gitops');
  const at = `/repos/${gitea.owner}/gitops`;
  await gitea.api('POST', `${at}/contents/api.yaml`, { content: btoa('tag: 1.4.0'), new_branch: 'renovate/api' });
  await gitea.api('POST', `${at}/pulls`, { head: 'renovate/api', base: 'main', title: 'Update api', body: apiUpdate });
  const write = (name, value) => writeFileSync(join(cwd, name), JSON.stringify(value));

  /** Each server has an empty database, so only the forge can tell it of the comment. */
  async function reviewWhileRunning(version) {
    const image = `ghcr.io/acme/api:${version}`;
    const items = [workload('Deployment', 'api', image), podOf('api', 'b4', image)];
    write('cluster.json', { apiVersion: 'v1', kind: 'List', items });
    write('lookout.yaml', {
      server: { listen: `127.0.0.1:${await freePort()}`, webhookToken: randomUUID() },
      storage: { url: `sqlite:${join(cwd, `${version}.db`)}` },
      repositories: [{ name: 'gitops', url, token: gitea.token, forge: { type: 'gitea' }, reviewUpdates: true }],
    });
    const server = spawn(process.execPath, [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', 'cluster.json'], {
      cwd,
    });
    const closed = once(server, 'close');
    let log = '';
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (chunk) => {
        log += chunk;
      });
    }
    await until('the review', () => server.exitCode !== null || /reviewed/.test(log), 60).finally(() => server.kill());
    await closed;
    expect(log).toContain('Update reviewed');
    return gitea.api('GET', `${at}/issues/1/comments`);
  }

  const [first] = await reviewWhileRunning('1.2.0');
  expect(first.body).toContain('- v1.3.0: Patch CVE-2025-12345');
  expect(first.body).toContain('- v1.4.0: --port is now --listen');
  expect(first.body).toContain('- file: Deployment shop/api runs 1.2.0');
  expect(await reviewWhileRunning('1.3.0')).toMatchObject([
    { id: first.id, body: first.body.replace('runs 1.2.0', 'runs 1.3.0') },
  ]);
});
