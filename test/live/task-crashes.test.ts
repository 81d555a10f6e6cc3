// lane: last
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { bench } from '../../src/fleet/board/testing/bench.ts';
import { checkRules } from '../../src/fleet/board/testing/model.ts';
import { fakeApi, kubeconfigOf, scratch } from '../../src/sources/kubernetes/testing/harness.ts';
import { openStore } from '../../src/store/store.ts';
import { cliPath } from './testing/lookout.ts';
import { startPostgres } from './testing/postgres.ts';

const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 50 });
const isSettled = ({ state }) => state === 'done' || state === 'cancelled';
const names = ['eu', 'us', 'ap'];
const shop = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } };

/** Three fake API servers, and servers that share one database. */
async function estate() {
  const write = scratch();
  const apiToken = randomUUID();
  const apis = await Promise.all(names.map(() => fakeApi({ objects: [shop] })));
  const clusters = names.map((name, at) => ({ name, kubeconfig: write(name, kubeconfigOf({ server: apis[at].url })) }));
  write('lookout.yaml', { clusters, server: { listen: '127.0.0.1:0', webhookToken: randomUUID(), apiToken } });

  async function start() {
    const options = { cwd: write.folder, env: { HOME: write.folder } };
    const child = spawn(process.execPath, [cliPath(), 'serve', '--config', 'lookout.yaml'], options);
    const closed = once(child, 'close');
    const end = async (signal = 'SIGKILL') => void (child.kill(signal) && (await closed));
    onTestFinished(() => end());
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    const url = await until(() => /Listening on ([^"]+)/.exec(log)?.[1] ?? expect.fail(log));
    async function call(route, body = undefined) {
      const request = { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${apiToken}` } };
      const response = await fetch(`${url}/api/v1/tasks${route}`, { ...request, body: JSON.stringify(body) });
      return { status: response.status, ...(await response.json()) };
    }
    return { end, call, log: () => log };
  }

  /** What a dead server left. */
  async function stored() {
    const store = await openStore(`sqlite:${join(write.folder, 'lookout.db')}`);
    const { items } = await store.tasks.list({ limit: 1000 });
    const trees = await Promise.all(items.map(({ id }) => store.tasks.get(id)));
    await store.close();
    return trees;
  }

  return { apis, start, stored };
}

function expectLawful(tree) {
  expect(tree.children.flatMap(({ clusters }) => clusters)).toEqual(names);
  for (const { state, steps, result, needs, attempts } of [tree, ...tree.children]) {
    if (state === 'done') expect([steps.every(({ done }) => done), Boolean(result?.summary)]).toEqual([true, true]);
    expect(Boolean(needs?.text)).toBe(state === 'blocked');
    expect(attempts).toBeLessThanOrEqual(5);
  }
  expect(tree.children.every(isSettled)).toBe(!['waiting', 'blocked'].includes(tree.state));
}

it('loses and repeats no card, and ends none against the rules, though killed again and again', async () => {
  const { start, stored } = await estate();
  const [accepted, cancelled, finished] = [new Map(), new Set(), new Map()];
  const requestOf = (serial) => ({ request: `What is wrong in namespace shop? (${serial})`, key: String(serial) });
  let interrupted = 0;

  /** A request that got no answer is sent again in the next life, under its key. */
  async function send(life) {
    const serial = accepted.size;
    const { status, id } = await life.call('', requestOf(serial));
    expect(status).toBe(202);
    accepted.set(id, requestOf(serial).request);
    if (serial % 5 === 4 && (await life.call(`/${id}/cancel`, {})).status === 200) cancelled.add(id);
  }

  for (const afterMs of [0, 5, 400, 20, 60, 800, 150, 10]) {
    const life = await start();
    for (const _ of [1, 2, 3]) await send(life);
    const racing = send(life).catch((error) => expect(error).toBeInstanceOf(TypeError));
    await sleep(afterMs);
    await Promise.all([life.end(), racing]);

    const trees = await stored();
    expect(trees.map(({ id }) => id)).toEqual(expect.arrayContaining([...accepted.keys()]));
    for (const tree of trees) expectLawful(tree);
    for (const card of trees.flatMap(({ children, ...parent }) => [parent, ...children])) {
      if (finished.has(card.id)) expect(card).toEqual(finished.get(card.id));
      if (isSettled(card)) finished.set(card.id, card);
      if (card.state === 'running') interrupted += 1;
    }
  }
  expect(interrupted).toBeGreaterThan(0);

  const last = await start();
  await send(last);
  await until(async () => {
    const { items } = await last.call('?limit=100');
    // A card that was running at five of the deaths is blocked.
    for (const { id, state } of items) if (state === 'blocked') await last.call(`/${id}/reply`, { text: 'Go on.' });
    expect(items.filter((card) => !isSettled(card))).toEqual([]);
  });
  await last.end();
  const trees = await stored();
  expect(new Map(trees.map(({ id, request }) => [id, request]))).toEqual(accepted);
  for (const tree of trees) {
    expectLawful(tree);
    if (cancelled.has(tree.id)) expect(tree.state).toBe('cancelled');
    if (tree.state === 'done') expect(tree.result.report.clusters.map(({ name }) => name)).toEqual(names);
  }
  expect(trees.filter(({ state }) => state === 'done').length).toBeGreaterThanOrEqual(Math.floor(accepted.size * 0.8));
}, 600_000);

it('answers for two clusters while the third hangs, counts a kill and not a shutdown, and ends with the gap', async () => {
  const { apis, start, stored } = await estate();
  apis[2].intercept = (request) => request.method === 'GET' && !request.url.includes('watch=');
  let life = await start();
  const { id, children } = await life.call('', { request: 'What is wrong in namespace shop?' });
  const hanging = (attempts) =>
    until(async () => {
      const tree = await life.call(`/${id}`);
      expect(tree.children).toMatchObject([{ state: 'done' }, { state: 'done' }, { state: 'running', attempts }]);
      return tree;
    });
  const { result } = await hanging(0);
  expect(result.summary).toContain('Answers from 2 of 3 clusters, none from ap.');
  expect(result.report).toMatchObject({ final: false, clusters: names.map((name) => ({ name })) });

  await life.end('SIGTERM');
  expect((await stored())[0].children[2]).toMatchObject({ state: 'queued', attempts: 0 });
  life = await start();
  await hanging(0);
  await life.end();
  life = await start();
  await hanging(1);

  await life.call(`/${children[2].id}/cancel`, {});
  await until(async () => expect((await life.call(`/${id}`)).state).toBe('done'));
  const { gaps } = (await life.call(`/${id}`)).result.report;
  expect(
    gaps
      .filter(({ reason }) => reason.includes('Cancelled'))
      .map(Object.values)
      .join(),
  ).toMatch(/\bap\b/);
}, 600_000);

it('keeps its rules under random scripts on SQLite', async () => checkRules(await bench(), 40), 600_000);

it('keeps its rules under random scripts on PostgreSQL', async () => {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const store = await openStore(postgres.url);
  onTestFinished(() => store.close());
  await checkRules(await bench(store), 10);
}, 600_000);
