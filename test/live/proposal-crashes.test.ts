// lane: last
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { startReceiver } from '../../src/sources/testing/receiver.ts';
import { temporaryFolder } from '../../src/store/testing/temporary.ts';
import { isWrite, pass, startForgeRelay } from './testing/forge-relay.ts';
import { startGitea } from './testing/gitea.ts';
import { cliPath } from './testing/lookout.ts';
import { startPostgres } from './testing/postgres.ts';

const scenario = resolve('scenarios/liveness-path-changed');
const file = 'shop/manifests.yaml';
const good = readFileSync(join(scenario, 'manifests.yaml'), 'utf8');
const bad = good.replace('/healthz, port: 8080 }\n', '/health, port: 8080 }\n');
const [push, openPull] = ['POST git-receive-pack', 'POST pulls'];
const [webhookToken, opsToken] = [randomUUID(), randomUUID()];
const until = (check) => vi.waitFor(check, { timeout: 120_000, interval: 20 });

let gitea;
beforeAll(async () => {
  gitea = await startGitea();
});
afterAll(() => gitea?.stop());

/** A repository with the recording's bad commit, and what servers need to propose its revert. */
async function estate(name, storageUrl = 'sqlite:lookout.db') {
  const folder = temporaryFolder();
  const [receiver, relay] = await Promise.all([startReceiver(), startForgeRelay(gitea.port)]);
  const url = (await gitea.createRepository(name, { [file]: good })).replace(gitea.url, relay.url);
  const guilty = await gitea.commit(name, 'Shorten the liveness path', { [file]: bad });
  const origins = [{ path: 'shop', namespace: 'shop' }];
  const config = {
    server: {
      listen: '127.0.0.1:0',
      webhookToken,
      users: [{ name: 'ops', token: opsToken, can: ['read', 'approve'] }],
    },
    storage: { url: storageUrl },
    notify: [{ type: 'webhook', url: receiver.url }],
    repositories: [
      { name, url, branch: 'main', token: gitea.token, writable: ['shop/**'], forge: { type: 'gitea' }, origins },
    ],
    proposals: { draftReverts: false },
  };
  writeFileSync(join(folder, 'lookout.yaml'), JSON.stringify(config));

  function start(home = folder) {
    const args = [cliPath(), 'serve', '--config', 'lookout.yaml', '--from', join(scenario, 'recording.json.gz')];
    const child = spawn(process.execPath, args, {
      cwd: folder,
      env: { HOME: home, TMPDIR: home, PATH: process.env.PATH },
    });
    const closed = once(child, 'exit');
    const kill = async () => void (child.kill('SIGKILL') && (await closed));
    onTestFinished(kill);
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const address = () => until(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log));
    const call = async (route, token, body = undefined) =>
      fetch((await address()) + route, {
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${token}` },
        body,
      });
    return {
      kill,
      log: () => log,
      alert: () => call('/webhook/alertmanager', webhookToken, readFileSync(join(scenario, 'alert.json'))),
      proposals: async () => (await (await call('/api/v1/proposals', opsToken)).json()).items,
      async approve({ id, patch: { digest } }) {
        const decision = JSON.stringify({ approve: true, digest });
        return (await call(`/api/v1/proposals/${id}/approval`, opsToken, decision)).status;
      },
    };
  }

  const told = (state) => receiver.requests.map(({ json }) => json.proposal).filter((each) => each?.state === state);

  async function expectOneOfEach(life) {
    const [proposal, ...others] = await life.proposals();
    expect([proposal.state, others]).toEqual(['open', []]);
    const { branch, number } = proposal.published;
    await until(async () => expect(await gitea.branches(name)).toEqual([branch, 'main']));
    expect(await gitea.pulls(name)).toMatchObject([{ number, state: 'open', head: { ref: branch } }]);
    const at = `/repos/${gitea.owner}/${name}`;
    const tip = await gitea.api('GET', `${at}/commits?sha=${branch}&limit=1`);
    expect(tip).toMatchObject([{ parents: [{ sha: guilty }], files: [{ filename: file }] }]);
    expect(atob((await gitea.api('GET', `${at}/contents/${file}?ref=${branch}`)).content)).toBe(good);
  }

  return {
    relay,
    start,
    told,
    expectOneOfEach,
    reported: () => until(() => expect(receiver.requests).not.toEqual([])),
    hears: (state, life) => until(() => told(state)[0] ?? expect.fail(`Not ${state}:\n${life.log()}`)),
  };
}

it('opens one pull request, though killed after each stored step, and before and after each request', async () => {
  const { relay, start, told, hears, reported, expectOneOfEach } = await estate('killed');
  let life = start();
  async function restart() {
    await life.kill();
    life = start();
  }
  expect((await life.alert()).status).toBe(202);
  await restart();
  await reported();
  await restart();
  const waiting = await hears('awaiting-approval', life);
  relay.handle = () => new Promise(() => {});
  await restart();
  expect(await life.approve(waiting)).toBe(200);
  await life.kill();

  // Each life dies at the first point that no life has died at, so the requests of a recovery get their turn too.
  const points = new Set();
  while (told('open').length === 0) {
    const [own, earlier, made] = [start(), points.size, []];
    life = own;
    async function survives(point) {
      if (points.size === earlier && points.has(point)) return true;
      if (points.size === earlier) points.add(point);
      await own.kill();
      return false;
    }
    relay.handle = async (name, forward) => {
      made.push(name);
      const request = `${name} #${made.filter((each) => each === name).length}`;
      // Neither side can tell whether a read that got no answer was made, so one death covers both.
      if (isWrite(name) && !(await survives(`before ${request}`))) return false;
      await forward();
      return survives(`after ${request}`);
    };
    await until(() => expect(points.size > earlier || told('open').length > 0, own.log()).toBe(true));
    await own.kill();
  }
  expect([...points]).toEqual(
    expect.arrayContaining([push, openPull].flatMap((name) => [`before ${name} #1`, `after ${name} #1`])),
  );

  relay.handle = pass;
  await restart();
  expect(await life.approve(waiting)).toBe(409);
  await expectOneOfEach(life);
  expect(relay.writes).toEqual([push, openPull]);
}, 600_000);

it("opens one, though a dead server's push and pull request land just before its successor's", async () => {
  const { relay, start, hears, expectOneOfEach } = await estate('late');
  let life = start();
  await life.alert();
  const waiting = await hears('awaiting-approval', life);
  const inFlight = new Map();
  relay.handle = async (name, forward) => {
    if (![push, openPull].includes(name)) return pass(name, forward);
    if (inFlight.has(name)) {
      await inFlight.get(name)();
      inFlight.set(name, () => {});
      return pass(name, forward);
    }
    inFlight.set(name, forward);
    await life.kill();
    life = start();
    return false;
  };
  await life.approve(waiting);
  await hears('open', life);
  await expectOneOfEach(life);
  expect(relay.writes).toEqual([push, push, openPull, openPull]);
});

it('acts once when two replicas get the approval at the same moment', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const { relay, start, told, hears, expectOneOfEach } = await estate('replicas', postgres.url);
  const replicas = [start(temporaryFolder()), start(temporaryFolder())];
  await Promise.all(replicas.map((replica) => replica.alert()));
  const waiting = await hears('awaiting-approval', replicas[0]);
  expect((await Promise.all(replicas.map((replica) => replica.approve(waiting)))).sort()).toEqual([200, 409]);
  await hears('open', replicas[0]);
  for (const replica of replicas) await expectOneOfEach(replica);
  expect(relay.writes).toEqual([push, openPull]);
  expect(told('open')).toHaveLength(1);
});
