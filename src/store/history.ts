import type { Alert } from '../domain/alerts.ts';
import type { Firings, History } from '../domain/history.ts';
import type { Episode } from '../domain/incidents.ts';
import { atLeast } from '../domain/report.ts';
import { compareText } from '../domain/text.ts';
import type { Database } from './schema.ts';

type Gathered = Pick<Firings, 'alertname' | 'subject' | 'severity' | 'incident'> & { episodes: Episode[] };

const incidentsPerRead = 200;

function joinOverlaps(episodes: Episode[]): Episode[] {
  const joined: Episode[] = [];
  for (const [start, end] of episodes.sort(([a], [b]) => a - b)) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}

function sumUp({ episodes, ...rest }: Gathered, from: number, now: number): Firings {
  const joined = joinOverlaps(episodes);
  return {
    ...rest,
    times: joined.length,
    firingMs: joined.reduce((sum, [start, end]) => sum + Math.min(end, now) - Math.max(start, from), 0),
    firstAt: joined[0]?.[0] ?? from,
    lastAt: joined.at(-1)?.[0] ?? from,
  };
}

/** Derived from the episodes that incidents keep of their alerts, so it costs no write. */
export function historyIn(db: Database): History {
  return {
    async since(cluster, from, now = Date.now()) {
      const incidents = await db
        .selectFrom('incidents')
        .select(['id', 'subject', 'severity'])
        .where('cluster', '=', cluster)
        .where((row) =>
          row.or([row('state', '=', 'open'), row.and([row('state', '=', 'resolved'), row('resolved_at', '>=', from)])]),
        )
        .orderBy('id')
        .execute();
      const gathered = new Map<string, Gathered>();
      for (let at = 0; at < incidents.length; at += incidentsPerRead) {
        const page = new Map(incidents.slice(at, at + incidentsPerRead).map((row) => [row.id, row]));
        const alerts = db.selectFrom('alerts').select(['incident_id', 'episodes', 'body']);
        for (const row of await alerts
          .where('incident_id', 'in', [...page.keys()])
          .orderBy('incident_id')
          .execute()) {
          const { status, startsAt, labels } = JSON.parse(row.body) as Alert;
          const all = JSON.parse(row.episodes) as Episode[];
          if (status === 'firing') all.push([Math.min(Date.parse(startsAt), now), now]);
          const episodes = all.filter(([start, end]) => end >= from && start <= now);
          const incident = page.get(row.incident_id);
          if (!incident || episodes.length === 0) continue;
          const { id, subject, severity } = incident;
          const alertname = labels.alertname ?? '';
          const key = JSON.stringify([alertname, subject]);
          const known = gathered.get(key) ?? { alertname, subject, severity, incident: id, episodes: [] };
          known.episodes.push(...episodes);
          known.incident = id;
          if (atLeast(severity, known.severity)) known.severity = severity;
          gathered.set(key, known);
        }
      }
      return [...gathered.values()]
        .map((each) => sumUp(each, from, now))
        .sort((a, b) => b.times - a.times || b.firingMs - a.firingMs || compareText(a.alertname, b.alertname));
    },
  };
}
