// The queue with 100,000 jobs waiting, and the outbox with 10,000 messages, on both databases.
// Usage: npx tsx bench/store.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import type { Channel, Notification, Store } from '../src/domain/work.ts';
import { createCourier } from '../src/incidents/courier.ts';
import { openStore } from '../src/store/store.ts';
import { queryPostgres, startPostgres } from '../test/live/testing/postgres.ts';

const jobs = 100_000;
const messages = 10_000;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round((performance.now() - start) * 10) / 10;
}

async function median(work: () => Promise<unknown>): Promise<number | undefined> {
  const times: number[] = [];
  for (let n = 0; n < 31; n++) times.push(await timed(work));
  return times.sort((a, b) => a - b)[15];
}

function claimAndComplete(store: Store): Promise<void> {
  return store.transact(async ({ queue }) => {
    const now = Date.now();
    for (const job of await queue.claim({ limit: 1, now, until: now + 10_000 })) await queue.complete(job, now);
  });
}

async function fill(store: Store): Promise<void> {
  for (let start = 0; start < messages; start += 100) {
    await store.transact(async ({ incidents, outbox }) => {
      for (let n = start; n < start + 100; n++) {
        const id = await incidents.open({ key: `k${n}`, cluster: 'prod', subject: 'api' }, Date.now());
        const notification = { event: 'report', incident: { id, subject: 'x'.repeat(3000) } } as Notification;
        await outbox.add(['live', 'dead'], notification, Date.now());
      }
    });
  }
}

const numbers = `with recursive n(i) as (select 2 union all select i + 1 from n where i < ${jobs})`;
const copyInTable = `pragma foreign_keys = off; ${numbers}
  insert into jobs (incident_id, priority, state, requests, attempts, created_at, due_at)
  select 'copy' || i, priority, state, requests, attempts, created_at, due_at from jobs, n`;
const copyInBoss = `${numbers} insert into lookout_queue.job (id, name, priority, start_after, data)
  select left(encode(sha256(('copy' || i)::bytea), 'hex'), 32)::uuid, name, priority, start_after,
    data || jsonb_build_object('incidentId', 'copy' || i) from lookout_queue.job, n`;

async function deliver(store: Store): Promise<{ deliverMs: number; deadAttempts: number }> {
  let [sent, deadAttempts] = [0, 0];
  const live: Channel = async () => {
    sent++;
    return { outcome: 'sent' };
  };
  const dead: Channel = async () => {
    deadAttempts++;
    return { outcome: 'retry', reason: 'Down.' };
  };
  const options = { store, observe: () => undefined };
  const couriers = [createCourier('live', live, options), createCourier('dead', dead, options)];
  const deliverMs = await timed(async () => {
    for (const courier of couriers) courier.wake();
    while (sent < messages) await sleep(20);
  });
  await Promise.all(couriers.map((courier) => courier.stop(1000)));
  return { deliverMs, deadAttempts };
}

/** `copyJob` turns one waiting job into all of them. */
async function measure(database: string, url: string, copyJob: () => unknown): Promise<void> {
  const store = await openStore(url);
  await store.transact(async ({ incidents, queue }) => {
    await queue.enqueue(await incidents.open({ key: 'first', cluster: 'prod', subject: 'api' }, 1), 'warning', 1);
  });
  await copyJob();
  const jobMs = await median(() => claimAndComplete(store));
  console.log({ database, jobs, jobMs, backlogMs: await timed(() => store.backlog()) });
  await fill(store);
  console.log({ database, messages, ...(await deliver(store)) });
  await store.close();
}

const folder = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
const path = join(folder, 'lookout.db');
await measure('embedded', `sqlite:${path}`, () => new Libsql(path).exec(copyInTable)).finally(() =>
  rmSync(folder, { recursive: true }),
);
const postgres = await startPostgres();
await measure('postgres', postgres.url, () => queryPostgres(postgres.url, copyInBoss)).finally(postgres.stop);
