import { sql } from 'kysely';
import { LookoutError } from '../domain/errors.ts';
import type { Memory, MemoryEntry, MemoryReader } from '../domain/memory.ts';
import { termsOf } from '../domain/memory-terms.ts';
import { newId } from './ids.ts';
import { outcomesIn } from './outcomes.ts';
import type { Database } from './schema.ts';

interface Indexed {
  id: string;
  last_seen: number;
  terms: string;
}

export function toEntry({ id, body }: { id: string; body: string }): MemoryEntry {
  return { id, ...(JSON.parse(body) as Omit<MemoryEntry, 'id'>) };
}

async function index(db: Database, { id, last_seen }: Indexed, terms: string[]): Promise<void> {
  if (terms.length === 0) return;
  await db
    .insertInto('memory_terms')
    .values(terms.map((term) => ({ term, last_seen, id })))
    .execute();
  await db
    .insertInto('memory_frequencies')
    .values(terms.map((term) => ({ term, entries: 1 })))
    .onConflict((known) => known.column('term').doUpdateSet({ entries: sql`memory_frequencies.entries + 1` }))
    .execute();
}

async function unindex(db: Database, row: Indexed): Promise<void> {
  const terms = JSON.parse(row.terms) as string[];
  if (terms.length === 0) return;
  await db
    .deleteFrom('memory_terms')
    .where('term', 'in', terms)
    .where('last_seen', '=', row.last_seen)
    .where('id', '=', row.id)
    .execute();
  await db.deleteFrom('memory_frequencies').where('term', 'in', terms).where('entries', '<=', 1).execute();
  await db.updateTable('memory_frequencies').set({ entries: sql`entries - 1` }).where('term', 'in', terms).execute();
}

async function put(db: Database, given: Omit<MemoryEntry, 'id'> & { id?: string }): Promise<string> {
  const { id: _, ...entry } = given;
  const { fingerprint, standing, lastSeen, expiresAt } = entry;
  const old = await db
    .selectFrom('memory')
    .select(['id', 'last_seen', 'terms'])
    .where('fingerprint', '=', fingerprint)
    .executeTakeFirst();
  const id = old?.id ?? newId(Date.now());
  const terms = termsOf(entry);
  const row = {
    standing,
    last_seen: Date.parse(lastSeen),
    expires_at: expiresAt === null ? null : Date.parse(expiresAt),
    terms: JSON.stringify(terms),
    body: JSON.stringify(entry),
    embedded_in: '',
  };
  if (old) {
    await unindex(db, old);
    await db.updateTable('memory').set(row).where('id', '=', id).execute();
  } else {
    await db
      .insertInto('memory')
      .values({ id, fingerprint, ...row })
      .execute();
  }
  await index(db, { id, ...row }, terms);
  if (standing === 'wrong') await outcomesIn(db).dispute(fingerprint);
  return id;
}

async function forget(db: Database, id: string): Promise<boolean> {
  const row = await db.deleteFrom('memory').where('id', '=', id).returning(['id', 'last_seen', 'terms']).execute();
  if (row[0]) await unindex(db, row[0]);
  return row.length > 0;
}

async function list(
  db: Database,
  { limit, cursor, standing }: Parameters<MemoryReader['list']>[0],
): ReturnType<MemoryReader['list']> {
  let query = db.selectFrom('memory').select(['id', 'last_seen', 'body']);
  if (standing) query = query.where('standing', '=', standing);
  if (cursor) {
    const [, seen, id] = /^(-?\d{1,15})_(\w+)$/.exec(cursor) ?? [];
    if (!id) throw new LookoutError('input', { message: 'The cursor is not the `next` of a page of memory.' });
    query = query.where(sql<boolean>`(last_seen, id) < (${Number(seen)}, ${id})`);
  }
  const rows = await query
    .orderBy('last_seen', 'desc')
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toEntry), next: last ? `${last.last_seen}_${last.id}` : null };
}

export function memoryIn(db: Database): Memory {
  async function one(column: 'id' | 'fingerprint', value: string): Promise<MemoryEntry | undefined> {
    const row = await db.selectFrom('memory').select(['id', 'body']).where(column, '=', value).executeTakeFirst();
    return row && toEntry(row);
  }
  return {
    get: (id) => one('id', id),
    withFingerprint: (fingerprint) => one('fingerprint', fingerprint),
    list: (page) => list(db, page),
    put: (entry) => put(db, entry),
    forget: (id) => forget(db, id),
  };
}

/** Deletes up to `limit` expired entries, and returns how many went. */
export async function pruneMemory(db: Database, now: number, limit: number): Promise<number> {
  const expired = await db.selectFrom('memory').select('id').where('expires_at', '<=', now).limit(limit).execute();
  for (const { id } of expired) await forget(db, id);
  return expired.length;
}
