import { type SqlBool, sql } from 'kysely';
import type { Report } from '../domain/report.ts';
import { clip, iso } from '../domain/text.ts';
import type { IncidentFilter, IncidentSearch } from '../domain/views.ts';
import type { Database } from './schema.ts';

const longestWords = 2000;

/** The short parts come first, so that a cut takes prose. */
function wordsOf({ alerts, findings, summary }: Report): string {
  const parts = [
    ...[...new Set(alerts.map(({ labels }) => labels.alertname))].slice(0, 20),
    ...findings.slice(0, 5).flatMap(({ cause, object, title }) => [cause, `${object.kind}/${object.name}`, title]),
    summary,
  ];
  return clip([...new Set(parts)].join(' '), longestWords).toLowerCase();
}

/** Keeps what the list shows and searches of the latest report, so that neither reads a report. */
export async function putGist(db: Database, id: string, report: Report): Promise<void> {
  const { revision, status, findings, summary } = report;
  const [first] = findings;
  const headline = clip(first?.title ?? summary, 400);
  const gist = { revision, status, headline, cause: first?.cause ?? null, words: wordsOf(report) };
  await db
    .insertInto('gists')
    .values({ incident_id: id, ...gist })
    .onConflict((conflict) => conflict.column('incident_id').doUpdateSet(gist).where('gists.revision', '<=', revision))
    .execute();
}

function holds(word: string) {
  const pattern = `%${word.replace(/[!%_]/g, '!$&')}%`;
  return sql<SqlBool>`(lower(incidents.subject || ' ' || incidents.cluster || ' ' || incidents.id) like ${pattern} escape '!'
    or gists.words like ${pattern} escape '!')`;
}

function matching(db: Database, { q = '', state, severity, cluster, status }: IncidentFilter) {
  let rows = db
    .selectFrom('incidents')
    .leftJoin('gists', 'gists.incident_id', 'incidents.id')
    .where('state', state ? '=' : '<>', state ?? 'merged');
  if (severity) rows = rows.where('severity', '=', severity);
  if (cluster) rows = rows.where('cluster', '=', cluster);
  if (status) rows = rows.where('status', '=', status);
  for (const word of new Set(q.toLowerCase().match(/\S+/g))) rows = rows.where(holds(word));
  return rows;
}

export function searchIn(db: Database): IncidentSearch {
  return {
    async search({ limit, cursor, ...filter }) {
      const all = matching(db, filter);
      const { total } = await all.select(sql<number>`count(*)`.as('total')).executeTakeFirstOrThrow();
      const found = await (cursor ? all.where('id', '<', cursor) : all)
        .select(['id', 'cluster', 'subject', 'severity', 'opened_at', 'updated_at', 'resolved_at'])
        .select(['status', 'headline', 'gists.cause'])
        .select(sql<number>`(select count(*) from alerts where alerts.incident_id = incidents.id)`.as('alerts'))
        .orderBy('id', 'desc')
        .limit(limit + 1)
        .execute();
      const items = found.slice(0, limit).map(({ opened_at, updated_at, resolved_at, alerts, ...row }) => ({
        ...row,
        state: resolved_at === null ? ('open' as const) : ('resolved' as const),
        openedAt: iso(opened_at),
        updatedAt: iso(updated_at),
        resolvedAt: resolved_at === null ? null : iso(resolved_at),
        alertCount: Number(alerts),
      }));
      return { items, next: found.length > limit ? (items.at(-1)?.id ?? null) : null, total: Number(total) };
    },

    // Sums, because the latest time would miss the writes of a replica whose clock is behind.
    async pulse() {
      const times = sql`count(*) || ' ' || coalesce(sum(updated_at % 1000000007), 0)`;
      const { rows } = await sql<{ pulse: string }>`select
        (select ${times} || ' ' || count(recovery) || ' ' || coalesce(sum(revision), 0) from incidents) || ' ' ||
        (select ${times} from runs) || ' ' ||
        (select ${times} from proposals) || ' ' ||
        (select ${times} from tasks) || ' ' ||
        (select count(reason) from proposal_notes) as pulse`.execute(db);
      return rows[0]?.pulse ?? '';
    },
  };
}
