// The page's list, its search and its poll for changes, over 10,000 incidents on both databases.
// Usage: npx tsx bench/search.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { investigate } from '../src/incidents/investigate.ts';
import { openFiles } from '../src/sources/files/open.ts';
import { openStore } from '../src/store/store.ts';
import { startPostgres } from '../test/live/testing/postgres.ts';

const { cluster, request } = await openFiles(['scenarios/liveness-path-changed/recording.json.gz']);
if (!request) throw new Error('The recording holds no request.');
const { report } = await investigate(request, { cluster });

async function median(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let n = 0; n < 15; n++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[7] ?? 0);
}

async function measure(database: string, url: string): Promise<void> {
  const store = await openStore(url);
  for (let start = 0; start < 10_000; start += 200) {
    await store.transact(async ({ incidents }) => {
      for (let n = start; n < start + 200; n++) {
        const id = await incidents.open(
          { key: `k${n}`, cluster: 'prod', subject: `Deployment shop/a${n}` },
          Date.now(),
        );
        await incidents.putReport(id, report, Date.now());
      }
    });
  }
  console.log({
    database,
    listMs: await median(() => store.views.search({ limit: 50 })),
    searchMs: await median(() => store.views.search({ limit: 50, q: 'liveness shop/a17', status: 'concluded' })),
    noMatchMs: await median(() => store.views.search({ limit: 50, q: 'nowhere' })),
    pulseMs: await median(store.views.pulse),
  });
  await store.close();
}

const folder = mkdtempSync(join(tmpdir(), 'lookout-bench-'));
await measure('sqlite', `sqlite:${join(folder, 'lookout.db')}`).finally(() => rmSync(folder, { recursive: true }));
const postgres = await startPostgres();
try {
  await measure('postgres', await postgres.createDatabase());
} finally {
  await postgres.stop();
}
