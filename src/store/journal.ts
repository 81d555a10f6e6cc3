import { type Ref, refKey } from '../domain/objects.ts';
import type { JournalStore } from '../domain/ports.ts';
import type { JournalEntry } from '../domain/signals.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';

function keyOf(cluster: string, object: Ref): string {
  return `${cluster} ${refKey(object)}`;
}

/** One process. */
export interface Witness {
  id: string;
  since: number;
}

/** How far one replica's watch may lag behind another's. */
const lagMs = 600_000;

function changeIn({ action, fields }: JournalEntry): string {
  return JSON.stringify([action, fields]);
}

/**
 * Every replica sees every change, each at its own time. So an entry is the same as the oldest like it that another
 * replica wrote while this one was watching, and that this one has not yet matched.
 */
async function confirm(db: Database, key: string, entry: JournalEntry, witness: Witness): Promise<boolean> {
  const unseen = await db
    .selectFrom('journal')
    .select(['id', 'seen_by', 'body'])
    .where('object_key', '=', key)
    .where('written_at', '>=', Math.max(witness.since, Date.now() - lagMs))
    .where('seen_by', 'not like', `%${witness.id}%`)
    .orderBy('position')
    .execute();
  const same = unseen.find(({ body }) => changeIn(JSON.parse(body) as JournalEntry) === changeIn(entry));
  if (!same) return false;
  const seen = { seen_by: `${same.seen_by} ${witness.id}` };
  await db.updateTable('journal').set(seen).where('id', '=', same.id).execute();
  return true;
}

export function journalIn(db: Database, witness: Witness): JournalStore {
  return {
    async add(cluster, object, entry, keep) {
      const key = keyOf(cluster, object);
      if (await confirm(db, key, entry, witness)) return;
      const { last } = await db
        .selectFrom('journal')
        .select((row) => row.fn.max<number | null>('position').as('last'))
        .where('object_key', '=', key)
        .executeTakeFirstOrThrow();
      const position = (last ?? 0) + 1;
      const at = Date.parse(entry.at);
      const row = { id: newId(at), object_key: key, created_at: at, position, body: JSON.stringify(entry) };
      await db
        .insertInto('journal')
        .values({ ...row, written_at: Date.now(), seen_by: witness.id })
        .execute();
      await db
        .deleteFrom('journal')
        .where('object_key', '=', key)
        .where('position', '<=', position - keep)
        .execute();
    },

    async about(cluster, object) {
      const rows = await db
        .selectFrom('journal')
        .select('body')
        .where('object_key', '=', keyOf(cluster, object))
        .orderBy('position', 'desc')
        .execute();
      return rows.map(({ body }) => JSON.parse(body) as JournalEntry);
    },

    async prune(before) {
      await db.deleteFrom('journal').where('created_at', '<', before).execute();
    },
  };
}
