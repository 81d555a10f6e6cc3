import { setTimeout as sleep } from 'node:timers/promises';
import type { Card } from '../domain/chat.ts';
import type { Channel, Delivery, Message } from '../domain/work.ts';
import { type CardSettings, firstCard, newsCard, waitingCard } from './cards/incident.ts';
import { gistOf, newsOf } from './cards/news.ts';
import { proposalCard } from './cards/proposal.ts';
import { tellOfTask } from './task-thread.ts';
import { recall, type ThreadStore } from './threaded.ts';

/** Fits one card to a service, and tries once to send it. */
export type SendCard = (card: Card, message: Message, signal: AbortSignal) => Promise<Delivery>;

/** How an incident ended is learnt a moment after its end, and a message here cannot be amended. */
const recoveryWaitMs = 2000;

/** For a service with neither threads nor edits: the first report, and then only news. */
export function threadlessChannel(send: SendCard, store: ThreadStore, settings: CardSettings): Channel {
  return async (message, signal) => {
    const { event, incident, task } = message.notification;
    if (task) {
      const telling = { message, task, store, settings: { ...settings, interactive: false } };
      return tellOfTask((card) => send(card, message, signal), telling);
    }
    if (event === 'proposal') {
      const told = proposalCard(message.notification, { ...settings, interactive: false });
      return told ? send(told, message, signal) : { outcome: 'sent' };
    }
    const early = event === 'resolved' && !incident.recovery ? message.createdAt + recoveryWaitMs - Date.now() : 0;
    if (early > 0) await sleep(Math.min(early, recoveryWaitMs), undefined, { signal }).catch(() => undefined);
    const { thread, notification } = await recall(store, message);
    if (thread?.last === message.id) return { outcome: 'sent' };
    const gist = gistOf(notification, thread?.gist);
    const news = thread && newsOf(thread.gist, gist);
    const told = thread ? news && newsCard(news, notification, settings) : firstCard(notification, settings);
    const asks = gist.state === 'open' && gist.approval !== (thread?.gist.approval ?? null);
    const waiting = asks ? waitingCard(notification, settings) : undefined;
    const card = told && waiting ? { ...told, parts: [...told.parts, ...waiting.parts] } : (told ?? waiting);
    const delivery: Delivery = card ? await send(card, { ...message, notification }, signal) : { outcome: 'sent' };
    if (delivery.outcome !== 'sent') return delivery;
    const saved = { root: null, ending: null, last: message.id, gist };
    await store.transact(({ threads }) => threads.save(incident.id, message.channel, saved));
    return delivery;
  };
}
