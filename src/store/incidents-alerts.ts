import { sql } from 'kysely';
import type { Alert } from '../domain/alerts.ts';
import type { Episode, Incident, Incidents } from '../domain/incidents.ts';
import type { Database } from './schema.ts';

type AlertMethods = Pick<
  Incidents,
  'alert' | 'putAlert' | 'markListed' | 'isFiring' | 'hasAlertWith' | 'unheard' | 'firing'
>;

// A literal, because the partial index is not used for a parameter.
const firing = sql.lit('firing' as const);
const alertsSearched = 5000;

/** All of an incident's alerts as they arrived, or a sample. */
export async function alertsOf(
  db: Database,
  id: string,
  limit: number | undefined,
): Promise<Pick<Incident, 'alerts' | 'alertCount'>> {
  const all = db.selectFrom('alerts').select('body').where('incident_id', '=', id);
  const parse = ({ body }: { body: string }): Alert => JSON.parse(body) as Alert;
  const first = await (limit === undefined
    ? all.orderBy('received_at').orderBy('fingerprint')
    : all.limit(limit + 1)
  ).execute();
  if (limit === undefined || first.length <= limit) return { alerts: first.map(parse), alertCount: first.length };
  // "firing" sorts before "resolved".
  const sample = await all
    .select(sql<number>`count(*) over ()`.as('total'))
    .orderBy('status')
    .orderBy(sql`row_number() over (partition by status, kind order by received_at desc, fingerprint)`)
    .orderBy('received_at')
    .limit(limit)
    .execute();
  return { alerts: sample.map(parse), alertCount: Number(sample[0]?.total ?? 0) };
}

/** All the alerts of each incident, as they arrived. */
export async function alertsOfEach(db: Database, ids: string[]): Promise<Map<string, Alert[]>> {
  const rows = db.selectFrom('alerts').select(['incident_id', 'body']).where('incident_id', 'in', ids);
  const alerts = new Map<string, Alert[]>(ids.map((id) => [id, []]));
  for (const { incident_id, body } of await rows.orderBy('received_at').orderBy('fingerprint').execute()) {
    alerts.get(incident_id)?.push(JSON.parse(body) as Alert);
  }
  return alerts;
}

export async function moveAlerts(db: Database, from: string, to: string): Promise<void> {
  const moving = db.selectFrom('alerts').select('fingerprint').where('incident_id', '=', from);
  await db.deleteFrom('alerts').where('incident_id', '=', to).where('fingerprint', 'in', moving).execute();
  await db.updateTable('alerts').set({ incident_id: to }).where('incident_id', '=', from).execute();
}

export function alertsIn(db: Database): AlertMethods {
  return {
    async alert(id, fingerprint) {
      const row = await db
        .selectFrom('alerts')
        .select(['body', 'kind', 'received_at', 'heard_at', 'episodes'])
        .where('incident_id', '=', id)
        .where('fingerprint', '=', fingerprint)
        .executeTakeFirst();
      if (!row) return undefined;
      return {
        alert: JSON.parse(row.body) as Alert,
        kind: row.kind,
        receivedAt: row.received_at,
        heardAt: row.heard_at,
        episodes: JSON.parse(row.episodes) as Episode[],
      };
    },

    async putAlert(id, { alert, kind, receivedAt, heardAt, episodes }) {
      const values = {
        status: alert.status,
        received_at: receivedAt,
        heard_at: heardAt,
        episodes: JSON.stringify(episodes),
        body: JSON.stringify(alert),
      };
      await db
        .insertInto('alerts')
        .values({ incident_id: id, fingerprint: alert.fingerprint, kind, ...values })
        .onConflict((conflict) => conflict.columns(['incident_id', 'fingerprint']).doUpdateSet(values))
        .execute();
    },

    async markListed({ incidentId, fingerprint }, run, now) {
      await db
        .updateTable('alerts')
        .set({ listed_by: run, heard_at: now })
        .where('incident_id', '=', incidentId)
        .where('fingerprint', '=', fingerprint)
        .execute();
    },

    async isFiring(id, kind) {
      const all = db.selectFrom('alerts').select('status').where('incident_id', '=', id).where('status', '=', 'firing');
      return (await (kind ? all.where('kind', '=', kind) : all).limit(1).executeTakeFirst()) !== undefined;
    },

    async hasAlertWith(id, labels) {
      const wanted = Object.entries(labels);
      let rows = db.selectFrom('alerts').select('body').where('incident_id', '=', id);
      for (const [name, value] of wanted) {
        const pair = `${JSON.stringify(name)}:${JSON.stringify(value)}`.replace(/[!%_]/g, '!$&');
        rows = rows.where(sql<boolean>`body like ${`%${pair}%`} escape '!'`);
      }
      // The text only narrows the search: an annotation may hold the same pair, and SQLite ignores letter case.
      return (await rows.limit(alertsSearched).execute()).some(({ body }) => {
        const alert = JSON.parse(body) as Alert;
        return wanted.every(([name, value]) => alert.labels[name] === value);
      });
    },

    unheard: (before, limit) =>
      db
        .selectFrom('alerts')
        .select(['incident_id as incidentId', 'fingerprint'])
        .where('status', '=', firing)
        .where('heard_at', '<', before)
        .limit(limit)
        .execute(),

    async firing(cluster, { limit, after }) {
      const position = sql`(${after?.incidentId ?? ''}, ${after?.fingerprint ?? ''})`;
      const rows = await db
        .selectFrom('alerts')
        .innerJoin('incidents', 'incidents.id', 'alerts.incident_id')
        .select(['incident_id as incidentId', 'fingerprint', 'heard_at as heardAt', 'listed_by as listedBy', 'body'])
        .where('status', '=', 'firing')
        .where('cluster', '=', cluster)
        .where(sql<boolean>`(incident_id, fingerprint) > ${position}`)
        .orderBy('incident_id')
        .orderBy('fingerprint')
        .limit(limit)
        .execute();
      return rows.map(({ body, ...rest }) => ({ ...rest, generatorURL: (JSON.parse(body) as Alert).generatorURL }));
    },
  };
}
