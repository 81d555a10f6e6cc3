import { randomUUID } from 'node:crypto';
import type { DraftNote, Proposals } from '../domain/proposal-work.ts';
import { LeaseLost } from '../domain/work.ts';
import type { Database } from './schema.ts';

type Notes = Pick<Proposals, 'note' | 'awaitsDraft' | 'claimNotes' | 'renewNote' | 'settleNote'>;

export function draftNotesIn(db: Database): Notes {
  const held = ({ incident, lease }: DraftNote) =>
    db.updateTable('proposal_notes').where((row) => row.and({ incident_id: incident, lease }));
  return {
    async note(incident, basis, now) {
      const row = { basis, attempts: 0, due_at: now, lease: null, reason: null };
      await db
        .insertInto('proposal_notes')
        .values({ incident_id: incident, ...row })
        .onConflict((conflict) =>
          conflict.column('incident_id').doUpdateSet(row).where('proposal_notes.basis', '<>', basis),
        )
        .execute();
    },

    async awaitsDraft(incident) {
      const note = db.selectFrom('proposal_notes').select('due_at').where('incident_id', '=', incident);
      return (await note.where('due_at', 'is not', null).executeTakeFirst()) !== undefined;
    },

    async claimNotes({ limit, now, until }) {
      const due = db.selectFrom('proposal_notes').select('incident_id').where('due_at', '<=', now);
      const ids = (await due.orderBy('due_at').limit(limit).execute()).map(({ incident_id }) => incident_id);
      if (ids.length === 0) return [];
      const lease = randomUUID();
      const rows = await db
        .updateTable('proposal_notes')
        .set((row) => ({ lease, due_at: until, attempts: row('attempts', '+', 1) }))
        .where('incident_id', 'in', ids)
        .returning(['incident_id as incident', 'attempts as attempt'])
        .execute();
      return rows.map((row) => ({ ...row, lease }));
    },

    async renewNote(note, until) {
      return (await held(note).set({ due_at: until }).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
    },

    async settleNote(note, reason, againAt) {
      const settling = held(note).set({ reason, due_at: againAt ?? null, lease: null });
      if ((await settling.executeTakeFirstOrThrow()).numUpdatedRows === 0n) throw new LeaseLost();
    },
  };
}
