import { expect, it, onTestFinished, vi } from 'vitest';
import { wordsOf } from '../../domain/memory-terms.ts';
import { openStore } from '../../store/store.ts';
import { remember, remembered } from '../../store/testing/memory-contract.ts';
import { createRecall } from './recall.ts';

const { signal } = new AbortController();
const { object, cause, alerts, title, text } = remembered('');
const query = { fingerprints: ['a'], object, cause, alerts, text: `${title}. ${text} OOMKilled` };
const elsewhere = { ...query, fingerprints: ['z'], object: { ...object, name: 'tiler' } };
const never = () => new Promise(() => {});

async function holding(...entries) {
  const store = await openStore('sqlite::memory:');
  onTestFinished(() => store.close());
  return { store, ids: await remember(store, ...entries) };
}

async function recalled(options, asked = query) {
  const { entries } = await createRecall(options)(asked, signal);
  return entries.map(({ fingerprint, role, matchedBy }) => `${fingerprint} ${role} ${matchedBy}`);
}

function fakeTimers() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
}

it('leaves out what differs between two occurrences', () => {
  const line = 'cart-7d9f8b6c5d-x2k4p 2026-01-02T03:04:05Z [redacted-2] 64Mi x509 applyCoupons retried';
  expect(wordsOf(line)).toEqual(['cart', 'x509', 'apply', 'coupon', 'retry']);
});

it('gives a precedent, a counter-example and a note a place each', async () => {
  const { store } = await holding(
    remembered('a'),
    remembered('staging', { object: { ...object, namespace: 'staging' } }),
    remembered('other', { cause: 'app-crash', title: 'checkout panics' }),
    remembered('note', { origin: 'note', cause: null, title: 'Owner', text: 'Ask payments.', evidence: null }),
  );
  expect(await recalled({ store })).toEqual([
    'a precedent fingerprint',
    'other counter-example text',
    'note note text',
  ]);
});

it('warns of an entry marked wrong, and leaves out the incident at hand', async () => {
  const { store } = await holding(remembered('a', { standing: 'wrong', incident: 'i1' }));
  expect(await recalled({ store })).toEqual(['a counter-example fingerprint']);
  expect(await recalled({ store }, { ...query, except: 'i1' })).toEqual([]);
});

it('joins two services by rare words, and not by cause or alert', async () => {
  const { store } = await holding(remembered('a', { evidence: 'OOMKilled; vips resizing TIFF' }));
  const said = `Container tiler ran out of memory. ${text} OOMKilled`;
  expect(await recalled({ store }, { ...elsewhere, text: said })).toEqual([]);
  expect(await recalled({ store }, { ...elsewhere, text: `${said} vips TIFF` })).toEqual(['a precedent text']);
});

it('joins two services by a narrow cause, with no word in common', async () => {
  const cause = 'wrong-architecture';
  const { store } = await holding(remembered('a', { cause }));
  expect(await recalled({ store }, { ...elsewhere, cause, text: 'No match for platform' })).toEqual([
    'a precedent cause',
  ]);
});

it('joins two services by a broad cause only when their evidence names one fault', async () => {
  const crash = { cause: 'app-crash', title: 'checkout crashes', text: 'It exits.', evidence: 'SIGSEGV' };
  const { store } = await holding(remembered('a', crash));
  const crashed = (line) => recalled({ store }, { ...elsewhere, cause: crash.cause, text: `tiler crashes. ${line}` });
  expect(await crashed('Segmentation fault')).toEqual(['a precedent text']);
  expect(await crashed('Null pointer')).toEqual([]);
});

it('recalls an import that names the cause in everyday words, and not its neighbour', async () => {
  const imported = { origin: 'import', cause: null, alerts: [], title: 'Outage', evidence: null };
  const { store } = await holding(
    remembered('oom', { ...imported, text: 'Pods were OOMKilled because the limit was too low' }),
    remembered('tag', { ...imported, text: 'The image tag was wrong' }),
  );
  expect(await recalled({ store })).toEqual(['oom precedent text']);
});

it('finds by meaning what shares no word', async () => {
  const { store, ids } = await holding(remembered('a'));
  const asked = { fingerprints: [], object: null, cause: null, alerts: [], text: 'RAM shortage' };
  const meaning = (similarity) => ({ nearest: async () => [ids[0], 'gone'].map((id) => ({ id, similarity })) });
  expect(await recalled({ store, meaning: meaning(0.95) }, asked)).toEqual(['a precedent text']);
  expect(await recalled({ store, meaning: meaning(0.1) }, asked)).toEqual([]);
});

it('falls back to words when meaning fails, and does not wait twice when it is slow', async () => {
  const { store } = await holding(remembered('a'));
  const failing = { nearest: () => Promise.reject(new Error('503')) };
  expect(await createRecall({ store, meaning: failing })(query, signal)).toMatchObject({
    entries: [{ fingerprint: 'a' }],
    gap: 'Memory was searched by words alone, not by meaning: 503.',
  });
  fakeTimers();
  const nearest = vi.fn(() => {
    vi.advanceTimersByTime(4000);
    return never();
  });
  const recall = createRecall({ store, meaning: { nearest }, now: () => 0 });
  const slow = { entries: [{ fingerprint: 'a' }], gap: expect.stringContaining('no answer within') };
  expect([await recall(query, signal), await recall(query, signal)]).toMatchObject([slow, slow]);
  expect(nearest).toHaveBeenCalledTimes(1);
});

it('gives a gap at its timeout when the store hangs, and at once when it fails', async () => {
  fakeTimers();
  const hung = createRecall({ store: { memory: { frequencies: never } }, timeoutMs: 2000 })(query, signal);
  vi.advanceTimersByTime(2000);
  expect(await hung).toEqual({ entries: [], gap: 'Memory could not be searched: no answer within 2 s.' });
  const memory = { frequencies: () => Promise.reject(new Error('database is locked')) };
  expect((await createRecall({ store: { memory } })(query, signal)).gap).toContain('database is locked');
});

it('asks an empty memory one thing', async () => {
  const [frequencies, nearest] = [vi.fn(async () => new Map()), vi.fn()];
  expect(await recalled({ store: { memory: { frequencies } }, meaning: { nearest } })).toEqual([]);
  expect([frequencies.mock.calls, nearest.mock.calls]).toEqual([[[['*']]], []]);
});

it('answers a search that an entry covers in other words, and not one that only names its service', async () => {
  const { store } = await holding(remembered('a'));
  const searched = (text) => recalled({ store }, { fingerprints: [], object: null, cause: null, alerts: [], text });
  expect(await searched('checkout oom')).toEqual(['a precedent text']);
  expect(await searched('checkout button has the wrong colour')).toEqual([]);
  expect(await searched('container limit')).toEqual([]);
});

it('takes a canary or a second version for the same service', async () => {
  const { store } = await holding(remembered('a'));
  const renamed = { ...elsewhere, object: { ...object, name: `${object.name}-v2-canary` } };
  expect(await recalled({ store }, renamed)).toEqual(['a precedent cause']);
});
