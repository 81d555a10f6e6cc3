import { createHash } from 'node:crypto';
import { sql } from 'kysely';
import { refKey } from '../domain/objects.ts';
import type { Finding, Report } from '../domain/report.ts';
import type { IncidentRow } from './incident-tables.ts';
import type { Database } from './schema.ts';

/** Like a fingerprint, but without the cluster. */
function keyOf({ cause, object }: Finding): string {
  return createHash('sha256')
    .update(`${cause} ${refKey(object)}`)
    .digest('base64url')
    .slice(0, 22);
}

export async function putSharedCause(db: Database, id: string, { findings }: Report): Promise<void> {
  const first = findings.find(({ origin }) => origin !== 'model');
  const shared_cause = first?.object ? keyOf(first) : null;
  await db.updateTable('incidents').set({ shared_cause }).where('id', '=', id).execute();
}

/**
 * Gives an open incident's root cause the clusters in which it is open now. That is looked up and never stored, so that
 * a cluster that joins or recovers needs no revision and no message.
 */
export async function alikeIn(
  db: Database,
  rows: readonly IncidentRow[],
): Promise<(row: IncidentRow, report: Report) => Report> {
  const keyFor = (row: IncidentRow): string | null => (row.state === 'open' && row.cause ? row.shared_cause : null);
  const keys = rows.flatMap((row) => keyFor(row) ?? []);
  if (keys.length === 0) return (_, report) => report;
  const open = await db
    .selectFrom('incidents')
    .select(['shared_cause', 'cluster'])
    .distinct()
    .where('shared_cause', 'in', keys)
    .where(sql<boolean>`state = 'open' and cause is not null`)
    .orderBy('cluster')
    .execute();
  return (row, report) => {
    const key = keyFor(row);
    const others = open.filter(({ shared_cause, cluster }) => shared_cause === key && cluster !== row.cluster);
    if (others.length === 0) return report;
    const clusters = [row.cluster, ...others.map(({ cluster }) => cluster)];
    return { ...report, findings: report.findings.map((each) => (keyOf(each) === key ? { ...each, clusters } : each)) };
  };
}
