import type { ChatRoom } from '../domain/chat.ts';
import type { HttpService } from '../domain/http.ts';
import type { Channel } from '../domain/work.ts';
import { alertmanagerSender } from './alertmanager.ts';
import type { CardSettings } from './cards/incident.ts';
import { teamsSender } from './teams.ts';
import { type ThreadStore, threadedChannel } from './threaded.ts';
import { threadlessChannel } from './threadless.ts';
import { webhookChannel } from './webhook.ts';

const senders = { teams: teamsSender, alertmanager: alertmanagerSender };

export type Outlet = { room: ChatRoom } | { type: 'webhook' | keyof typeof senders; http: HttpService };

/**
 * Names each channel by its type and its place among those of that type: `webhook-1`. The name tells nothing of the
 * address, and messages that wait under it follow a corrected URL.
 */
export function nameChannels<Entry extends { type: string }>(entries: readonly Entry[]): Map<string, Entry> {
  return new Map(
    entries.map((entry, index) => {
      const place = entries.slice(0, index + 1).filter(({ type }) => type === entry.type).length;
      return [`${entry.type}-${place}`, entry];
    }),
  );
}

export function createChannel(outlet: Outlet, store: ThreadStore, settings: CardSettings): Channel {
  if ('room' in outlet) return threadedChannel(outlet.room, store, settings);
  if (outlet.type === 'webhook') return webhookChannel(outlet.http);
  return threadlessChannel(senders[outlet.type](outlet.http), store, settings);
}
