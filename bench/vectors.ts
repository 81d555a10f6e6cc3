// The cost of a search by meaning in the embedded database, and how often it finds a planted neighbour.
// Usage: npx tsx bench/vectors.ts
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Vector } from '../src/domain/vectors.ts';
import { groupCommits } from '../src/store/group-commit.ts';
import { openBackend } from '../src/store/open.ts';
import { vectorShelfIn } from '../src/store/vectors.ts';

const size = 384;
const batch = 500;
const queries = 40;
const { signal } = new AbortController();

function randomVector(): Vector {
  return new Float32Array(size).map(() => (Math.random() < 0.5 ? 1 : -1) / Math.sqrt(size));
}

function atCosine(vector: Vector, cosine: number): Vector {
  return vector.map((value) => (Math.random() < (1 - cosine) / 2 ? -value : value));
}

const folder = mkdtempSync(join(tmpdir(), 'lookout-vectors-'));
const path = join(folder, 'lookout.db');
const { db, close } = await openBackend(`sqlite:${path}`);
const shelf = vectorShelfIn(db, groupCommits(db));
const planted: { id: string; vector: Vector }[] = [];

async function fill(from: number): Promise<void> {
  const vectors = Array.from({ length: batch }, (_, n) => ({ id: String(from + n), vector: randomVector() }));
  const blank = { standing: 'confirmed', last_seen: 0, terms: '[]', body: '{}', embedded_in: '' } as const;
  const rows = vectors.map(({ id }) => ({ id, fingerprint: id, ...blank }));
  await db.insertInto('memory').values(rows).execute();
  await shelf.put('bench', vectors, signal);
  if (from === 0) planted.push(...vectors.slice(0, queries));
}

async function foundAt(cosine: number): Promise<string> {
  let found = 0;
  for (const { id, vector } of planted) {
    const [best] = await shelf.nearest('bench', atCosine(vector, cosine), { limit: 1, also: [] }, signal);
    if (best?.id === id) found++;
  }
  return `${found}/${queries} at ${cosine}`;
}

try {
  let stored = 0;
  for (const entries of [1000, 10_000, 100_000]) {
    for (; stored < entries; stored += batch) await fill(stored);
    const before = process.cpuUsage();
    const found = [await foundAt(0.9), await foundAt(0.7), await foundAt(0.5)];
    const { user, system } = process.cpuUsage(before);
    const ms = ((user + system) / 1000 / (queries * found.length)).toFixed(1);
    const [disk, rss] = [statSync(path).size, process.memoryUsage.rss()].map((bytes) => Math.round(bytes / 2 ** 20));
    console.log(
      `${entries} entries: ${ms} ms of CPU a search, found ${found.join(', ')}; ${disk} MiB file, ${rss} MiB RSS`,
    );
  }
} finally {
  await close();
  rmSync(folder, { recursive: true });
}
