import { randomUUID } from 'node:crypto';
import Libsql from 'libsql';
import { afterEach, expect, it, vi } from 'vitest';
import { DatabaseUnavailable } from '../domain/work.ts';
import { temporaryStore } from '../store/testing/temporary.ts';
import { admitPortion } from './inbox-reader.ts';
import { createAlertRedactor } from './inbox-redactor.ts';
import { createInboxWriter } from './inbox-writer.ts';
import { firing } from './testing/pipeline.ts';

afterEach(() => vi.restoreAllMocks());

const named = (deployment, severity = 'warning') => firing({ deployment, severity });

async function testInbox() {
  const { store, path } = await temporaryStore();
  const [refused, activities] = [new Set(), []];
  async function drain(minSeverity = 'info') {
    const admitted = [];
    async function admit(_tx, alerts) {
      const names = alerts.map(({ labels }) => labels.deployment);
      if (names.some((name) => refused.has(name))) throw new Error('It does not fit.');
      admitted.push(...names);
    }
    const options = { store, admit, observe: (activity) => activities.push(activity) };
    while (await admitPortion({ limit: 4, minSeverity }, options));
    return admitted;
  }
  return { store, path, refused, activities, drain, append: createInboxWriter(store, () => {}) };
}

it('stores the requests that come together in one transaction', async () => {
  const { store, append, drain } = await testInbox();
  const transact = vi.spyOn(store, 'transact');
  const names = Array.from({ length: 130 }, (_, n) => `app-${n}`);
  await Promise.all(names.map((name) => append([named(name)])));
  expect(transact).toHaveBeenCalledTimes(1);
  expect(await store.inbox.backlog()).toMatchObject({ waiting: 130, setAside: 0 });
  expect(await drain()).toEqual(names);
  expect(await store.inbox.backlog()).toEqual({ waiting: 0, setAside: 0, oldestAt: undefined });
});

it('admits the most severe first, and the rest in the order they came', async () => {
  const { append, drain } = await testInbox();
  await append([named('a', 'info'), named('b')]);
  await append([named('c'), named('d', 'critical')]);
  expect(await drain('critical')).toEqual(['d']);
  await append([named('e', 'critical')]);
  expect(await drain()).toEqual(['e', 'b', 'c', 'a']);
});

it('sets aside only the alert that cannot be admitted, and tries it again later', async () => {
  const { store, append, drain, refused, activities } = await testInbox();
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now());
  refused.add('b');
  await append([named('a'), named('b'), named('c')]);
  await append([named('d')]);
  expect(await drain()).toEqual(['a', 'c', 'd']);
  expect(await store.inbox.backlog()).toMatchObject({ waiting: 0, setAside: 1 });
  expect(activities).toMatchObject([{ type: 'alert-set-aside', reason: 'It does not fit.' }]);
  refused.clear();
  now.mockReturnValue(Date.now() + 1000);
  expect(await drain()).toEqual(['b']);
});

it('sets aside a row that cannot be read', async () => {
  const { store, path, append, drain } = await testInbox();
  await append([named('a')]);
  new Libsql(path).exec("update inbox set body = '[{'");
  await append([named('b')]);
  expect(await drain()).toEqual(['b']);
  expect(await store.inbox.backlog()).toMatchObject({ waiting: 0, setAside: 1 });
});

it('redacts each request as if it were the first', () => {
  const redact = createAlertRedactor([]);
  const described = (description) => redact([firing({}, { annotations: { description } })])[0].annotations.description;
  const texts = ['All is well', `password=${randomUUID()}`, 'All is well', `password=${randomUUID()}`];
  expect(texts.map(described)).toEqual([
    'All is well',
    'password=[redacted-1]',
    'All is well',
    'password=[redacted-1]',
  ]);
});

it('blames no alert for an outage of the database', async () => {
  const { store, append } = await testInbox();
  await append([named('a'), named('b')]);
  const admit = () => Promise.reject(new DatabaseUnavailable('PostgreSQL failed.'));
  const admitting = admitPortion({ limit: 9, minSeverity: 'info' }, { store, admit, observe: () => {} });
  await expect(admitting).rejects.toThrow(DatabaseUnavailable);
  const due = await store.transact(({ inbox }) => inbox.due({ limit: 9, minSeverity: 'info', now: Date.now() }));
  expect(due).toMatchObject([{ failures: 0, alerts: { length: 2 } }]);
});
