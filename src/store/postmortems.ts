import { sql } from 'kysely';
import type { Postmortems } from '../domain/postmortems.ts';
import type { Database } from './schema.ts';

const takenUpAtOnce = 200;

export function postmortemsIn(db: Database): Postmortems {
  const due = (destination: string, now: number) =>
    db.selectFrom('postmortems').selectAll().where('destination', '=', destination).where('due_at', '<=', now);
  const update = (incidentId: string, destination: string) =>
    db.updateTable('postmortems').where('incident_id', '=', incidentId).where('destination', '=', destination);

  /** One that is still owed for an earlier end keeps its claim or its wait. The learner has the first word. */
  function ended(destination: string, since: number) {
    return db
      .selectFrom('incidents')
      .select(['id', 'resolved_at'])
      .where('state', '=', 'resolved')
      .where('resolved_at', '>', since)
      .where(sql<boolean>`not exists (select 1 from postmortems where incident_id = incidents.id
        and destination = ${destination} and (ended_at = incidents.resolved_at or postmortems.due_at is not null))`)
      .where(sql<boolean>`not exists (
        select 1 from lessons where incident_id = incidents.id and lessons.due_at is not null)`);
  }

  return {
    async anyDue(destination, since, now) {
      if (await due(destination, now).limit(1).executeTakeFirst()) return true;
      return (await ended(destination, since).limit(1).executeTakeFirst()) !== undefined;
    },

    async claim(destination, since, { limit, now, until }) {
      for (const { id, resolved_at } of await ended(destination, since).limit(takenUpAtOnce).execute()) {
        const anew = { ended_at: resolved_at ?? now, due_at: now, failures: 0 };
        await db
          .insertInto('postmortems')
          .values({ incident_id: id, destination, version: 0, place: null, ...anew })
          .onConflict((conflict) => conflict.columns(['incident_id', 'destination']).doUpdateSet(anew))
          .execute();
      }
      const rows = await due(destination, now).orderBy('due_at').limit(limit).execute();
      for (const { incident_id, version } of rows) {
        await update(incident_id, destination)
          .set({ due_at: until, version: version + 1 })
          .execute();
      }
      return rows.map(({ incident_id: incidentId, ended_at: endedAt, version, failures, place }) => ({
        ...{ incidentId, destination, endedAt, failures, place },
        version: version + 1,
      }));
    },

    async settle({ incidentId, destination, version, endedAt, failures, place }, dueAt) {
      await update(incidentId, destination)
        .where('version', '=', version)
        .set({ due_at: dueAt, ended_at: endedAt, failures, place })
        .execute();
    },
  };
}
