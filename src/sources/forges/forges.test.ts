import { describe, expect, test } from 'vitest';
import { addressOf } from './api.ts';
import { checkForge } from './check.ts';
import { openForge } from './open.ts';
import { done, expectOneOfEach, otherEdits, seeded, signal } from './testing/contract.ts';
import { startGithub } from './testing/github.ts';
import { startGitlab } from './testing/gitlab.ts';

const opensPull = ({ method, path }) => method === 'POST' && /(pulls|merge_requests)$/.test(path);

const writes = {
  GitHub: [
    'POST git/trees base_tree,tree',
    'POST git/commits message,parents,tree',
    'POST git/refs ref,sha',
    'POST pulls base,body,draft,head,title',
    'PATCH git/refs/heads/lookout/fix-1 force,sha',
    'PATCH pulls/1 body,title',
    'POST issues/1/comments body',
    'PATCH issues/comments/1 body',
  ],
  GitLab: [
    'POST repository/commits actions,branch,commit_message,force,start_sha',
    'POST merge_requests description,remove_source_branch,source_branch,target_branch,title',
    'PUT merge_requests/1 description,title',
    'POST merge_requests/1/notes body',
    'PUT merge_requests/1/notes/1 body',
  ],
};

describe.each([
  ['GitHub', startGithub],
  ['GitLab', startGitlab],
])('%s', (name, start) => {
  test('a repeat mends the loss of any one reply', async () => {
    for (let lost = 1; ; lost++) {
      const { world, publication, forge } = await seeded(await start());
      let sent = 0;
      world.knobs.answer = ({ method }) => method !== 'GET' && ++sent === lost && 'lost';
      const first = await forge.publish(publication, signal);
      if (sent < lost) return expect(lost).toBeGreaterThan(2);
      expect(first).toMatchObject({ outcome: 'retry', reason: 'Repository gitops: its forge closed the connection.' });
      await expectOneOfEach(world, await done(forge.publish(publication, signal)), publication);
    }
  });

  test('these are all its writes: none merges, or touches another branch', async () => {
    const { world, publication, forge } = await seeded(await start());
    await done(forge.publish(publication, signal));
    await done(forge.publish({ ...publication, edits: otherEdits, body: '/merge' }, signal));
    for (const text of ['/merge', 'a\r/merge']) await done(forge.comment(1, '\n/merge\n', text, signal));
    const sent = world.requests
      .filter(({ method }) => method !== 'GET')
      .map(
        ({ method, path, body }) =>
          `${method} ${decodeURIComponent(path).split('gitops/')[1]} ${Object.keys(body).sort()}`,
      );
    expect([...new Set(sent)]).toEqual(writes[name]);
    expect(world.branches()).toEqual({ main: publication.base.commit, 'lookout/fix-1': expect.any(String) });
    expect(world.pulls()).toMatchObject([{ state: 'open' }]);
  });

  test('a refused pull request leaves no branch, and the reason no token', async () => {
    const { world, publication, forge } = await seeded(await start());
    world.knobs.answer = (request) =>
      opensPull(request) && { status: 403, json: { message: `No, ${world.knobs.token}` } };
    expect(await forge.publish(publication, signal)).toEqual({
      outcome: 'rejected',
      reason: 'Repository gitops: its forge answered 403 (No, ***). Give its token the rights in docs/forges.md.',
    });
    expect(Object.keys(world.branches())).toEqual(['main']);
  });

  test("it takes a rival's pull request for its own, but not a fork's, and leaves an amended commit", async () => {
    const { world, publication, forge } = await seeded(await start());
    const { hub, knobs } = world;
    hub.openPull({ title: 'Fork', branch: 'lookout/fix-1', fork: true });
    knobs.answer = (request) => void (opensPull(request) && hub.openPull({ title: 'Rival', branch: 'lookout/fix-1' }));
    expect(await done(forge.publish(publication, signal))).toMatchObject({ number: 2 });
    hub.tree('lookout/fix-1')['apps/new/ns.yaml'].text = 'amended';
    expect((await forge.publish({ ...publication, edits: otherEdits }, signal)).outcome).toBe('rejected');
  });

  test('lists are read to their end, from its own host', async () => {
    const { world, forge } = await seeded(await start());
    for (let n = 0; n < 101; n++) {
      world.hub.openPull({ title: `Update ${n}`, branch: `renovate/${n}` });
      world.say(1, 'Chatter');
    }
    expect(await done(forge.pulls(signal))).toHaveLength(101);
    for (const text of ['First', 'line\n'.repeat(20_000)]) await done(forge.comment(1, 'review', text, signal));
    expect(world.comments().slice(101)).toEqual([expect.stringMatching(/line\n\n\(The rest is too long to show.\)$/)]);
  });

  test.each([
    [429, { 'retry-after': '7' }, { outcome: 'retry', afterMs: 7000 }],
    [429, {}, { outcome: 'retry', afterMs: 60_000 }],
    [403, { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '99999999999' }, { afterMs: expect.closeTo(1e14, -14) }],
    [502, {}, { outcome: 'retry' }],
    [307, { location: '/moved' }, { outcome: 'rejected', reason: expect.stringContaining('never followed') }],
    [200, {}, { outcome: 'rejected', reason: expect.stringContaining('Check forge.type') }],
  ])('%d with %j is asked once', async (status, headers, reply) => {
    const { world, publication, forge } = await seeded(await start());
    world.knobs.answer = () => ({ status, headers });
    expect(await forge.publish(publication, signal)).toMatchObject(reply);
    expect(world.requests).toHaveLength(1);
  });

  test('it sends the current token and headers, gives up in time, and passes the doctor', async () => {
    const { config, knobs, requests } = await start();
    const forge = openForge({ ...config, headers: { 'x-gate': () => 'open' } });
    for (knobs.token of ['first', 'second']) await done(forge.pulls(signal));
    expect(requests[1].headers).toMatchObject({ authorization: 'Bearer second', 'x-gate': 'open' });
    expect(await Promise.all([config, { ...config, token: () => 'expired' }].flatMap(checkForge))).toMatchObject([
      { name: 'forge gitops', status: 'ok' },
      {
        status: 'failed',
        detail: 'It cannot be used: its forge answered 401 (Bad credentials).',
        fix: 'Renew its token.',
      },
    ]);
    knobs.answer = () => 'silent';
    expect(await openForge({ ...config, timeout: 1 }).pulls(signal)).toMatchObject({ outcome: 'retry' });
  });
});

