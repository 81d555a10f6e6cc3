import type { UpdateTurns } from '../domain/update-turns.ts';
import type { Database } from './schema.ts';

export function updateTurnsIn(db: Database): UpdateTurns {
  return {
    async claim(repository, now, until) {
      const row = await db
        .selectFrom('update_turns')
        .selectAll()
        .where('repository', '=', repository)
        .executeTakeFirst();
      if (row && row.due_at > now) return undefined;
      const claimed = { due_at: until, version: (row?.version ?? 0) + 1, written: '{}' };
      await db
        .insertInto('update_turns')
        .values({ repository, ...claimed })
        .onConflict((conflict) => conflict.column('repository').doUpdateSet(claimed))
        .execute();
      return { repository, version: claimed.version, written: JSON.parse(row?.written ?? '{}') };
    },

    async settle({ repository, version, written }, dueAt) {
      await db
        .updateTable('update_turns')
        .set({ due_at: dueAt, written: JSON.stringify(written) })
        .where('repository', '=', repository)
        .where('version', '=', version)
        .execute();
    },
  };
}
