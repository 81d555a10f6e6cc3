import type { Card, ChatRoom, Posted } from '../../domain/chat.ts';
import type { HttpService } from '../../domain/http.ts';
import { call } from './api.ts';
import { messageFor } from './blocks.ts';
import { type Clock, realClock } from './clock.ts';
import { findEarlier, metadataFor } from './earlier.ts';
import { type Failure, notPosted } from './failures.ts';
import { listenAt } from './listen.ts';
import { remember } from './recent.ts';
import type { SlackApp } from './socket.ts';
import { takeSeat } from './switchboard.ts';

export interface SlackSetup {
  /** Sends the bot token. */
  http: HttpService;
  channel: string;
  /** Without it nothing is heard. */
  app?: SlackApp | undefined;
  clock?: Clock;
}

const postGapMs = 1000;
const unparsed = { parse: 'none', link_names: false } as const;
const nameless: Failure = { outcome: 'retry', problem: 'Slack did not name the new message.', unsure: true };

/** One Slack channel. Closing it closes the services that it was given. */
export function slackRoom({ http, channel, app, clock = realClock }: SlackSetup): ChatRoom {
  const seat = app && takeSeat(channel, app, clock);
  /** By key: the message's id, or when an attempt with an unknown outcome was made. */
  const known = new Map<string, { id: string } | { since: number }>();
  let nextPostAt = 0;

  // A button that nobody hears would only show an error.
  const shown = (card: Card): Card => (app ? card : { ...card, actions: [] });

  function sent(key: string, id: string): Posted {
    remember(known, key, { id });
    return { outcome: 'sent', id };
  }

  async function waitForTurn(signal: AbortSignal): Promise<void> {
    const now = clock.now();
    const wait = Math.max(0, nextPostAt - now);
    nextPostAt = now + wait + postGapMs;
    if (wait) await clock.sleep(wait, signal);
  }

  const post: ChatRoom['post'] = async ({ card, key, thread, triedSince }, signal) => {
    const before = known.get(key);
    if (before && 'id' in before) return { outcome: 'sent', id: before.id };
    const tried = triedSince ?? before?.since;
    const wanted = { channel, thread, key, since: tried ?? clock.now() };
    if (tried !== undefined) {
      const earlier = await findEarlier(http, wanted, signal);
      if ('value' in earlier) {
        if (earlier.value) return sent(key, earlier.value);
      } else if (earlier.outcome === 'retry' && earlier.code !== 'missing_scope') return notPosted(earlier);
      // If the history can never be read, a second message is better than none.
    }
    const message = { channel, ...messageFor(shown(card)), ...unparsed, metadata: metadataFor(key) };
    const inert = { mrkdwn: false, unfurl_links: false, unfurl_media: false };
    await waitForTurn(signal);
    const result = await call(http, signal, ({ chat }) =>
      chat.postMessage({ ...message, ...inert, ...(thread && { thread_ts: thread }) }),
    );
    if ('value' in result && result.value.ts) return sent(key, result.value.ts);
    const failure = 'value' in result ? nameless : result;
    if (!failure.unsure) return notPosted(failure);
    remember(known, key, { since: wanted.since });
    const found = failure.code ? await findEarlier(http, wanted, signal) : failure;
    return 'value' in found && found.value ? sent(key, found.value) : notPosted(failure);
  };

  // An edit can be repeated without harm, and leaves the post's metadata in place.
  const edit: ChatRoom['edit'] = async ({ card, message: ts }, signal) => {
    const message = { channel, ts, ...messageFor(shown(card)), ...unparsed };
    const result = await call(http, signal, ({ chat }) => chat.update(message));
    return 'value' in result ? { outcome: 'sent', id: ts } : notPosted(result);
  };

  return {
    post,
    edit,
    ...(seat && { listen: (listener, signal) => listenAt(seat, http, listener, signal) }),
    close() {
      seat?.leave();
      http.close();
      app?.http.close();
    },
  };
}
