import { sql } from 'kysely';
import { type Incident, type IncidentHead, type Incidents, newHead } from '../domain/incidents.ts';
import type { Report } from '../domain/report.ts';
import { iso } from '../domain/text.ts';
import { newId } from './ids.ts';
import type { IncidentRow } from './incident-tables.ts';
import { alertsIn, alertsOf, alertsOfEach, moveAlerts } from './incidents-alerts.ts';
import { alikeIn, putSharedCause } from './incidents-alike.ts';
import { putGist } from './incidents-search.ts';
import type { Database } from './schema.ts';

function headOf(row: IncidentRow): IncidentHead {
  const { id, cluster, subject, severity, episodes, investigations, revision, told, cause, digest, retries } = row;
  return {
    ...{ id, cluster, subject, severity, episodes, investigations, revision, told, cause, digest, retries },
    openedAt: row.opened_at,
    resolvedAt: row.resolved_at,
    firingSince: row.firing_since,
    mergedInto: row.merged_into,
    dueAt: row.due_at,
  };
}

function rowOf(db: Database, id: string): Promise<IncidentRow | undefined> {
  return db.selectFrom('incidents').selectAll().where('id', '=', id).executeTakeFirst();
}

async function survivorOf(db: Database, row: IncidentRow): Promise<IncidentRow> {
  return (row.merged_into !== null && (await rowOf(db, row.merged_into))) || row;
}

async function reportOf(db: Database, { id, revision }: { id: string; revision: number }): Promise<Report | undefined> {
  if (revision === 0) return undefined;
  const reports = db.selectFrom('reports').select('body').where('incident_id', '=', id);
  const row = await reports.where('revision', '=', revision).executeTakeFirst();
  return row && (JSON.parse(row.body) as Report);
}

function incidentOf(
  row: IncidentRow,
  survivor: IncidentRow,
  { report, ...alerts }: Pick<Incident, 'alerts' | 'alertCount' | 'report'>,
): Incident {
  return {
    id: row.id,
    state: survivor.resolved_at === null ? 'open' : 'resolved',
    cluster: row.cluster,
    subject: row.subject,
    openedAt: iso(row.opened_at),
    updatedAt: iso(survivor.updated_at),
    resolvedAt: survivor.resolved_at === null ? null : iso(survivor.resolved_at),
    mergedInto: row.merged_into,
    ...alerts,
    episodes: survivor.episodes,
    investigations: survivor.investigations,
    ...(survivor.resolved_at !== null && survivor.recovery !== null && { recovery: survivor.recovery }),
    report,
  };
}

async function load(db: Database, row: IncidentRow, fleet: boolean, limit?: number): Promise<Incident> {
  const survivor = await survivorOf(db, row);
  const alerts = await alertsOf(db, survivor.id, limit);
  const report = await reportOf(db, survivor);
  const withAlike = await alikeIn(db, fleet ? [survivor] : []);
  return incidentOf(row, survivor, { ...alerts, report: report ? withAlike(survivor, report) : null });
}

/** Three queries for any number of incidents, of which none is merged. */
async function loadPage(db: Database, rows: IncidentRow[], fleet: boolean): Promise<Incident[]> {
  if (rows.length === 0) return [];
  const ids = rows.map(({ id }) => id);
  const alertsById = await alertsOfEach(db, ids);
  const latest = await db
    .selectFrom('incidents')
    .innerJoin('reports', (on) =>
      on.onRef('incident_id', '=', 'incidents.id').onRef('reports.revision', '=', 'incidents.revision'),
    )
    .select(['incident_id', 'body'])
    .where('incidents.id', 'in', ids)
    .execute();
  const reports = new Map(latest.map(({ incident_id, body }) => [incident_id, JSON.parse(body) as Report]));
  const withAlike = await alikeIn(db, fleet ? rows : []);
  return rows.map((row) => {
    const report = reports.get(row.id);
    const alerts = alertsById.get(row.id) ?? [];
    return incidentOf(row, row, { alerts, alertCount: alerts.length, report: report ? withAlike(row, report) : null });
  });
}

