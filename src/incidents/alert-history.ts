import type { Alert } from '../domain/alerts.ts';
import type { Episode, StoredAlert } from '../domain/incidents.ts';

/**
 * How long after an alert resolved a firing copy of it counts as a late delivery. Past that it is believed: when
 * Prometheus returns from an outage, it fires expired alerts again with their old start time.
 */
const lateDeliveryMs = 120_000;
const keptEpisodes = 100;

/** An alert that was sent without a start has its end for one. */
function episodeOf({ startsAt, endsAt }: Alert): Episode | undefined {
  const [start, end] = [Date.parse(startsAt), Date.parse(endsAt ?? '')];
  return start < end ? [start, end] : undefined;
}

/** Whether the alert replaces what is known, as opposed to repeating it or arriving out of order. */
function isNews(alert: Alert, known: StoredAlert, now: number): boolean {
  const [start, knownStart] = [Date.parse(alert.startsAt), Date.parse(known.alert.startsAt)];
  if (start > knownStart) return true;
  if (alert.status === known.alert.status) return false;
  if (alert.status === 'firing') {
    const superseded = start < knownStart && episodeOf(known.alert) !== undefined;
    return !superseded && now - known.receivedAt > lateDeliveryMs;
  }
  // An end without a start of its own cannot be placed, and is believed.
  const end = episodeOf(alert)?.[1];
  return end === undefined || (end > knownStart && !known.episodes.some(([a, b]) => a === start && b === end));
}

function withEpisode(episodes: Episode[], episode: Episode | undefined): Episode[] {
  if (!episode) return episodes;
  const others = episodes.filter(([start]) => start !== episode[0]);
  return [...others, episode].sort(([a], [b]) => a - b).slice(-keptEpisodes);
}

/** What is known of an alert after one more delivery. Copies and the order of deliveries make no difference. */
export function afterDelivery(known: StoredAlert | undefined, alert: Alert, kind: string, now: number): StoredAlert {
  const news = !known || isNews(alert, known, now);
  const ends = news && known?.alert.status === 'firing' && alert.status === 'resolved';
  const episode = episodeOf(alert) ?? (ends ? episodeOf({ ...alert, startsAt: known.alert.startsAt }) : undefined);
  return {
    ...(news ? { alert, kind, receivedAt: now } : known),
    heardAt: Math.max(known?.heardAt ?? now, now),
    episodes: withEpisode(known?.episodes ?? [], episode),
  };
}

/** The alert as ended by Lookout, with no word from its sender. A firing copy is believed at once. */
export function presumedOver(known: StoredAlert, now: number): StoredAlert {
  const alert: Alert = { ...known.alert, status: 'resolved', endsAt: new Date(now).toISOString() };
  return { ...known, alert, receivedAt: 0, episodes: withEpisode(known.episodes, episodeOf(alert)) };
}

export function timesFired({ alert, episodes }: StoredAlert): number {
  const ongoing = alert.status === 'firing' && episodes.at(-1)?.[0] !== Date.parse(alert.startsAt);
  return Math.max(1, episodes.length + Number(ongoing));
}
