import { type Ref, refKey } from '../domain/objects.ts';
import type { JournalStore } from '../domain/ports.ts';
import type { JournalEntry } from '../domain/signals.ts';
import { newId } from './ids.ts';
import type { Database } from './schema.ts';

function keyOf(cluster: string, object: Ref): string {
  return `${cluster} ${refKey(object)}`;
}

export function journalIn(db: Database): JournalStore {
  return {
    async add(cluster, object, entry, keep) {
      const key = keyOf(cluster, object);
      const { last } = await db
        .selectFrom('journal')
        .select((row) => row.fn.max<number | null>('position').as('last'))
        .where('object_key', '=', key)
        .executeTakeFirstOrThrow();
      const position = (last ?? 0) + 1;
      const at = Date.parse(entry.at);
      const row = { id: newId(at), object_key: key, created_at: at, position, body: JSON.stringify(entry) };
      await db.insertInto('journal').values(row).execute();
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
