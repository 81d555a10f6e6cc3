import { sql } from 'kysely';
import type { MemoryIndex } from '../domain/memory.ts';
import { toEntry } from './memory.ts';
import type { Database } from './schema.ts';

/** Each query is a bounded number of seeks, however many entries there are. */
export function memoryIndexIn(db: Database): MemoryIndex {
  return {
    async frequencies(terms) {
      if (terms.length === 0) return new Map();
      const rows = await db.selectFrom('memory_frequencies').selectAll().where('term', 'in', terms).execute();
      return new Map(rows.map(({ term, entries }) => [term, entries]));
    },
    async holding(terms, each) {
      if (terms.length === 0) return [];
      const lists = terms.map(
        (term) => sql`select * from (
          select term, id from memory_terms where term = ${term} order by last_seen desc, id desc limit ${sql.lit(each)}
        ) as newest`,
      );
      return (await sql<{ term: string; id: string }>`${sql.join(lists, sql` union all `)}`.execute(db)).rows;
    },
    async recallable({ ids, fingerprints }, now) {
      const rows = await db
        .selectFrom('memory')
        .select(['id', 'body', 'standing', 'expires_at'])
        .where((row) => row.or([row('id', 'in', ['', ...ids]), row('fingerprint', 'in', ['', ...fingerprints])]))
        .execute();
      return rows.filter((row) => row.standing !== 'proposed' && (row.expires_at ?? Infinity) > now).map(toEntry);
    },
  };
}
