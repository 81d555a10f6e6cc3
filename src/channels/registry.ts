import type { ChatRoom } from '../domain/chat.ts';
import type { HttpService } from '../domain/http.ts';
import type { Match } from '../domain/threads.ts';
import type { Channel } from '../domain/work.ts';
import { alertmanagerSender } from './alertmanager.ts';
import type { CardSettings } from './cards/incident.ts';
import { teamsSender } from './teams.ts';
import { type ThreadStore, threadedChannel } from './threaded.ts';
import { threadlessChannel } from './threadless.ts';
import { webhookChannel } from './webhook.ts';

const senders = { teams: teamsSender, alertmanager: alertmanagerSender };

export type Outlet = { room: ChatRoom } | { type: 'webhook' | keyof typeof senders; http: HttpService };

interface Nameable {
  type: string;
  room?: string;
  channel?: string;
  match?: Match | undefined;
}

/** Whose news an entry gets. A URL may be a secret, and waiting messages must follow a corrected one, so it has no part. */
function scopeOf({ room, channel, match: { labels = {}, clusters = [] } = {} }: Nameable): string {
  const pairs = [...Object.entries(labels), ...clusters.map((name) => ['cluster', name])].map((pair) => pair.join('='));
  return room ?? channel ?? pairs.sort().join();
}

/**
 * Threads and waiting messages are stored under these names, so none may pass to another room or team when the list
 * changes: `slack:C0123`, `teams:team=shop`. Only entries that nothing else tells apart go by place: `webhook-1`.
 */
export function nameChannels<Entry extends Nameable>(entries: readonly Entry[]): Map<string, Entry> {
  const named = new Map<string, Entry>();
  for (const entry of entries) {
    const scope = scopeOf(entry);
    const nameAt = (place: number): string =>
      scope ? `${entry.type}:${scope}${place > 1 ? `#${place}` : ''}` : `${entry.type}-${place}`;
    let place = 1;
    while (named.has(nameAt(place))) place++;
    named.set(nameAt(place), entry);
  }
  return named;
}

export function createChannel(outlet: Outlet, store: ThreadStore, settings: CardSettings): Channel {
  if ('room' in outlet) return threadedChannel(outlet.room, store, settings);
  if (outlet.type === 'webhook') return webhookChannel(outlet.http);
  return threadlessChannel(senders[outlet.type](outlet.http), store, settings);
}
