import { describe, expect, onTestFinished, test } from 'vitest';
import { apiUpdate, podOf } from '../../remedy/updates/testing/bodies.ts';
import { sourceOf } from '../../sources/files/objects.ts';
import { openForge } from '../../sources/forges/open.ts';
import { startGithub } from '../../sources/forges/testing/github.ts';
import { startGitlab } from '../../sources/forges/testing/gitlab.ts';
import { openStore } from '../../store/store.ts';
import { reviewDue } from './reviewer.ts';

const minute = 60_000;

async function open(start) {
  const [world, store] = [await start(), await openStore('sqlite::memory:')];
  onTestFinished(() => store.close());
  world.commit('main', { a: 'a' });
  for (const [at, body] of [apiUpdate, 'By a person', apiUpdate].entries()) {
    world.commit(`deps/${at}`, { a: 'b' });
    world.hub.openPull({ title: 'Update', branch: `deps/${at}`, author: 'bot', body });
  }
  const state = { now: 0, version: '1.2.0', hash: 'a1', lists: 0, reasons: [] };
  const source = () =>
    sourceOf([podOf('api', state.hash, `ghcr.io/acme/api:${state.version}`)], { name: 'prod', complete: true });
  const list = (...args: Parameters<ReturnType<typeof source>['list']>) => {
    state.lists += 1;
    return source().list(...args);
  };
  const options = {
    store,
    forges: new Map([['gitops', openForge({ ...world.config, writable: [], reviewUpdates: true })]]),
    clusters: [{ ...source(), list }],
    redact: [],
    tell: ({ reason }) => reason && state.reasons.push(reason),
    now: () => state.now,
    pauseMs: 0,
  };
  /** Two replicas look at once. Yields the methods of their requests. */
  async function later(minutes) {
    state.now += minutes * minute;
    await Promise.all([1, 2].map(() => reviewDue(options as never, new AbortController().signal)));
    return world.requests.splice(0).map(({ method }) => method);
  }
  return { world, state, later };
}

describe.each([
  ['GitHub', startGithub],
  ['GitLab', startGitlab],
])('%s', (_, start) => {
  test('keeps one comment on each update, and writes only what has changed', async () => {
    const { world, state, later } = await open(start);
    await later(0);
    expect(world.hub.comments.map(({ number }) => number).sort()).toEqual([1, 3]);
    expect(state).toMatchObject({ lists: 7, reasons: [] });
    expect(await later(4)).toEqual([]);
    state.hash = 'b2';
    expect(await later(1)).toEqual(['GET']);
    state.version = '1.3.0';
    await later(5);
    expect(world.comments()).toEqual(Array(2).fill(expect.stringContaining('prod: Deployment shop/api runs 1.3.0')));
  });
});

test('waits out a rate limit, and a lost reply makes no second comment', async () => {
  const { world, later } = await open(startGithub);
  world.knobs.answer = () => ({ status: 429, json: {}, headers: { 'retry-after': '1200' } });
  expect(await later(0)).toEqual(['GET']);
  expect(await later(19)).toEqual([]);
  world.knobs.answer = ({ method }) => method === 'POST' && 'lost';
  await later(1);
  world.knobs.answer = undefined;
  await later(5);
  expect(world.comments()).toHaveLength(2);
});

test('a fork learns nothing, and no cluster is read for it', async () => {
  const { world, state, later } = await open(startGitlab);
  for (const pull of world.pulls()) pull.fork = true;
  expect([await later(0), state.lists]).toEqual([['GET'], 0]);
});