test("GitHub opens an ordinary pull request where there are no drafts, and knows an app's comment", async () => {
  const { world, publication, forge } = await seeded(await startGithub());
  Object.assign(world.knobs, { drafts: false, app: true });
  await done(forge.publish(publication, signal));
  for (const text of ['First', 'Second']) await done(forge.comment(1, 'review', text, signal));
  expect([world.pulls(), world.comments().length]).toMatchObject([[{ draft: false }], 1]);
});

test.each([
  ['POST', 77, 0, 60_000],
  ['POST', 497, 1_800_000, 1_804_000],
  ['GET', 4999, 0, expect.closeTo(3_600_000, -6)],
])("GitHub's limit after %s %i times is waited for, and leaves nothing twice", async (method, count, ms, afterMs) => {
  const { world, publication, forge } = await seeded(await startGithub());
  const start = Date.now();
  world.knobs.now = () => start;
  world.spend(method, count, ms);
  expect(await forge.publish(publication, signal)).toMatchObject({ outcome: 'retry', afterMs });
  world.knobs.now = () => start + 3_600_000;
  await expectOneOfEach(world, await done(forge.publish(publication, signal)), publication);
});

test.each(['github', 'gitlab', 'gitea', 'forgejo', 'git', 'patch'])(
  'the guard stops %s before any call',
  async (type) => {
    const { world, publication } = await seeded(await startGithub());
    const edit = (...paths) => ({ edits: paths.map((path) => ({ path, before: null, after: 'a' })) });
    const on = (branch) => ({ base: { ...publication.base, branch } });
    const calls = [];
    for (const [change, why, settings = {}] of [
      [{}, 'no writable paths', { writable: undefined }],
      ...['../main', 'a:refs/heads/main', '', 'a.lock', 'a%2F'].map((name) => [{ name }, "a branch's name"]),
      [on('lookout/fix-1'), 'is for proposals'],
      [on('main:x'), 'another base branch'],
      [{}, 'another base branch', { branch: 'production' }],
      [edit('infra/a.yaml'), 'is outside'],
      [edit('apps/../infra/a.yaml'), 'not a plain path'],
      [edit('apps/a', 'apps/A/b'), 'one path twice'],
      [edit(), 'changes nothing'],
    ]) {
      const forge = openForge({ ...world.config, forge: { type }, ...settings }, (call) => calls.push(call));
      const reply = await forge.publish({ ...publication, ...change }, signal);
      expect(reply).toEqual({ outcome: 'rejected', reason: expect.stringContaining(why) });
    }
    expect(calls).toEqual([]);
  },
);

test.each([
  ['https://github.com/org/app.git', { type: 'github' }, 'https://api.github.com', 'org/app'],
  [
    'https://github.com/org/app',
    { type: 'github', url: 'https://api.github.com/' },
    'https://api.github.com',
    'org/app',
  ],
  ['https://git.example/org/app/', { type: 'github' }, 'https://git.example/api/v3', 'org/app'],
  ['https://git.example/a/b/app.git', { type: 'gitlab' }, 'https://git.example/api/v4', 'a/b/app'],
  ['https://git.example/a/b/app.git', { type: 'gitlab', project: 'b/app' }, 'https://git.example/a/api/v4', 'b/app'],
  [
    'https://git.example/a/b/c',
    { type: 'gitlab', url: 'https://git.example/a/api/v4' },
    'https://git.example/a/api/v4',
    'b/c',
  ],
  ['https://git.example/a/b/app.git', { type: 'forgejo' }, 'https://git.example/a/api/v1', 'b/app'],
])('the API of %s with %j', (url, forge, api, project) => {
  expect(addressOf({ url, forge })).toEqual({ url: api, project });
});
