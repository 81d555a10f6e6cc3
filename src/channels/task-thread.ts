import { approvalCode } from '../domain/approval-subjects.ts';
import type { Card, ChatRoom, Posted } from '../domain/chat.ts';
import type { TaskTree } from '../domain/tasks.ts';
import type { TaskThread } from '../domain/threads.ts';
import type { Delivery, Message, Store } from '../domain/work.ts';
import type { CardSettings } from './cards/incident.ts';
import { hasEnded, rollingCard, type TaskNews, taskNews } from './cards/task.ts';

interface Telling {
  message: Message;
  task: TaskTree;
  store: Pick<Store, 'transact'>;
  settings: CardSettings;
}

const sent: Delivery = { outcome: 'sent' };

async function threadOf({ store, task, message }: Telling): Promise<TaskThread> {
  const stored = await store.transact(({ threads }) => threads.ofTask(task.id, message.channel));
  return stored ?? { root: message.notification.thread ?? null, progress: null, told: [] };
}

function untold({ told }: TaskThread, { task, settings }: Telling): TaskNews[] {
  return taskNews(task, settings).filter(({ key }) => !told.some((each) => each.key === key));
}

/** What is no longer news is forgotten, since its key never comes again. */
function having(thread: TaskThread, { key, card }: TaskNews, { task, settings }: Telling): TaskThread {
  const current = taskNews(task, settings).map((each) => each.key);
  const approvable = card.actions.some(({ action }) => action.type === 'approval' && action.approve);
  const kept = thread.told.filter((each) => current.includes(each.key));
  return { ...thread, told: [...kept, { key, at: Date.now(), approvable }] };
}

function save(thread: TaskThread, { store, task, message: { channel } }: Telling, posted?: string): Promise<void> {
  return store.transact(async ({ threads }) => {
    await threads.saveOfTask(task.id, channel, thread);
    if (posted) await threads.putSubject(channel, posted, { task: task.id });
  });
}

/** Keeps one message up to date, and posts anew only what needs a person, and the result. */
export async function followTask(room: ChatRoom, telling: Telling, signal: AbortSignal): Promise<Delivery> {
  const { message, task, settings } = telling;
  const triedSince = message.attempt > 1 ? message.createdAt : undefined;
  const keyed = (step: string, card: Card) => ({ card, key: `${message.id}-${step}`, triedSince });
  let thread = await threadOf(telling);

  /** If the thread is gone, the post starts another. */
  async function post(step: string, card: Card): Promise<Posted> {
    const below = thread.root ? await room.post({ ...keyed(step, card), thread: thread.root }, signal) : undefined;
    if (below && below.outcome !== 'rejected') return below;
    const alone = await room.post(keyed(`${step}-alone`, card), signal);
    if (alone.outcome === 'sent') thread = { ...thread, root: alone.id };
    return alone;
  }

  const rolling = rollingCard(task, settings);
  if (thread.progress) {
    // If somebody deleted it, the news below still goes out.
    const edited = await room.edit({ ...keyed('edit', rolling), message: thread.progress }, signal);
    if (edited.outcome === 'retry') return edited;
  } else if (!hasEnded(task)) {
    const posted = await post('progress', rolling);
    if (posted.outcome !== 'sent') return posted;
    thread = { ...thread, progress: posted.id };
    await save(thread, telling, posted.id);
  }
  for (const news of untold(thread, telling)) {
    const posted = await post(approvalCode(news.key), news.card);
    if (posted.outcome !== 'sent') return posted;
    thread = having(thread, news, telling);
    await save(thread, telling, posted.id);
  }
  return sent;
}

/** For a service with neither threads nor edits, which gets no progress. */
export async function tellOfTask(send: (card: Card) => Promise<Delivery>, telling: Telling): Promise<Delivery> {
  let thread = await threadOf(telling);
  for (const news of untold(thread, telling)) {
    const delivery = await send(news.card);
    if (delivery.outcome !== 'sent') return delivery;
    thread = having(thread, news, telling);
    await save(thread, telling);
  }
  return sent;
}
