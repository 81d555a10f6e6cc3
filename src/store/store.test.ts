import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { describe, expect, it } from 'vitest';
import { groupCommits } from './group-commit.ts';
import { openSqlite } from './sqlite.ts';
import { openStore } from './store.ts';
import { temporaryFolder, temporaryStore } from './testing/temporary.ts';

const open = (store, key, now = 1000) =>
  store.transact(({ incidents }) => incidents.open({ key, cluster: 'prod', subject: key }, now));
const lease = (now, limit = 10) => ({ limit, now, until: now + 100 });

describe('opening', () => {
  it('syncs each commit, in a file that only its owner reads', async () => {
    const path = join(temporaryFolder(), 'a.db');
    const db = openSqlite(path);
    expect((await sql`pragma journal_mode`.execute(db)).rows).toEqual([{ journal_mode: 'wal' }]);
    expect((await sql`pragma synchronous`.execute(db)).rows).toEqual([{ synchronous: 2 }]);
    expect(statSync(path).mode & 0o777).toBe(0o600);
    await db.destroy();
  });

  it('keeps incidents across a restart, and refuses a newer schema', async () => {
    const path = join(temporaryFolder(), 'a.db');
    const first = await openStore(`sqlite:${path}`);
    const id = await open(first, 'a');
    await first.close();
    const second = await openStore(`sqlite:${path}`);
    expect(await second.incidents.get(id)).toMatchObject({ subject: 'a', openedAt: '1970-01-01T00:00:01.000Z' });
    await second.close();
    new Libsql(path).exec('update schema_version set version = 99');
    await expect(openStore(`sqlite:${path}`)).rejects.toThrow(/newer Lookout \(schema 99; this one knows 1\)/);
  });

  it.each([
    ['missing/a.db', 'its directory does not exist'],
    ['.', 'it is a directory'],
    ['notes.txt', 'file is not a database'],
  ])('says why %s cannot be opened', async (name, why) => {
    const folder = temporaryFolder();
    writeFileSync(join(folder, 'notes.txt'), 'Not a database at all. '.repeat(50));
    const path = join(folder, name);
    await expect(openStore(`sqlite:${path}`)).rejects.toThrow(`Cannot open the database ${path}: ${why}.`);
  });

  it('binds what libsql would abort on or cut short', async () => {
    const db = openSqlite(':memory:');
    expect((await sql`select ${true} as a, ${'x\0y'} as b`.execute(db)).rows).toEqual([{ a: 1, b: 'x\ufffdy' }]);
    await expect(sql`select ${{}}`.execute(db)).rejects.toThrow('Cannot store this object value.');
  });
});

describe('transactions', () => {
  it('share one commit when they arrive together', async () => {
    const { transact } = groupCommits(openSqlite(':memory:'));
    const used = await Promise.all([1, 2, 3].map(() => transact(async (transaction) => transaction)));
    expect(new Set(used).size).toBe(1);
  });

  it('roll back the one that fails and keep the others', async () => {
    const { store } = await temporaryStore();
    const failing = store.transact(async ({ incidents }) => {
      await incidents.open({ key: 'b', cluster: '', subject: 'b' }, 1000);
      throw new Error('no');
    });
    const results = await Promise.allSettled([open(store, 'a'), failing, open(store, 'c')]);
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    expect((await store.incidents.list({ limit: 9 })).items.map(({ subject }) => subject)).toEqual(['c', 'a']);
  });

  it('name a full disk, and work again once there is room', async () => {
    const db = openSqlite(join(temporaryFolder(), 'a.db'));
    const { transact } = groupCommits(db);
    await sql`create table t (a text)`.execute(db);
    const insert = () => transact((tx) => sql`insert into t values (${'x'.repeat(100_000)})`.execute(tx));
    await sql`pragma max_page_count = 3`.execute(db);
    await expect(insert()).rejects.toThrow('database or disk is full');
    await sql`pragma max_page_count = 1000`.execute(db);
    await insert();
    expect((await sql`select count(*) as n from t`.execute(db)).rows).toEqual([{ n: 1 }]);
  });
});

describe('the queue', () => {
  it('offers the most severe job first, then the oldest', async () => {
    const { store } = await temporaryStore();
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((key) => open(store, key)));
    await store.transact(async ({ queue }) => {
      for (const [at, id] of [a, b, c].entries()) await queue.enqueue(id, 'warning', at);
      await queue.enqueue(c, 'critical', 5);
    });
    const order = [];
    for (const _ of [1, 2, 3, 4]) order.push(...(await store.transact(({ queue }) => queue.claim(lease(10, 1)))));
    expect(order.map(({ incidentId }) => incidentId)).toEqual([c, a, b]);
  });

  it('runs a job once more when it is enqueued while running', async () => {
    const { store } = await temporaryStore();
    const id = await open(store, 'a');
    await store.transact(async ({ queue }) => {
      await queue.enqueue(id, 'info', 0);
      const [first] = await queue.claim(lease(0));
      await queue.enqueue(id, 'info', 1);
      expect(await queue.claim(lease(2))).toEqual([]);
      await queue.complete(first, 3);
      const [second] = await queue.claim(lease(3));
      expect(second.attempt).toBe(1);
      await queue.complete(second, 4);
      expect(await queue.has(id)).toBe(false);
    });
  });

  it('offers a job again when its lease ends, or at once after a restart', async () => {
    const { store } = await temporaryStore();
    const id = await open(store, 'a');
    const attempts = async (now) =>
      (await store.transact(({ queue }) => queue.claim(lease(now)))).map((job) => job.attempt);
    await store.transact(({ queue }) => queue.enqueue(id, 'info', 0));
    expect([await attempts(0), await attempts(99), await attempts(100)]).toEqual([[1], [], [2]]);
    await store.recover(101);
    expect(await attempts(101)).toEqual([3]);
  });
});

it("keeps an incident's messages in order, for each channel apart", async () => {
  const { store } = await temporaryStore();
  const incident = { id: await open(store, 'a') };
  const events = (messages) => messages.map(({ notification }) => notification.event);
  await store.transact(async ({ outbox }) => {
    for (const event of ['report', 'resolved']) await outbox.add(['x', 'y'], { event, incident }, 0);
    const [first, ...others] = await outbox.claim('x', lease(0));
    expect(events([first, ...others])).toEqual(['report']);
    await outbox.retry(first, 50);
    expect(await outbox.claim('x', lease(49))).toEqual([]);
    expect(await outbox.claim('x', lease(50))).toMatchObject([{ id: first.id, attempt: 2 }]);
    await outbox.setAside(first, 'refused');
    expect(events(await outbox.claim('x', lease(500)))).toEqual(['resolved']);
    expect(events(await outbox.claim('y', lease(500)))).toEqual(['report']);
  });
  expect(await store.backlog()).toEqual({ jobs: 0, messages: 3, setAside: 1 });
});
