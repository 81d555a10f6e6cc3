import { LookoutError, messageOf } from '../domain/errors.ts';
import type { JournalStore } from '../domain/ports.ts';
import type { Backlog, Store } from '../domain/work.ts';
import { groupCommits } from './group-commit.ts';
import { inboxIn } from './inbox.ts';
import { incidentsIn } from './incidents.ts';
import { journalIn } from './journal.ts';
import { migrate } from './migrations.ts';
import { outboxIn } from './outbox.ts';
import { queueIn } from './queue.ts';
import type { Database } from './schema.ts';
import { openSqlite } from './sqlite.ts';

const obstacles: Record<string, string> = {
  ENOENT: 'its directory does not exist',
  ENOTDIR: 'its directory does not exist',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  EISDIR: 'it is a directory',
  SQLITE_BUSY: 'another process has locked it',
};

async function openDatabase(url: string): Promise<Database> {
  const path = /^sqlite:(?:\/\/)?(.+)$/i.exec(url)?.[1];
  if (!path) {
    throw new LookoutError('input', {
      message: 'storage.url does not name an embedded database, the only kind that this release supports.',
      hint: 'Use sqlite:PATH, such as sqlite:./lookout.db.',
    });
  }
  try {
    const db = openSqlite(path);
    await migrate(db);
    return db;
  } catch (cause) {
    if (cause instanceof LookoutError) throw cause;
    const obstacle = obstacles[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
    throw new LookoutError('input', {
      message: `Cannot open the database ${path}: ${obstacle}.`,
      hint: 'Point storage.url at a file that Lookout can write, in a directory that it can write.',
      cause,
    });
  }
}

async function backlog(db: Database): Promise<Backlog> {
  const jobs = await db
    .selectFrom('jobs')
    .select(({ fn }) => fn.countAll().as('all'))
    .executeTakeFirstOrThrow();
  const outbox = await db
    .selectFrom('outbox')
    .select(({ fn }) => [fn.countAll().as('all'), fn.count('due_at').as('live')])
    .executeTakeFirstOrThrow();
  return { jobs: Number(jobs.all), messages: Number(outbox.live), setAside: Number(outbox.all) - Number(outbox.live) };
}

/** Opens the database that `storage.url` names, and brings its schema up to date. */
export async function openStore(url: string): Promise<Store & { journal: JournalStore }> {
  const db = await openDatabase(url);
  const commits = groupCommits(db);
  return {
    transact: (work) =>
      commits.transact((tx) => work({ inbox: inboxIn(tx), incidents: incidentsIn(tx), queue: queueIn(tx), outbox: outboxIn(tx) })),
    incidents: incidentsIn(db),
    inbox: inboxIn(db),
    journal: {
      add: (...entry) => commits.transact((tx) => journalIn(tx).add(...entry)),
      about: journalIn(db).about,
      prune: (before) => commits.transact((tx) => journalIn(tx).prune(before)),
    },
    backlog: () => backlog(db),
    // One process owns an embedded database, so whoever holds a claim at start is dead.
    recover: (now) =>
      commits.transact(async (tx) => {
        for (const table of ['jobs', 'outbox'] as const) {
          await tx.updateTable(table).set({ state: 'waiting', due_at: now }).where('state', '=', 'claimed').execute();
        }
      }),
    async close() {
      await commits.idle();
      await db.destroy();
    },
  };
}
