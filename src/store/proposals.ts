import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import type { Progress, ProposalRecord, Proposals, ProposalWorkReader } from '../domain/proposal-work.ts';
import type { Proposal, ProposalFilter, ProposalPage } from '../domain/proposals.ts';
import { newId } from './ids.ts';
import { draftNotesIn } from './proposals-notes.ts';
import type { ProposalTables } from './proposals-tables.ts';
import type { Database } from './schema.ts';

const newestFew = 20;

function recordOf({ body, progress, due_at: dueAt, lease }: ProposalTables['proposals']): ProposalRecord {
  return { proposal: JSON.parse(body) as Proposal, progress: JSON.parse(progress) as Progress, dueAt, lease };
}

/** The incident, and those that it was merged with. */
async function familyOf(db: Database, id: string): Promise<{ survivor: string; all: string[] }> {
  const row = await db.selectFrom('incidents').select('merged_into').where('id', '=', id).executeTakeFirst();
  const survivor = row?.merged_into ?? id;
  const merged = await db.selectFrom('incidents').select('id').where('merged_into', '=', survivor).limit(500).execute();
  return { survivor, all: [id, survivor, ...merged.map((each) => each.id)] };
}

async function noteOn(db: Database, incident: string): Promise<Pick<ProposalPage, 'note'>> {
  const row = await db.selectFrom('proposal_notes').selectAll().where('incident_id', '=', incident).executeTakeFirst();
  const note = row && (row.reason ?? (row.due_at !== null && 'A fix is being drafted.'));
  return note ? { note } : {};
}

async function shadowTotals(db: Database): Promise<Pick<ProposalPage, 'shadow'>> {
  const rows = await db
    .selectFrom('proposals')
    .select((row) => ['comparison', row.fn.countAll().as('total')])
    .where('comparison', 'is not', null)
    .groupBy('comparison')
    .execute();
  const shadow = { same: 0, different: 0, nothing: 0, pending: 0 };
  for (const { comparison, total } of rows) if (comparison) shadow[comparison] = Number(total);
  return rows.length > 0 ? { shadow } : {};
}

async function list(db: Database, { limit, cursor, state, incident }: ProposalFilter): Promise<ProposalPage> {
  const family = incident ? await familyOf(db, incident) : undefined;
  let query = db.selectFrom('proposals').select('body').orderBy('id', 'desc');
  if (cursor) query = query.where('id', '<', cursor);
  if (state) query = query.where('state', '=', state);
  if (family) {
    const needed = db.selectFrom('proposal_needs').select('proposal_id').where('incident_id', 'in', family.all);
    query = query.where('id', 'in', needed);
  }
  const found = await query.limit(limit + 1).execute();
  const items = found.slice(0, limit).map(({ body }) => JSON.parse(body) as Proposal);
  const next = found.length > limit ? (items.at(-1)?.id ?? null) : null;
  return { items, next, ...(await (family ? noteOn(db, family.survivor) : shadowTotals(db))) };
}

export function proposalsIn(db: Database): Proposals & ProposalWorkReader {
  const rows = () => db.selectFrom('proposals').selectAll();
  const newest = () => rows().orderBy('id', 'desc').limit(newestFew);

  async function record(id: string): Promise<ProposalRecord | undefined> {
    const row = await rows().where('id', '=', id).executeTakeFirst();
    return row && recordOf(row);
  }

  return {
    ...draftNotesIn(db),
    newId,
    record,
    get: async (id) => (await record(id))?.proposal,
    list: (filter) => list(db, filter),

    async anyDue(what, now) {
      const table = what === 'notes' ? 'proposal_notes' : 'proposals';
      return (await db.selectFrom(table).select('due_at').where('due_at', '<=', now).limit(1).execute()).length > 0;
    },

    async save({ proposal, progress, dueAt, lease }) {
      const { id, state, patch, shadow } = proposal;
      const pending = dueAt === null ? null : ('pending' as const);
      const row = {
        ...{ state, repository: patch.repository, digest: patch.digest, due_at: dueAt, lease },
        comparison: shadow ? (shadow.comparison ?? pending) : null,
        updated_at: Date.parse(proposal.updatedAt),
        body: JSON.stringify(proposal),
        progress: JSON.stringify(progress),
      };
      await db
        .insertInto('proposals')
        .values({ id, ...row })
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
    },

    async forCause({ cluster, fingerprint }) {
      const needed = db
        .selectFrom('proposal_needs')
        .select('proposal_id')
        .where((row) => row.and({ cluster, fingerprint }));
      return (await newest().where('id', 'in', needed).execute()).map(recordOf);
    },

    async withDiff({ repository, digest }) {
      const same = newest().where((row) => row.and({ repository, digest }));
      return (await same.execute()).map(recordOf);
    },

    async needs(id) {
      const found = await db.selectFrom('proposal_needs').selectAll().where('proposal_id', '=', id).execute();
      return found.map(({ cluster, fingerprint, incident_id }) => ({
        cluster,
        fingerprint,
        incident: incident_id || null,
      }));
    },

    async link(id, { cluster, fingerprint, incident }) {
      const added = await db
        .insertInto('proposal_needs')
        .values({ proposal_id: id, cluster, fingerprint, incident_id: incident ?? '' })
        .onConflict((conflict) => conflict.doNothing())
        .returning('proposal_id')
        .execute();
      return added.length > 0;
    },

    async unlink(id, { cluster, fingerprint }) {
      await db
        .deleteFrom('proposal_needs')
        .where((row) => row.and({ proposal_id: id, cluster, fingerprint }))
        .execute();
    },

    async claim({ limit, now, until }) {
      const due = (await rows().where('due_at', '<=', now).orderBy('due_at').limit(limit).execute()).map(recordOf);
      if (due.length === 0) return [];
      const lease = randomUUID();
      const ids = due.map(({ proposal }) => proposal.id);
      await db.updateTable('proposals').set({ lease, due_at: until }).where('id', 'in', ids).execute();
      return due.map((each) => ({ ...each, lease, dueAt: until }));
    },

    async renew({ proposal: { id }, lease }, until) {
      const held = db.updateTable('proposals').where('id', '=', id).where('lease', '=', lease);
      return (await held.set({ due_at: until }).executeTakeFirstOrThrow()).numUpdatedRows > 0n;
    },
  };
}

/** Offers at once what a dead process had claimed. */
export async function endProposalLeases(db: Database): Promise<void> {
  for (const table of ['proposals', 'proposal_notes'] as const) {
    await db.updateTable(table).set({ due_at: 0, lease: null }).where('lease', 'is not', null).execute();
  }
}

/** A finished proposal is kept as long as any of its incidents is, since their postmortems name it. */
export async function pruneProposals(db: Database, before: number, limit: number): Promise<number> {
  const old = db
    .selectFrom('proposals')
    .select('id')
    .where('due_at', 'is', null)
    .where('updated_at', '<', before)
    .where(sql<boolean>`not exists (
      select 1 from proposal_needs join incidents on incidents.id = incident_id where proposal_id = proposals.id)`)
    .limit(limit);
  return Number((await db.deleteFrom('proposals').where('id', 'in', old).executeTakeFirstOrThrow()).numDeletedRows);
}
