// Recall by words among 10,000 and 100,000 entries, on both databases. The target is a ratio of at most 3.
// Usage: npx tsx bench/recall.ts [sqlite|postgres]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import type { MemoryEntry, RecallQuery } from '../src/domain/memory.ts';
import { termsOf } from '../src/domain/memory-terms.ts';
import { createRecall } from '../src/knowledge/memory/recall.ts';
import { memoryIndexIn } from '../src/store/memory-index.ts';
import { type Backend, openBackend } from '../src/store/open.ts';
import { openPostgres } from '../src/store/postgres.ts';
import { startPostgres } from '../test/live/testing/postgres.ts';

const sizes = [10_000, 100_000];
const rounds = 150;
const faults = [
  ['oom-killed', 'ran out of memory', 'The kernel killed the container at its limit of 256Mi, with exit code 137.'],
  ['app-crash', 'crashes at start', 'The container exits with code 1 each time, and the kubelet backs off.'],
  ['errors-in-log', 'logs errors', 'Its pods are ready, and their logs repeat an error since the last rollout.'],
  ['dependency-down', 'cannot reach a dependency', 'Connections are refused, and the Service has no ready endpoint.'],
  ['job-failed', 'failed', 'The Job has reached its backoff limit, and its last pod ended with an error.'],
] as const;

/** Entry `n` is the same at any size. Words and services follow Zipf's law, so some are in a great many entries. */
function entryOf(n: number): Omit<MemoryEntry, 'id'> {
  let state = Math.imul(n + 1, 2_654_435_761);
  function word(vocabulary: number): string {
    state = Math.imul(state ^ (state >>> 15), 2_246_822_507) + 1;
    const place = Math.floor(vocabulary ** ((state >>> 0) / 2 ** 32));
    return `ka${[...String(place)].map((digit) => `${'bdfgklmnpr'[Number(digit)]}o`).join('')}`;
  }
  const [cause, what, text] = faults[n % faults.length] ?? faults[0];
  const name = `${word(2000)}-${word(200)}`;
  const seen = new Date(Date.UTC(2030, 0) + n * 60_000).toISOString();
  return {
    fingerprint: `f${n}`,
    origin: 'incident',
    standing: 'unreviewed',
    cause,
    object: { cluster: 'prod', namespace: word(300), group: 'apps', kind: 'Deployment', name },
    alerts: ['KubePodCrashLooping'],
    title: `Container ${name} ${what}`,
    text,
    evidence: `error: ${Array.from({ length: 10 }, () => word(50_000)).join(' ')}`,
    recovery: 'Recovered 40 s after the image went 1.4.1 -> 1.4.2',
    fixes: [{ summary: 'containers[app].image: 1.4.1 -> 1.4.2', worked: 1, failed: 0 }],
    count: 1,
    firstSeen: seen,
    lastSeen: seen,
    expiresAt: null,
    incident: null,
    by: null,
  };
}

/** The rows that `put` would write, in bulk. */
async function fill({ db: own, shared }: Backend, url: string, size: number): Promise<void> {
  // The store's own connections give up on a statement after 10 s.
  const db = shared ? openPostgres(url, 600_000) : own;
  for (let from = 0; from < size; from += 1000) {
    const rows = Array.from({ length: 1000 }, (_, at) => entryOf(from + at)).map((entry) => ({
      id: entry.fingerprint,
      fingerprint: entry.fingerprint,
      standing: entry.standing,
      last_seen: Date.parse(entry.lastSeen),
      expires_at: null,
      embedded_in: '',
      terms: JSON.stringify(termsOf(entry)),
      body: JSON.stringify(entry),
    }));
    await db.insertInto('memory').values(rows).execute();
  }
  const each = sql.raw(shared ? 'json_array_elements_text(terms::json)' : 'json_each(terms)');
  await sql`insert into memory_terms select t.value, last_seen, memory.id from memory, ${each} t order by 1, 2`.execute(
    db,
  );
  await sql`insert into memory_frequencies select term, count(*) from memory_terms group by term`.execute(db);
  if (!shared) return;
  await sql`analyze`.execute(db);
  await db.destroy();
}

/** A repeat, the same error on another service, and a fault that was never seen, in turn. */
function queryOf(round: number, size: number): { query: RecallQuery; precedent?: string } {
  const known = round % 3 < 2;
  const entry = entryOf(known ? (round * 7919) % size : 1_000_000 + round);
  const { fingerprint, cause, object, alerts } = entry;
  const moved = round % 3 === 1;
  const query = {
    fingerprints: [moved ? 'new' : fingerprint],
    cause,
    object: object && moved ? { ...object, name: 'elsewhere' } : object,
    alerts,
    text: `${moved ? '' : entry.title} ${entry.text} ${entry.evidence}`,
  };
  return { query, ...(known && { precedent: fingerprint }) };
}

/** The sizes take turns, so that a busy machine slows both alike. */
async function measure(name: string, urls: string[]): Promise<boolean> {
  const sides = [];
  for (const [at, size] of sizes.entries()) {
    const backend = await openBackend(urls[at] ?? '');
    await fill(backend, urls[at] ?? '', size);
    const recall = createRecall({ store: { memory: memoryIndexIn(backend.db) } });
    sides.push({ size, backend, recall, times: [] as number[], first: 0 });
  }
  for (let round = 0; round < rounds; round++) {
    for (const side of sides) {
      const { query, precedent } = queryOf(round, side.size);
      const start = performance.now();
      const { entries, gap } = await side.recall(query, new AbortController().signal);
      side.times.push(performance.now() - start);
      if (gap) throw new Error(gap);
      if (precedent && entries[0]?.fingerprint === precedent) side.first += 1;
    }
  }
  const [small = 0, large = 0] = sides.map(({ size, times, first }) => {
    const [median = 0, p95 = 0] = [0.5, 0.95].map((q) => times.sort((a, b) => a - b)[Math.floor(q * rounds)]);
    const found = `${first} of ${(rounds * 2) / 3} precedents first`;
    console.log(`${name}, ${size} entries: median ${median.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms, ${found}`);
    return median;
  });
  console.log(`${name}: ratio ${(large / small).toFixed(2)}, target at most 3`);
  await Promise.all(sides.map(({ backend }) => backend.close()));
  return large <= 3 * small;
}

const only = process.argv[2];
const folder = mkdtempSync(join(tmpdir(), 'lookout-recall-'));
const postgres = only === 'sqlite' ? undefined : await startPostgres();
try {
  const files = sizes.map((size) => `sqlite:${join(folder, `${size}.db`)}`);
  const met = [
    only === 'postgres' || (await measure('SQLite', files)),
    !postgres || (await measure('PostgreSQL', [await postgres.createDatabase(), await postgres.createDatabase()])),
  ];
  process.exitCode = met.every(Boolean) ? 0 : 1;
} catch (error) {
  console.error(error);
  process.exitCode = 2;
} finally {
  await postgres?.stop();
  rmSync(folder, { recursive: true, force: true });
}
