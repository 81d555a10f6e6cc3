import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { absent, present, unknown } from '../../domain/reads.ts';
import { shareCluster } from './shared-cluster.ts';

const timeout = 10_000;
const pods = { type: 'list', group: '', kind: 'Pod', namespace: 'shop' };
const pod = (name) => ({ type: 'get', group: '', kind: 'Pod', namespace: 'shop', name });
const nameOf = (item) => item.metadata.name;
const caller = (signal = new AbortController().signal) => ({ signal, onCall: vi.fn() });
const pause = (ms, signal) =>
  new Promise((resolve) => {
    setTimeout(resolve, ms);
    signal?.addEventListener('abort', resolve);
  });

/** A cluster whose requests take 10 ms, or a whole timeout if `hangs` says so. A list emits one item a millisecond. */
async function setUp(items = ['a', 'b', 'c']) {
  const world = { hangs: () => false, sent: [], states: [] };
  async function request(source, path, context, answer) {
    const hung = world.hangs(source, path);
    await pause(hung ? timeout : 10, context.signal);
    const status = hung || context.signal.aborted ? 0 : 200;
    context.onCall({ source, method: 'GET', path, status, ms: 0 });
    return status ? answer() : unknown('failed', `${source} was silent.`);
  }
  const source = {
    now: Date.now,
    get: ({ name }, context) => request('kubernetes', name, context, () => present({ metadata: { name } })),
    list: (_query, keep, context) =>
      request('kubernetes', 'pods', context, async () => {
        keep({ metadata: { name: 'from a list that expired' } });
        const kept = [];
        for (const name of items) {
          kept.push(keep({ metadata: { name } }));
          if (kept.length < 5) await pause(1);
        }
        return present(kept);
      }),
    logs: (_query, onLine, context) =>
      request('kubernetes', 'log', context, () => {
        for (const text of items) onLine({ text });
        return present({});
      }),
    signals(query, _now, context) {
      if (query.type === 'health-checks') return request('health-checks', 'db', context, () => present([]));
      return query.type === 'promql' ? request('prometheus', query.expr, context, () => absent) : undefined;
    },
    close() {},
  };
  world.cluster = shareCluster(source, {
    onCall: ({ path }) => world.sent.push(path),
    onState: (name, reason) => world.states.push(`${name} ${reason ?? 'up'}`),
  });
  onTestFinished(() => world.cluster.close());
  world.cluster.probe();
  await vi.advanceTimersByTimeAsync(10);
  expect(world.states.splice(0)).toEqual(['kubernetes up', 'prometheus up']);
  world.sent.length = 0;
  return world;
}

async function within(ms, promise) {
  await vi.advanceTimersByTimeAsync(ms);
  return Promise.race([promise, sleep(20, 'still waiting')]);
}

beforeEach(() =>
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval', 'performance'] }),
);
afterEach(() => vi.useRealTimers());

