import { randomUUID } from 'node:crypto';
import type { JournalStore } from '../domain/ports.ts';
import type { Backlog, Store } from '../domain/work.ts';
import { auditsIn, pruneAudits } from './audits.ts';
import { chatEventsIn, pruneChatEvents } from './chat-events.ts';
import { groupCommits } from './group-commit.ts';
import { historyIn } from './history.ts';
import { inboxIn } from './inbox.ts';
import { incidentsIn } from './incidents.ts';
import { searchIn } from './incidents-search.ts';
import { countWork, endLeases } from './jobs-table.ts';
import { journalIn } from './journal.ts';
import { lessonsIn } from './lessons.ts';
import { memoryIn, pruneMemory } from './memory.ts';
import { memoryIndexIn } from './memory-index.ts';
import { type Backend, openBackend, peekBackend } from './open.ts';
import { outboxIn } from './outbox.ts';
import { outcomesIn } from './outcomes.ts';
import { postmortemsIn } from './postmortems.ts';
import { endProposalLeases, proposalsIn } from './proposals.ts';
import { queueOver } from './queue.ts';
import { prune } from './retention.ts';
import { runsIn } from './runs.ts';
import { sweepsIn } from './sweeps.ts';
import { pruneTasks, tasksIn } from './tasks.ts';
import { threadsIn } from './threads.ts';
import { updateTurnsIn } from './update-turns.ts';
import { vectorShelfIn } from './vectors.ts';
import { vectorLedgerIn } from './vectors-ledger.ts';

async function backlog({ db, jobsIn }: Backend, now: number): Promise<Backlog> {
  const [jobs, messages] = await Promise.all([jobsIn(db).count(), countWork(db, 'outbox')]);
  return {
    jobs: jobs.live,
    messages: messages.live,
    setAside: messages.setAside,
    jobsSetAside: jobs.setAside,
    oldestJobMs: Math.max(0, now - (jobs.oldest ?? now)),
    oldestMessageMs: Math.max(0, now - (messages.oldest ?? now)),
  };
}

type Opened = Store & { journal: JournalStore };

/** Opens the database that `storage.url` names, and brings its schema up to date. One cluster is no `fleet`. */
export async function openStore(url: string, { fleet = true } = {}): Promise<Opened> {
  return storeOver(await openBackend(url), fleet);
}

/** For reading beside a server: it creates, locks and migrates nothing. Undefined if no server has set it up. */
export async function peekStore(url: string, timeoutMs: number): Promise<Opened | undefined> {
  const backend = await peekBackend(url, timeoutMs);
  return backend && storeOver(backend);
}

export function storeOver(backend: Backend, fleet = true): Opened {
  const { db, jobsIn } = backend;
  const witness = { id: randomUUID(), since: Date.now() };
  const commits = groupCommits(db);
  return {
    transact: (work) =>
      commits.transact((tx) =>
        work({
          inbox: inboxIn(tx),
          incidents: incidentsIn(tx, fleet),
          queue: queueOver(jobsIn(tx)),
          outbox: outboxIn(tx),
          threads: threadsIn(tx),
          chatEvents: chatEventsIn(tx),
          lessons: lessonsIn(tx),
          runs: runsIn(tx),
          tasks: tasksIn(tx),
          proposals: proposalsIn(tx),
          sweeps: sweepsIn(tx),
          audits: auditsIn(tx),
          memory: memoryIn(tx),
          outcomes: outcomesIn(tx),
          postmortems: postmortemsIn(tx),
          updateTurns: updateTurnsIn(tx),
        }),
      ),
    incidents: incidentsIn(db, fleet),
    history: historyIn(db),
    views: searchIn(db),
    chatEvents: chatEventsIn(db),
    lessons: lessonsIn(db),
    runs: runsIn(db),
    tasks: tasksIn(db),
    proposals: proposalsIn(db),
    sweeps: sweepsIn(db),
    audits: auditsIn(db),
    postmortems: postmortemsIn(db),
    memory: { ...memoryIn(db), ...memoryIndexIn(db) },
    vectors: { shelf: vectorShelfIn(db, commits), ledger: vectorLedgerIn(db, commits) },
    inbox: inboxIn(db),
    journal: {
      add: (...entry) => commits.transact((tx) => journalIn(tx, witness).add(...entry)),
      about: journalIn(db, witness).about,
      prune: (before) => commits.transact((tx) => journalIn(tx, witness).prune(before)),
    },
    backlog: (now = Date.now()) => backlog(backend, now),
    prune: (before, limit, now = Date.now()) =>
      commits.transact(
        async (tx) =>
          (await prune(tx, queueOver(jobsIn(tx)), before, limit)) +
          (await pruneTasks(tx, before, limit)) +
          (await pruneAudits(tx, before, limit)) +
          (await pruneMemory(tx, now, limit)) +
          (await pruneChatEvents(tx, before, now, limit)),
      ),
    async recover() {
      // One process owns an embedded database, so whoever holds a claim at start is dead. A replica may well be alive.
      if (backend.shared) return;
      await commits.transact(async (tx) => {
        await endLeases(tx, Number.MAX_SAFE_INTEGER);
        await endProposalLeases(tx);
        await tx.updateTable('outbox').set({ due_at: 0 }).where('state', '=', 'claimed').execute();
        await tx.updateTable('chat_events').set({ due_at: 0 }).where('state', '<>', 'done').execute();
        await tx.updateTable('tasks').set({ due_at: 0 }).where('state', '=', 'running').execute();
        await tx.updateTable('runs').set({ due_at: 0 }).where('state', '=', 'running').execute();
      });
    },
    async close() {
      await commits.idle();
      await backend.close();
    },
  };
}
