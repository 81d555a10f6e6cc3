// lane: side
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { inspect } from 'node:util';
import { sql } from 'kysely';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { groupCommits } from '../../src/store/group-commit.ts';
import { openPostgres } from '../../src/store/postgres.ts';
import { openStore } from '../../src/store/store.ts';
import { lease, open, storeContract } from '../../src/store/testing/contract.ts';
import { type Postgres, postgresTool, queryPostgres, startPostgres } from './testing/postgres.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

async function replica(url: string) {
  const store = await openStore(url);
  onTestFinished(() => store.close());
  return store;
}

/** Three that start, and so migrate, at the same moment. */
async function replicas() {
  const url = await postgres.createDatabase();
  return Promise.all([replica(url), replica(url), replica(url)]);
}

storeContract(async () => replica(await postgres.createDatabase()));

describe('replicas', () => {
  it('write as if one at a time, and never claim the same job', async () => {
    const stores = await replicas();
    const keys = Array.from({ length: 60 }, (_, n) => `k${n}`);
    const admit = (store: (typeof stores)[0], key: string) =>
      store.transact(async ({ incidents, queue }) => {
        const id = (await incidents.latest(key))?.id ?? (await incidents.open({ key, cluster: '', subject: key }, 1));
        await queue.enqueue(id, 'warning', 1);
      });
    await Promise.all(stores.flatMap((store) => keys.map((key) => admit(store, key))));
    const claims = await Promise.all(stores.map((store) => store.transact(({ queue }) => queue.claim(lease(2, 25)))));
    expect(claims.flat().map(({ requests }) => requests)).toEqual(keys.map(() => 3));
    expect(new Set(claims.flat().map(({ incidentId }) => incidentId)).size).toBe(60);
  });

  it("leave a live replica's work alone when they start", async () => {
    const [a, b] = await replicas();
    const id = await open(a, 'a');
    await a.transact(({ queue }) => queue.enqueue(id, 'info', 0).then(() => queue.claim(lease(0))));
    await b.recover(1);
    expect(await b.transact(({ queue }) => queue.claim(lease(1)))).toEqual([]);
  });

  it('journal each change once, however far one lags', async () => {
    const stores = await replicas();
    const object = { group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'api' };
    for (const { journal } of stores) {
      for (const to of ['2', '1', '2']) {
        const fields = [{ path: 'spec.replicas', from: to === '2' ? '1' : '2', to }];
        await journal.add('prod', object, { at: new Date().toISOString(), action: 'changed', fields }, 20);
      }
    }
    expect((await stores[0].journal.about('prod', object)).map(({ fields }) => fields[0]?.to)).toEqual(['2', '1', '2']);
  });

  it('cut off one that freezes in a transaction', async () => {
    const [a, b] = await replicas();
    let other: Promise<string> | undefined;
    const frozen = a.transact(async ({ incidents }) => {
      await incidents.open({ key: 'a', cluster: '', subject: 'a' }, 1);
      other = open(b, 'b');
      await other;
    });
    await expect(frozen).rejects.toThrow('PostgreSQL failed');
    expect((await a.incidents.list({ limit: 9 })).items.map(({ id }) => id)).toEqual([await other]);
  });
});

describe('failures', () => {
  it('refuses a newer database', async () => {
    const url = await postgres.createDatabase();
    await replica(url);
    await queryPostgres(url, 'update schema_version set version = 99');
    await expect(openStore(url)).rejects.toThrow('written by a newer Lookout (schema 99');
  });

  it('names a wrong password without showing it', async () => {
    const url = new URL(postgres.url);
    url.password = ['not', 'this', 'one'].join('-');
    const error = await openStore(url.href).catch((thrown) => thrown);
    expect(error.message).toContain('password authentication failed for user "lookout"');
    expect(inspect(error, { depth: 9 })).not.toContain(url.password);
  });

  it('keeps what it confirmed through a crash of the server, and carries on', async () => {
    // Recovery syncs every file of every database, which for the shared server can take minutes on a busy machine.
    const own = await startPostgres();
    onTestFinished(() => own.stop());
    const store = await replica(own.url);
    const id = await open(store, 'before');
    let restarted: Promise<void> | undefined;
    const cut = store.transact(async ({ queue }) => {
      await queue.enqueue(id, 'info', 0);
      restarted = own.restart();
      await restarted;
    });
    await expect(cut).rejects.toThrow('PostgreSQL failed');
    await restarted;
    await vi.waitFor(() => open(store, 'after'));
    expect((await store.incidents.list({ limit: 9 })).items.map(({ subject }) => subject)).toEqual(['after', 'before']);
    expect((await store.backlog()).jobs).toBe(0);
  });

  it('gives up on a server that hangs, and carries on when it answers again', async () => {
    const url = new URL(postgres.url);
    const port = Number(url.port);
    const sockets: Socket[] = [];
    let hung = false;
    const proxy = createServer((client) => {
      const server = connect(port, '127.0.0.1');
      for (const socket of [client, server]) sockets.push(socket.on('error', () => undefined));
      client.on('data', (data) => hung || server.write(data));
      server.pipe(client);
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    url.port = String((proxy.address() as AddressInfo).port);
    const db = openPostgres(url.href, 1500);
    onTestFinished(async () => {
      await db.destroy();
      for (const socket of sockets) socket.destroy();
      proxy.close();
    });
    const { transact } = groupCommits(db);
    const ask = () => transact(async (tx) => (await sql`select 1::bigint as n`.execute(tx)).rows);
    await ask();
    hung = true;
    await expect(ask()).rejects.toThrow('PostgreSQL failed: Query read timeout');
    await expect(ask()).rejects.toThrow(/PostgreSQL failed: .*timeout/);
    hung = false;
    expect(await ask()).toEqual([{ n: 1 }]);
  });
});

it('is restored from a dump with its queue', async () => {
  const [from, to] = [await postgres.createDatabase(), await postgres.createDatabase()];
  const store = await replica(from);
  const id = await open(store, 'a');
  await store.transact(({ queue }) => queue.enqueue(id, 'info', 0));
  const input = execFileSync(postgresTool('pg_dump'), ['--format=custom', from]);
  execFileSync(postgresTool('pg_restore'), ['--no-owner', '--single-transaction', '--dbname', to], { input });
  const restored = await replica(to);
  expect(await restored.transact(({ queue }) => queue.claim(lease(1)))).toMatchObject([{ incidentId: id }]);
  expect(await restored.incidents.get(id)).toMatchObject({ subject: 'a' });
});
