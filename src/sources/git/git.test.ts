import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { repositoriesSection } from '../../cli/config/sections/repositories.ts';
import { checkRepository } from './check.ts';
import { gitSignals } from './signals.ts';
import { createRepository } from './testing/repository.ts';

const folder = mkdtempSync(join(tmpdir(), 'lookout-git-test-'));
const origin = createRepository(join(folder, 'origin'));
const first = origin.commit('Add the app', { 'app/values.yaml': 'replicas: 2\n', 'old.txt': 'bye\n', '--all': 'x\n' });
const second = origin.commit('Scale up', {
  'app/values.yaml': Buffer.from('\ufeffreplicas: 3\r\n', 'utf16le'),
  'old.txt': null,
  'big.txt': 'a'.repeat(300_000),
});
const token = randomUUID();
const login = Buffer.from(`x-access-token:${token}`).toString('base64');
const paths = [];

const server = createServer(async (request, response) => {
  paths.push(request.url);
  if (request.url.startsWith('/silent')) return;
  if (request.url.startsWith('/moved')) return response.writeHead(302, { location: '/elsewhere/info/refs' }).end();
  if (request.headers.authorization !== `Basic ${login}`) return response.writeHead(401).end(token);
  const asks = request.method === 'GET';
  const pack = origin.git(
    ['upload-pack', '--stateless-rpc', ...(asks ? ['--advertise-refs'] : []), '.'],
    await buffer(request),
  );
  response.setHeader('content-type', `application/x-git-upload-pack-${asks ? 'advertisement' : 'result'}`);
  response.end(Buffer.concat([Buffer.from(asks ? '001e# service=git-upload-pack\n0000' : ''), pack]));
});
const urlOf = (path) => `http://127.0.0.1:${server.address().port}/${path}`;

beforeAll(async () => {
  process.env.XDG_CACHE_HOME = join(folder, 'cache');
  await once(server.listen(0, '127.0.0.1'), 'listening');
});

afterAll(() => {
  delete process.env.XDG_CACHE_HOME;
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true, force: true });
});

const configOf = (given) => repositoriesSection(folder).parse([{ name: 'platform', url: 'origin', ...given }])[0];

function open(given = {}) {
  const calls = [];
  const { signals } = gitSignals([configOf(given)]);
  const context = { signal: new AbortController().signal, onCall: (call) => calls.push(call) };
  return Object.assign((type, more = {}) => signals({ type, repository: 'platform', ...more }, 0, context), { calls });
}

test('reads the log, commits, files, folders and matches after one fetch', async () => {
  const read = open();
  const [log, commit, root, file, listing, search, missing, unknownCommit] = await Promise.all([
    read('git-log', { path: '--all' }),
    read('git-commit'),
    read('git-commit', { commit: first, path: 'old.txt' }),
    read('git-file', { commit: first.slice(0, 7), path: 'app/values.yaml' }),
    read('git-file'),
    read('git-search', { commit: first, text: 'REPLICAS: 2' }),
    read('git-file', { path: 'old.txt' }),
    read('git-log', { commit: 'abcdef1' }),
  ]);
  expect(log.value.commits).toEqual([
    { id: first, at: '2026-03-01T11:00:00Z', author: 'deployer', subject: 'Add the app' },
  ]);
  expect(commit.value.files).toEqual([
    { path: 'app/values.yaml', before: 'replicas: 2\n', text: 'replicas: 3\n' },
    { path: 'big.txt', withheld: 'it is larger than 256 KiB' },
    { path: 'old.txt', before: 'bye\n' },
  ]);
  expect(root.value.files).toEqual([{ path: 'old.txt', text: 'bye\n' }]);
  expect(file.value.files).toEqual([{ path: 'app/values.yaml', text: 'replicas: 2\n' }]);
  expect(listing.value.names).toEqual(['--all', 'app/', 'big.txt']);
  expect(search.value.files).toEqual(file.value.files);
  expect([missing.state, unknownCommit.state]).toEqual(['absent', 'absent']);
  expect(read.calls).toMatchObject([{ source: 'git', path: 'platform', status: 200 }]);
  expect((await read('git-search', { text: '--no.such*' })).value.files).toEqual([]);
});

test.each([{ commit: '--all' }, { commit: 'main' }, { path: '../x' }, { path: '/x' }, { path: 'a\nb' }])(
  'refuses %j',
  async (bad) => {
    const read = open();
    expect(await read('git-file', bad)).toMatchObject({ obstacle: 'unavailable' });
    expect(read.calls).toEqual([]);
  },
);

test('fetches over HTTP with a token that reaches no file', async () => {
  const read = await open({ url: urlOf('platform.git'), branch: 'main', token })('git-log');
  expect(
    read.value?.commits.map(({ id }) => id),
    read.reason,
  ).toEqual([second, first]);
  const files = readdirSync(join(folder, 'cache'), { recursive: true }).map((name) => join(folder, 'cache', name));
  const stored = files
    .filter((path) => statSync(path).isFile())
    .map((path) => readFileSync(path, 'latin1'))
    .join();
  expect([stored.includes(second), stored.includes(token), stored.includes(login)]).toEqual([true, false, false]);
});

test.each([
  ['it refused the credentials. Check its token or basicAuth', () => ({ url: urlOf('platform.git'), token: 'wrong' })],
  ['it answered with a redirect, which is never followed. Use the final address', () => ({ url: urlOf('moved') })],
  ['it did not answer in time', () => ({ url: urlOf('silent'), timeout: '150ms' })],
  ['it has no such branch. Check its branch', () => ({ branch: 'gone' })],
  ['there is no repository at its url', () => ({ url: 'nowhere' })],
])('is a gap when %s', async (reason, given) => {
  expect((await open(given())('git-log')).reason).toBe(`Repository platform could not be read: ${reason}.`);
  expect(paths.join()).not.toContain('elsewhere');
});

test('doctor names the newest commit, or that git is missing', async () => {
  expect(await checkRepository(configOf({}))).toMatchObject({
    status: 'ok',
    detail: `The default branch is at ${second.slice(0, 7)}.`,
  });
  expect((await checkRepository(configOf({ branch: 'gone' }))).detail).toBe('It has no such branch.');
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', folder);
  expect(await checkRepository(configOf({}))).toMatchObject({
    status: 'failed',
    detail: 'It could not be read: git is not installed.',
  });
});

test.each([
  { url: 'https://me:pw@git.example/x' },
  { url: 'git@git.example:x.git' },
  { url: 'ext::x' },
  { branch: 'a:b' },
])('the configuration refuses %j', (given) => expect(() => configOf(given)).toThrow(/must /));