async function save(db: Database, head: IncidentHead, now: number): Promise<void> {
  const { severity, episodes, investigations, revision, told, cause, digest, retries } = head;
  await db
    .updateTable('incidents')
    .set({
      ...{ severity, episodes, investigations, revision, told, cause, digest, retries },
      state: head.mergedInto ? 'merged' : head.resolvedAt === null ? 'open' : 'resolved',
      resolved_at: head.resolvedAt,
      firing_since: head.firingSince,
      due_at: head.dueAt,
      updated_at: now,
    })
    .where('id', '=', head.id)
    .execute();
}

/** Without `fleet` there is one cluster, so no cause is looked for in others. */
export function incidentsIn(db: Database, fleet = true): Incidents {
  const rows = () => db.selectFrom('incidents').selectAll();
  return {
    ...alertsIn(db),

    async get(id, limit) {
      const row = await rowOf(db, id);
      return row && load(db, row, fleet, limit);
    },

    async list({ limit, cursor, state }) {
      const newest = rows()
        .where('state', state ? '=' : '<>', state ?? 'merged')
        .orderBy('id', 'desc');
      const found = await (cursor ? newest.where('id', '<', cursor) : newest).limit(limit + 1).execute();
      const items = await loadPage(db, found.slice(0, limit), fleet);
      return { items, next: found.length > limit ? (items.at(-1)?.id ?? null) : null };
    },

    async due(now, limit) {
      const due = db.selectFrom('incidents').select('id').where('due_at', '<=', now);
      return (await due.orderBy('due_at').limit(limit).execute()).map(({ id }) => id);
    },

    async head(id) {
      const row = await rowOf(db, id);
      return row && headOf(row);
    },

    async latest(key) {
      const row = await rows().where('group_key', '=', key).orderBy('generation', 'desc').limit(1).executeTakeFirst();
      return row && headOf(await survivorOf(db, row));
    },

    async withCause(cause, except) {
      const open = rows().where('cause', '=', cause).where('state', '=', 'open').where('id', '<>', except);
      const row = await open.orderBy('opened_at').limit(1).executeTakeFirst();
      return row && headOf(row);
    },

    async open(identity, now, severity = 'info') {
      const { key } = identity;
      const { id, cluster, subject, episodes, investigations, revision, retries } = newHead(
        newId(now),
        identity,
        now,
        severity,
      );
      const counts = { episodes, investigations, revision, retries };
      const generation = sql<number>`(select coalesce(max(generation), 0) + 1 from incidents where group_key = ${key})`;
      const times = { opened_at: now, updated_at: now, firing_since: now };
      await db
        .insertInto('incidents')
        .values({ id, group_key: key, generation, cluster, subject, state: 'open', severity, ...counts, ...times })
        .execute();
      return id;
    },

    save: (head, now) => save(db, head, now),

    async merge(id, survivorId, now) {
      await moveAlerts(db, id, survivorId);
      const merged = { state: 'merged', merged_into: survivorId, due_at: null, cause: null, updated_at: now } as const;
      for (const column of ['id', 'merged_into'] as const) {
        await db.updateTable('incidents').set(merged).where(column, '=', id).execute();
      }
    },

    async mergedAndUntold(id) {
      return (await rows().where('merged_into', '=', id).where('told', '=', 'open').execute()).map(headOf);
    },

    report: (head) => reportOf(db, head),

    async putReport(id, report, now) {
      const body = JSON.stringify(report);
      await db
        .insertInto('reports')
        .values({ incident_id: id, revision: report.revision, created_at: now, body })
        .onConflict((conflict) => conflict.columns(['incident_id', 'revision']).doUpdateSet({ body }))
        .execute();
      await putGist(db, id, report);
      if (fleet) await putSharedCause(db, id, report);
    },
  };
}
