import { sql } from 'kysely';
import type { Neighbour, Vector, VectorShelf, Wanted } from '../domain/vectors.ts';
import type { Committer } from './group-commit.ts';
import type { Database } from './schema.ts';
import { distance, dot, sketchesOf } from './vectors-sketch.ts';

/** Sketches read on each side of each of the query's. With `compared`, it bounds a search whatever is stored. */
const reach = 160;
/** Vectors read in full. */
const compared = 100;

function pack(vector: Vector): string {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return Buffer.from(Int8Array.from(vector, (value) => Math.round((value / largest) * 127)).buffer).toString('base64');
}

function cosine(vector: Vector, packed: string): number {
  const bytes = new Int8Array(Buffer.from(packed, 'base64'));
  return dot(vector, bytes) / Math.sqrt(dot(bytes, bytes));
}

async function candidates(db: Database, space: string, vector: Vector): Promise<string[]> {
  const sketches = sketchesOf(vector);
  const sides = sketches.flatMap((sketch) => {
    const [own, first] = [space + sketch, space + sketch.charAt(0)];
    return [
      sql`sketch >= ${own} and sketch < ${`${first}g`} order by sketch`,
      sql`sketch < ${own} and sketch > ${first} order by sketch desc`,
    ].map(
      (side) =>
        sql`select * from (select sketch, id from memory_sketches where ${side} limit ${sql.lit(reach)}) as side`,
    );
  });
  const { rows } = await sql<{ sketch: string; id: string }>`${sql.join(sides, sql` union all `)}`.execute(db);
  return [...new Map(rows.map(({ id, sketch }) => [id, sketch]))]
    .map(([id, sketch]) => ({ id, apart: distance(sketch, sketches) }))
    .sort((a, b) => a.apart - b.apart)
    .slice(0, compared)
    .map(({ id }) => id);
}

async function nearest(db: Database, space: string, vector: Vector, { limit, also }: Wanted): Promise<Neighbour[]> {
  const ids = [...(await candidates(db, space, vector)), ...also];
  if (ids.length === 0) return [];
  const rows = await db.selectFrom('memory_vectors').selectAll().where('id', 'in', ids).execute();
  return rows
    .filter((row) => row.space === space)
    .map((row) => ({ id: row.id, similarity: cosine(vector, row.vector) }))
    .sort((a, b) => b.similarity - a.similarity)
    .filter(({ id }, rank) => rank < limit || also.includes(id));
}

async function remove(db: Database, ids: string[]): Promise<void> {
  if (ids.length) await db.deleteFrom('memory_vectors').where('id', 'in', ids).execute();
}

async function put(db: Database, space: string, vectors: { id: string; vector: Vector }[]): Promise<void> {
  const ids = vectors.map(({ id }) => id);
  if (ids.length === 0) return;
  await remove(db, ids);
  const living = await db.selectFrom('memory').select('id').where('id', 'in', ids).execute();
  const kept = vectors.filter(({ id }) => living.some((entry) => entry.id === id));
  if (kept.length === 0) return;
  const rows = kept.map(({ id, vector }) => ({ id, space, vector: pack(vector) }));
  const sketches = kept.flatMap(({ id, vector }) => sketchesOf(vector).map((own) => ({ id, sketch: space + own })));
  await db.insertInto('memory_vectors').values(rows).execute();
  await db.insertInto('memory_sketches').values(sketches).execute();
}

/** Vectors in plain tables. A space is named after its model. */
export function vectorShelfIn(db: Database, commits: Committer): VectorShelf {
  return {
    prepare: async (model) => model,
    put: (space, vectors) => commits.transact((tx) => put(tx, space, vectors)),
    remove: (ids) => commits.transact((tx) => remove(tx, ids)),
    nearest: (model, vector, wanted) => nearest(db, model, vector, wanted),
  };
}
