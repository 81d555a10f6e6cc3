import { Gauge, type Registry } from 'prom-client';
import type { RunHead, RunState } from '../domain/run-queue.ts';
import type { Store } from '../domain/work.ts';
import { withinStorageDeadline } from '../incidents/storage-deadline.ts';

const DEADLINE_MS = 2000;

const helps = {
  inbox_depth: 'Alerts that are acknowledged and have no incident yet.',
  inbox_oldest_seconds: 'How long the oldest of those alerts has waited.',
  inbox_set_aside: 'Alerts that could not be admitted.',
  queue_depth: 'Investigations that are waiting or running.',
  queue_oldest_seconds: 'How long ago the oldest of those investigations was asked for.',
  queue_set_aside: 'Investigations that will not be tried again.',
  outbox_depth: 'Messages that are still to be delivered.',
  outbox_oldest_seconds: 'How long the oldest of those messages has waited.',
  outbox_set_aside: 'Messages that will not be tried again.',
  runs_queued: 'Runs that wait for a slot at the model.',
  runs_oldest_seconds: 'How long the oldest of those runs has waited.',
  runs_running: 'Runs that hold a slot.',
  runs_waiting: "Runs that wait for a person's approval.",
  tasks_open: 'Requests on the board that are neither done nor cancelled.',
  tasks_blocked: 'Those of them that wait for a person.',
};

type Levels = Record<keyof typeof helps, number>;

async function readLevels(store: Store): Promise<Levels> {
  const [inbox, work, runs] = await Promise.all([store.inbox.backlog(), store.backlog(), store.runs.unfinished()]);
  const tasks = await store.tasks.open();
  const runsThatAre = (wanted: RunState): RunHead[] => runs.filter(({ state }) => state === wanted);
  const queued = runsThatAre('queued');
  return {
    inbox_depth: inbox.waiting,
    inbox_oldest_seconds: inbox.oldestAt === undefined ? 0 : Math.max(0, Date.now() - inbox.oldestAt) / 1000,
    inbox_set_aside: inbox.setAside,
    queue_depth: work.jobs,
    queue_oldest_seconds: work.oldestJobMs / 1000,
    queue_set_aside: work.jobsSetAside,
    outbox_depth: work.messages,
    outbox_oldest_seconds: work.oldestMessageMs / 1000,
    outbox_set_aside: work.setAside,
    runs_queued: queued.length,
    runs_oldest_seconds: Math.max(0, ...queued.map(({ updatedAt }) => Date.now() - updatedAt)) / 1000,
    runs_running: runsThatAre('running').length,
    runs_waiting: runsThatAre('waiting').length,
    tasks_open: tasks.reduce((sum, { requests }) => sum + requests, 0),
    tasks_blocked: tasks.find(({ state }) => state === 'blocked')?.requests ?? 0,
  };
}

/** Yields undefined if the database fails or is slow. Scrapes share one attempt, so none pile up behind a hang. */
function bounded<T>(work: () => Promise<T>): () => Promise<T | undefined> {
  let running: Promise<T> | undefined;
  return () => {
    running ??= work().finally(() => {
      running = undefined;
    });
    return withinStorageDeadline(running, DEADLINE_MS).catch(() => undefined);
  };
}

/** The gauges that come from the database. The result refreshes them, and never rejects. */
export function backlogGauges(registry: Registry, store: Store): () => Promise<void> {
  const gauge = (name: string, help: string): Gauge =>
    new Gauge({ name: `lookout_${name}`, help, registers: [registry] });
  const gauges = Object.entries(helps).map(([name, help]) => [name as keyof Levels, gauge(name, help)] as const);
  const up = gauge('database_up', 'Whether the database has just committed a write.');
  const read = bounded(() => readLevels(store));
  // A full disk still serves reads.
  const write = bounded(() => store.transact(({ inbox }) => inbox.probe(Date.now())).then(() => true));
  return async () => {
    const [levels, written] = await Promise.all([read(), write()]);
    up.set(Number(written ?? false));
    for (const [name, level] of gauges) level.set(levels?.[name] ?? Number.NaN);
  };
}
