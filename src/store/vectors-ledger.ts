import type { Unembedded, VectorLedger } from '../domain/vectors.ts';
import type { Committer } from './group-commit.ts';
import { toEntry } from './memory.ts';
import type { Database } from './schema.ts';

async function pending(db: Database, space: string, limit: number): Promise<Unembedded[]> {
  // No index serves "not equal", but one serves each side of it. New and changed entries sort first.
  for (const side of ['<', '>'] as const) {
    const rows = await db
      .selectFrom('memory')
      .leftJoin('memory_embedded', 'memory_embedded.id', 'memory.id')
      .select(['memory.id', 'body', 'digest'])
      .where('embedded_in', side, space)
      .orderBy('embedded_in')
      .limit(limit)
      .execute();
    if (rows.length) return rows.map((row) => ({ entry: toEntry(row), version: row.body, digest: row.digest }));
  }
  return [];
}

async function settle(db: Database, space: string, done: Unembedded & { digest: string }): Promise<void> {
  const { id } = done.entry;
  const now = await db.selectFrom('memory').select('body').where('id', '=', id).executeTakeFirst();
  const row = { entry: now ? id : null, space, digest: done.digest };
  await db
    .insertInto('memory_embedded')
    .values({ id, ...row })
    .onConflict((known) => known.column('id').doUpdateSet(row))
    .execute();
  await db
    .updateTable('memory')
    .set({ embedded_in: now?.body === done.version ? space : '' })
    .where('id', '=', id)
    .execute();
}

export function vectorLedgerIn(db: Database, commits: Committer): VectorLedger {
  const ids = db.selectFrom('memory_embedded').select('id');
  return {
    pending: (space, limit) => pending(db, space, limit),
    settle: (space, done) =>
      commits.transact(async (tx) => {
        for (const one of done) await settle(tx, space, one);
      }),
    orphans: async (limit) => (await ids.where('entry', 'is', null).limit(limit).execute()).map(({ id }) => id),
    async drop(orphans) {
      await commits.transact((tx) => tx.deleteFrom('memory_embedded').where('id', 'in', orphans).execute());
    },
    hasUsed: async (space) => (await ids.where('space', '=', space).limit(1).execute()).length > 0,
  };
}
