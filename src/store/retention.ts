import { sql } from 'kysely';
import type { Queue } from '../domain/work.ts';
import { pruneProposals } from './proposals.ts';
import { pruneRuns } from './runs.ts';
import type { Database } from './schema.ts';

/** Deletes up to `limit` old set-aside messages and as many old incidents, runs and proposals, and returns how many went. */
export async function prune(db: Database, queue: Queue, before: number, limit: number): Promise<number> {
  const refused = db
    .selectFrom('outbox')
    .select('id')
    .where('state', '=', 'set-aside')
    .where('created_at', '<', before);
  const messages = await db.deleteFrom('outbox').where('id', 'in', refused.limit(limit)).executeTakeFirstOrThrow();
  const old = await db
    .selectFrom('incidents')
    .select('id')
    .where('state', '=', 'resolved')
    .where('resolved_at', '<', before)
    .where('due_at', 'is', null)
    .where(sql<boolean>`not exists (select 1 from outbox where incident_id = incidents.id)`)
    // Those merged into it are deleted with it.
    .where(sql<boolean>`not exists (
      select 1 from incidents as merged join outbox on incident_id = merged.id where merged.merged_into = incidents.id)`)
    // An unfinished proposal has still to tell the thread how it ended.
    .where(sql<boolean>`not exists (
      select 1 from proposal_needs join proposals on proposals.id = proposal_id
      where incident_id = incidents.id and proposals.due_at is not null)`)
    .orderBy('resolved_at')
    .limit(limit)
    .execute();
  const ids: string[] = [];
  for (const { id } of old) {
    if (await queue.has(id)) continue;
    await queue.drop(id);
    ids.push(id);
  }
  if (ids.length > 0) await db.deleteFrom('incidents').where('id', 'in', ids).execute();
  const ended = (await pruneRuns(db, before, limit)) + (await pruneProposals(db, before, limit));
  return Number(messages.numDeletedRows) + ids.length + ended;
}
