import type { Card, ChatRoom, Posted } from '../domain/chat.ts';
import type { Thread } from '../domain/threads.ts';
import { type Channel, type Delivery, isStandIn, type Message, type Notification, type Store } from '../domain/work.ts';
import { type CardSettings, firstCard, newsCard, replyCard, waitingCard } from './cards/incident.ts';
import { gistOf, type News, newsOf } from './cards/news.ts';
import { proposalCard } from './cards/proposal.ts';
import { followTask } from './task-thread.ts';

export type ThreadStore = Pick<Store, 'transact'>;

const sent: Delivery = { outcome: 'sent' };

/** What a channel has said of the incident, and the notification with the recovery, if that has become known since. */
export function recall(
  store: ThreadStore,
  { channel, notification }: Message,
): Promise<{ thread: Thread | undefined; notification: Notification }> {
  const { event, incident } = notification;
  return store.transact(async (tx) => {
    const thread = await tx.threads.get(incident.id, channel);
    const current = event === 'resolved' && !incident.recovery ? await tx.incidents.get(incident.id, 1) : undefined;
    const recovery = current?.resolvedAt === incident.resolvedAt ? current?.recovery : undefined;
    return { thread, notification: recovery ? { ...notification, incident: { ...incident, recovery } } : notification };
  });
}

/** One attempt at one message. Each call has a key of its own, which is the same in the next attempt. */
function attemptAt(message: Message, room: ChatRoom, store: ThreadStore, signal: AbortSignal) {
  const { id, channel, attempt, createdAt } = message;
  const { event, incident, report, proposal } = message.notification;
  // Neither an answer nor the report of the incident that took this one over is a revision of this one's.
  const own = report?.model?.question === undefined && !incident.mergedInto && event !== 'proposal';
  const triedSince = attempt > 1 ? createdAt : undefined;

  async function noted(posted: Posted, diagnosis: boolean): Promise<Posted> {
    if (posted.outcome !== 'sent') return posted;
    if (isStandIn(message.notification)) {
      if (proposal) await store.transact((tx) => tx.threads.putSubject(channel, posted.id, { proposal: proposal.id }));
      return posted;
    }
    const revision = (diagnosis && own && report?.revision) || null;
    await store.transact((tx) => tx.threads.putMessage(channel, posted.id, { incidentId: incident.id, revision }));
    return posted;
  }

  return {
    async post(step: string, card: Card, thread?: string): Promise<Posted> {
      return noted(await room.post({ card, key: `${id}-${step}`, triedSince, thread }, signal), step !== 'approval');
    },
    async edit(step: string, card: Card, target: string): Promise<Posted> {
      const edited = await room.edit({ card, key: `${id}-${step}`, triedSince, message: target }, signal);
      return noted(edited.outcome === 'sent' ? { outcome: 'sent', id: target } : edited, true);
    },
    save: (thread: Thread) => store.transact((tx) => tx.threads.save(incident.id, channel, thread)),
  };
}

type Attempt = ReturnType<typeof attemptAt>;
type Place = Pick<Thread, 'root' | 'ending'>;
type Cards = { first: Card | undefined; opening: Card; news: Card | undefined };

/** Brings the first message up to date and tells the news below it. If that message is gone, news starts a thread. */
async function update(attempt: Attempt, root: string | null, cards: Cards): Promise<Place | Delivery> {
  const edited = root && cards.first ? await attempt.edit('edit', cards.first, root) : undefined;
  if (edited?.outcome === 'retry') return edited;
  const standing = edited?.outcome === 'rejected' ? null : root;
  if (!cards.news) return { root: standing, ending: null };
  if (standing) {
    const posted = await attempt.post('news', cards.news, standing);
    if (posted.outcome === 'sent') return { root: standing, ending: posted.id };
    if (posted.outcome === 'retry') return posted;
  }
  const started = await attempt.post('first', cards.opening);
  return started.outcome === 'sent' ? { root: started.id, ending: null } : started;
}

function cardsFor(notification: Notification, news: News | 'first' | undefined, settings: CardSettings): Cards {
  const { report, event } = notification;
  const opening = firstCard(notification, settings);
  // A look that failed must not wipe the diagnosis that people are working from.
  const blind = event === 'report' && !news && report?.status === 'degraded' && report.findings.length === 0;
  const told = news === 'first' ? opening : news && newsCard(news, notification, settings);
  return { first: blind ? undefined : opening, opening, news: told };
}

/** Adds how the incident ended to the two messages that say that it has. */
async function explain(
  attempt: Attempt,
  thread: Thread,
  told: Notification,
  settings: CardSettings,
): Promise<Delivery> {
  const edits = [
    { step: 'edit', card: firstCard(told, settings), target: thread.root },
    { step: 'ending', card: newsCard('recovered', told, settings), target: thread.ending },
  ];
  for (const { step, card, target } of edits) {
    const edited = target ? await attempt.edit(step, card, target) : undefined;
    if (edited?.outcome === 'retry') return edited;
  }
  return sent;
}

async function reply(attempt: Attempt, card: Card, root: string | undefined): Promise<Delivery> {
  const posted = await attempt.post('reply', card, root);
  return posted.outcome === 'sent' ? sent : posted;
}

/** Always a new post, since a reaction names a message and not its version. If the thread is gone, it stands alone. */
async function tellOfProposal(attempt: Attempt, card: Card | undefined, root: string | undefined): Promise<Delivery> {
  if (!card) return sent;
  const threaded = await attempt.post('proposal', card, root);
  const posted = threaded.outcome === 'rejected' && root ? await attempt.post('alone', card) : threaded;
  return posted.outcome === 'sent' ? sent : posted;
}

/** Keeps one thread for each incident in a room. */
export function threadedChannel(room: ChatRoom, store: ThreadStore, settings: CardSettings): Channel {
  return async (message, signal) => {
    const { task } = message.notification;
    if (task) return followTask(room, { message, task, store, settings }, signal);
    const { thread, notification } = await recall(store, message);
    const attempt = attemptAt(message, room, store, signal);
    if (notification.event === 'proposal') {
      return tellOfProposal(attempt, proposalCard(notification, settings), thread?.root ?? undefined);
    }
    if (notification.event === 'reply') {
      return reply(attempt, replyCard(notification, settings), notification.thread ?? thread?.root ?? undefined);
    }
    if (notification.event === 'explained') {
      return thread?.gist.state === 'resolved' ? explain(attempt, thread, notification, settings) : sent;
    }
    const gist = gistOf(notification, thread?.gist);
    let current = thread;
    if (current?.last !== message.id) {
      const news = thread ? newsOf(thread.gist, gist) : 'first';
      const place = await update(attempt, thread?.root ?? null, cardsFor(notification, news, settings));
      if ('outcome' in place) return place;
      const ending = news === 'recovered' ? place.ending : (thread?.ending ?? null);
      const approval = thread?.gist.approval ?? null;
      current = { root: place.root, ending, last: message.id, gist: { ...gist, approval } };
      await attempt.save(current);
    }
    const waiting = gist.state === 'open' && gist.approval !== current.gist.approval;
    const card = waiting ? waitingCard(notification, settings) : undefined;
    if (!card) return sent;
    const asked = await attempt.post('approval', card, current.root ?? undefined);
    if (asked.outcome !== 'sent') return asked;
    await attempt.save({ ...current, gist });
    return sent;
  };
}
