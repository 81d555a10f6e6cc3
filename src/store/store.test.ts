import { statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { sql } from 'kysely';
import Libsql from 'libsql';
import { describe, expect, it } from 'vitest';
import { groupCommits } from './group-commit.ts';
import { openSqlite } from './sqlite.ts';
import { openStore } from './store.ts';
import { lease, open, storeContract } from './testing/contract.ts';
import { temporaryFolder, temporaryStore } from './testing/temporary.ts';

storeContract(async () => (await temporaryStore()).store);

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

  it('refuses a second Lookout, under another name for the file too', async () => {
    const { path } = await temporaryStore();
    symlinkSync(path, `${path}.link`);
    await expect(openStore(`sqlite:${path}.link`)).rejects.toThrow('Another Lookout is using the database');
  });

  it.each(['12/ab', 'ab#cd', 'ab?cd'])('does not repeat a password such as %s that breaks the URL', async (word) => {
    const error = await openStore(`postgres://me:${word}@127.0.0.1:1/db`).catch((thrown) => thrown);
    expect(error.message).toMatch(/^storage.url is not a valid PostgreSQL URL/);
    expect(inspect(error)).not.toContain(word);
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

it("offers an earlier process's work at once after a restart", async () => {
  const { store } = await temporaryStore();
  const id = await open(store, 'a');
  const claim = (now) =>
    store.transact(async ({ queue, outbox }) => [await queue.claim(lease(now)), await outbox.claim('x', lease(now))]);
  await store.transact(async ({ queue, outbox }) => {
    await queue.enqueue(id, 'info', 0);
    await outbox.add(['x'], { event: 'report', incident: { id } }, 0);
  });
  await claim(0);
  await store.recover(1);
  expect(await claim(1)).toMatchObject([[{ attempt: 2 }], [{ attempt: 2 }]]);
});

it('reuses the space of what it pruned', async () => {
  const { store, path } = await temporaryStore();
  const pages = [];
  for (const round of [1, 2, 3]) {
    const ids = await Promise.all(Array.from({ length: 50 }, (_, n) => open(store, `${round}-${n}`.repeat(500))));
    await Promise.all(
      ids.map((id) =>
        store.transact(async ({ incidents }) =>
          incidents.save({ ...(await incidents.head(id)), resolvedAt: 2000 }, 2000),
        ),
      ),
    );
    expect(await store.prune(3000, 100)).toBe(50);
    pages.push(new Libsql(path).prepare('pragma page_count').get().page_count);
  }
  expect(pages[2]).toBeLessThan(pages[0] * 1.1);
});
