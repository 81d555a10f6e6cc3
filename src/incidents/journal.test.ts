import { expect, onTestFinished, test, vi } from 'vitest';
import { object } from '../diagnose/testing/cluster.ts';
import { refOf } from '../domain/objects.ts';
import { temporaryStore } from '../store/testing/temporary.ts';
import { keepJournal } from './journal.ts';

const settings = (data, metadata = {}) => object('ConfigMap', 'settings', { data, metadata });

/** The journal's entries for `first`, after it was listed and `act` has told the observer more. */
async function entriesAfter(first, act) {
  const { store } = await temporaryStore();
  const observers = {};
  const gaps = [];
  const cluster = { name: 'test', now: Date.now, watch: async ({ kind }, observer) => (observers[kind] = observer) };
  const journal = keepJournal({
    clusters: [cluster],
    store: store.journal,
    redact: [],
    onGap: (_, gap) => gaps.push(gap),
  });
  const observer = observers[first.kind];
  observer.listing();
  observer.seen(first);
  observer.listed();
  act(observer);
  await journal.stop();
  return { entries: await store.journal.about('test', refOf(first)), gaps, store };
}

test('an edit and a deletion are kept, newest first', async () => {
  const { entries } = await entriesAfter(settings({ conf: 'a: 1\nb: 2' }), (observer) => {
    observer.seen(settings({ conf: 'a: 1\nb: 3' }));
    observer.deleted(settings({}));
  });
  expect(entries).toMatchObject([
    { action: 'deleted' },
    { action: 'changed', fields: [{ path: 'data.conf', from: 'b: 2', to: 'b: 3' }] },
  ]);
});

test('a changed secret shows that it changed, and is not stored', async () => {
  const using = (end) => settings({ DB_PASSWORD: ['hunter', end].join('-') });
  const { entries } = await entriesAfter(using('8812'), (observer) => observer.seen(using('4471')));
  expect(entries[0].fields).toEqual([{ path: 'data.DB_PASSWORD', from: '[redacted-1]', to: '[redacted-2]' }]);
});

test('a second list reveals what was deleted meanwhile', async () => {
  const { entries } = await entriesAfter(settings({ a: '1' }), (observer) => {
    observer.listing();
    observer.listed();
  });
  expect(entries).toMatchObject([{ action: 'deleted', fields: [{ path: 'data.a', from: '1', to: null }] }]);
});

test('status and leader election are no change', async () => {
  const api = (readyReplicas) => object('Deployment', 'api', { spec: { replicas: 2 }, status: { readyReplicas } });
  expect((await entriesAfter(api(1), (observer) => observer.seen(api(2)))).entries).toEqual([]);
  const lock = (holder) =>
    settings({ holder }, { annotations: { 'control-plane.alpha.kubernetes.io/leader': holder } });
  expect((await entriesAfter(lock('a'), (observer) => observer.seen(lock('b')))).entries).toEqual([]);
});

test('an object keeps 20 entries, and old ones are pruned', async () => {
  const { entries, store } = await entriesAfter(settings({ n: '0' }), (observer) => {
    for (let n = 1; n <= 25; n++) observer.seen(settings({ n: String(n) }));
  });
  expect([entries.length, entries[0].fields[0].to]).toEqual([20, '25']);
  await store.journal.prune(Date.now() + 1);
  expect(await store.journal.about('test', refOf(settings({})))).toEqual([]);
});

test('an object that is too large, and a refusal, are each one gap', async () => {
  const { entries, gaps } = await entriesAfter(settings({}), (observer) => {
    for (const letter of 'ab') observer.seen(settings({ big: letter.repeat(300_000) }));
    for (const _ of 'ab') observer.blind('Forbidden.');
  });
  expect([entries, gaps]).toEqual([[], [expect.stringContaining('too large'), 'Forbidden.']]);
});

test('an identity that may watch nothing is one gap, however often it is refused', async () => {
  const { store } = await temporaryStore();
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const [observers, gaps] = [[], []];
  const clusters = [{ name: 'test', now: Date.now, watch: async (_, observer) => observers.push(observer) }];
  const journal = keepJournal({ clusters, store: store.journal, redact: [], onGap: (_, gap) => gaps.push(gap) });
  for (const _ of 'ab') {
    for (const observer of observers) observer.blind('Forbidden.', true);
    await vi.advanceTimersByTimeAsync(5000);
  }
  vi.useRealTimers();
  await journal.stop();
  expect(gaps).toEqual([
    expect.stringMatching(/may not list and watch clusterrolebindings, configmaps, .*, statefulsets in all namespaces/),
  ]);
});