describe('recent reads', () => {
  it('are sent once for callers that come before, during and after the answer, and anew after 2 s', async () => {
    const { cluster, sent } = await setUp();
    const [first, second] = [caller(), caller()];
    const reads = [cluster.list(pods, nameOf, first)];
    await vi.advanceTimersByTimeAsync(11);
    reads.push(cluster.list(pods, (item) => nameOf(item).toUpperCase(), second));
    await vi.advanceTimersByTimeAsync(1900);
    reads.push(cluster.list(pods, nameOf, caller()));
    expect((await Promise.all(reads)).map(({ value }) => value.join(''))).toEqual(['abc', 'ABC', 'abc']);
    expect([sent, first.onCall.mock.calls.length, second.onCall.mock.calls.length]).toEqual([['pods'], 1, 0]);
    await vi.advanceTimersByTimeAsync(200);
    await within(20, cluster.list(pods, nameOf, caller()));
    expect(sent).toEqual(['pods', 'pods']);
  });

  it('give each caller every line of a log', async () => {
    const { cluster, sent } = await setUp();
    const lines = [];
    const read = () => cluster.logs({ type: 'logs', pod: 'a' }, ({ text }) => lines.push(text), caller());
    await within(10, read());
    await read();
    expect([lines.join(''), sent]).toEqual(['abcabc', ['log']]);
  });

  it('survive the abort of the caller that began them, and the error of another', async () => {
    const { cluster } = await setUp();
    const leaving = new AbortController();
    const reads = [
      cluster.list(pods, nameOf, caller(leaving.signal)),
      cluster.list(pods, (item) => item.no.such, caller()),
      cluster.list(pods, nameOf, caller()),
    ];
    leaving.abort();
    const outcomes = await within(20, Promise.all(reads));
    expect(outcomes.map((read) => read.value ?? read.obstacle)).toEqual(['failed', 'failed', ['a', 'b', 'c']]);
  });

  it('pass on a list that is too large to hold', async () => {
    const { cluster, sent } = await setUp(Array.from({ length: 3000 }, (_, index) => `p${index}`));
    const both = await within(20, Promise.all([1, 2].map(() => cluster.list(pods, nameOf, caller()))));
    const later = await within(20, cluster.list(pods, nameOf, caller()));
    expect([...both, later].map(({ value }) => value.length)).toEqual([3000, 3000, 3000]);
    expect(sent).toEqual(['pods', 'pods']);
  });

  it('drop the oldest when they pass their budget', async () => {
    const { cluster, sent } = await setUp(Array.from({ length: 1500 }, (_, index) => `p${index}`));
    const sentAfter = [];
    for (const namespace of ['a', 'b', 'c', 'b', 'c', 'a']) {
      await within(20, cluster.list({ ...pods, namespace }, nameOf, caller()));
      sentAfter.push(sent.length);
    }
    expect(sentAfter).toEqual([1, 2, 3, 3, 3, 4]);
  });
});

describe('a source that hangs', () => {
  it('costs one timeout, holds up no other source, and is used again soon after it is back', async () => {
    const world = await setUp();
    const { cluster, states } = world;
    world.hangs = (source) => source === 'kubernetes';
    void cluster.get(pod('first'), caller());
    await vi.advanceTimersByTimeAsync(timeout - 100);
    const late = await within(1100, cluster.get(pod('late'), caller()));
    expect(late.reason).toBe('Not asked, as nothing has been answered since this failure: kubernetes was silent.');
    expect(await within(0, cluster.list(pods, nameOf, caller()))).toEqual(late);
    expect(await within(10, cluster.signals({ type: 'promql', expr: 'up' }, 0, caller()))).toEqual(absent);

    world.hangs = () => false;
    await vi.advanceTimersByTimeAsync(2000);
    expect((await within(10, cluster.get(pod('first'), caller()))).state).toBe('present');
    await vi.advanceTimersByTimeAsync(3 * timeout);
    expect(states).toEqual(['kubernetes kubernetes was silent.', 'kubernetes up']);
  });

  it('on one query is not down', async () => {
    const world = await setUp();
    world.hangs = (_source, path) => path === 'heavy';
    const ask = (expr) => world.cluster.signals({ type: 'promql', expr }, 0, caller());
    expect((await within(timeout + 5000, ask('heavy'))).reason).toBe('prometheus was silent.');
    expect([await within(10, ask('up')), world.states]).toEqual([absent, []]);
  });

  it('is noticed while no alert comes', async () => {
    const world = await setUp();
    world.hangs = (source) => source === 'prometheus';
    await vi.advanceTimersByTimeAsync(45_000);
    expect(world.states).toEqual(['prometheus prometheus was silent.']);
  });

  it('is waited for once if it is a health check', async () => {
    const world = await setUp();
    const check = () => world.cluster.signals({ type: 'health-checks' }, 0, caller());
    world.hangs = (source) => source === 'health-checks';
    const first = await within(timeout + 3000, check());
    world.hangs = () => false;
    expect(await within(0, check())).toEqual(first);
    await vi.advanceTimersByTimeAsync(2100);
    expect(await within(10, check())).toEqual(present([]));
  });
});
