import { expect, it } from 'vitest';
import type { Report } from '../../domain/report.ts';
import type { TaskRecord } from '../../domain/task-queue.ts';
import type { TaskHead } from '../../domain/tasks.ts';
import { iso } from '../../domain/text.ts';
import type { Notification, Store } from '../../domain/work.ts';
import { newId } from '../ids.ts';

function card(changes: Partial<TaskHead> = {}, dueAt: number | null = null): TaskRecord {
  const task: TaskHead = {
    ...{ id: newId(0), parent: null, kind: 'question', request: 'a\0b', agent: 'investigator', clusters: ['eu'] },
    ...{ namespace: null, requestedBy: null, state: 'queued', steps: [], attempts: 0, retry: null, needs: null },
    ...{ replies: [], result: null, createdAt: iso(0), updatedAt: iso(10), ...changes },
  };
  return { task, dueAt, lease: null, chat: null };
}

const add = (store: Store, cards: TaskRecord[], key?: string) => store.transact(({ tasks }) => tasks.add(cards, key));
const about = (id: string, subject: string) => ({ event: 'task', incident: { id, subject } }) as Notification;
const take = (store: Store, now: number) =>
  store.transact(({ outbox }) => outbox.claim('chat', { limit: 9, now, until: now + 100 }));

export function tasksContract(fresh: () => Promise<Store>) {
  it('stores a request with all its children or not at all, and finds it by its key', async () => {
    const store = await fresh();
    const parent = card({ state: 'waiting', clusters: ['eu', 'us'] });
    const children = Array.from({ length: 201 }, () => card({ parent: parent.task.id }, 5));
    await expect(add(store, [parent, ...children, parent])).rejects.toThrow();
    expect(await store.tasks.open()).toEqual([]);
    await add(store, [parent, ...children], 'k');
    expect(await store.tasks.get(parent.task.id)).toEqual({
      ...parent.task,
      children: children.map(({ task }) => task),
    });
    expect(await store.transact(({ tasks }) => tasks.withKey('k'))).toEqual(parent);
    await expect(add(store, [card()], 'k')).rejects.toThrow();
    expect(await store.tasks.open()).toEqual([
      { state: 'queued', cards: 201, requests: 0 },
      { state: 'waiting', cards: 1, requests: 1 },
    ]);
    const [first, ...others] = await store.tasks.tickets();
    const id = children[0]?.task.id;
    expect(first).toEqual({ id, request: parent.task.id, cluster: 'eu', state: 'queued', attempts: 0, dueAt: 5 });
    expect(others.map((ticket) => ticket.id)).toEqual(children.slice(1, 100).map(({ task }) => task.id));
  });

  it('keeps contents until they are replaced, and renews only the lease that is stored', async () => {
    const store = await fresh();
    const held = { ...card({ state: 'running', result: { summary: 's' } }, 5), lease: 'mine' };
    const [{ id }, report] = [held.task, { summary: 'x\0y' } as Report];
    await add(store, [held]);
    await store.transact(({ tasks }) => tasks.save(held, { report, kept: { run: 1 } }));
    await store.transact(({ tasks }) => tasks.save(held));
    expect(await store.tasks.whole(id)).toMatchObject({ task: { result: { summary: 's', report } }, kept: { run: 1 } });
    expect((await store.tasks.get(id))?.result).toEqual({ summary: 's', report });
    expect(await store.transact(({ tasks }) => tasks.renew(held, 50))).toBe(true);
    expect(await store.transact(({ tasks }) => tasks.renew({ ...held, lease: 'other' }, 90))).toBe(false);
    expect(await store.tasks.record(id)).toEqual({ ...held, dueAt: 50 });
  });

  it('pages the requests, and prunes one with its children once it has ended and been told', async () => {
    const store = await fresh();
    const [old, untold, blocked] = [card({ state: 'done' }), card({ state: 'cancelled' }), card({ state: 'blocked' })];
    const [gone, kept] = [
      card({ parent: old.task.id, state: 'done' }),
      card({ parent: blocked.task.id, state: 'done' }),
    ];
    await add(store, [old, untold, blocked, gone, kept]);
    await store.transact(({ outbox }) => outbox.roll('chat', about(untold.task.id, ''), 0, 0));
    const page = await store.tasks.list({ limit: 2 });
    expect(page).toEqual({ items: [blocked.task, untold.task], next: untold.task.id });
    expect(await store.tasks.list({ limit: 2, cursor: untold.task.id })).toEqual({ items: [old.task], next: null });
    expect((await store.tasks.list({ limit: 2, state: 'done' })).items).toEqual([old.task]);
    expect([await store.prune(10, 9), await store.prune(11, 9)]).toEqual([0, 1]);
    expect([await store.tasks.record(gone.task.id), await store.tasks.record(kept.task.id)]).toEqual([undefined, kept]);
  });

  it('rolls news into the message that waits, and never into one that was tried', async () => {
    const store = await fresh();
    const roll = (subject: string, dueAt: number) =>
      store.transact(({ outbox }) => outbox.roll('chat', about('a', subject), 0, dueAt));
    await roll('first', 20);
    await roll('second', 30);
    expect(await take(store, 19)).toEqual([]);
    const [tried = expect.fail('Not offered.')] = await take(store, 20);
    expect(tried.notification.incident.subject).toBe('second');
    await store.transact(({ outbox }) => outbox.retry(tried, 21));
    await roll('third', 90);
    await roll('fourth', 21);
    const [again = expect.fail('Not offered.')] = await take(store, 21);
    expect(again).toMatchObject({ id: tried.id, notification: tried.notification });
    await store.transact(({ outbox }) => outbox.complete(again));
    expect(await take(store, 21)).toMatchObject([{ notification: about('a', 'fourth') }]);
    expect((await store.backlog()).messages).toBe(1);
  });
}
