import { LookoutError, messageOf } from '../domain/errors.ts';
import { jobsInTable } from './jobs-table.ts';
import { migrate } from './migrations.ts';
import type { Jobs } from './queue.ts';
import type { Database } from './schema.ts';

export interface Backend {
  db: Database;
  jobsIn(db: Database): Jobs;
  /** Whether other processes may be working on the same database. */
  shared: boolean;
  close(): Promise<void>;
}

export const obstacles: Record<string, string> = {
  ENOENT: 'its directory does not exist',
  ENOTDIR: 'its directory does not exist',
  EACCES: 'permission is denied',
  EROFS: 'the file system is read-only',
  EISDIR: 'it is a directory',
  SQLITE_BUSY: 'another process has locked it',
};

async function openEmbedded(path: string): Promise<Backend> {
  const { lockSqlite, openSqlite } = await import('./sqlite.ts');
  let unlock: (() => void) | undefined;
  try {
    unlock = lockSqlite(path);
    const db = openSqlite(path);
    await db.transaction().execute(migrate);
    return { db, jobsIn: jobsInTable, shared: false, close: () => db.destroy().finally(unlock) };
  } catch (cause) {
    unlock?.();
    if (cause instanceof LookoutError) throw cause;
    const obstacle = obstacles[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause);
    throw new LookoutError('input', {
      message: `Cannot open the database ${path}: ${obstacle}.`,
      hint: 'Point storage.url at a file that Lookout can write, in a directory that it can write.',
      cause,
    });
  }
}

export function checkPostgresUrl(url: string): void {
  // A password with a bare delimiter would be taken for the host or the database, and errors name those.
  if (/^[^/]*\/\/[^/?#]*[/?#].*@/s.test(url) || !URL.canParse(url.replace('@/', '@host/'))) {
    throw new LookoutError('input', {
      message: 'storage.url is not a valid PostgreSQL URL.',
      hint: 'Write postgres://USER:PASSWORD@HOST:5432/DATABASE, and percent-encode any / ? # or @ within a part.',
    });
  }
}

async function openShared(url: string): Promise<Backend> {
  checkPostgresUrl(url);
  const [{ openPostgres }, { installBoss }] = await Promise.all([import('./postgres.ts'), import('./jobs-boss.ts')]);
  const db = openPostgres(url);
  try {
    const jobsIn = await db.transaction().execute((tx) => migrate(tx).then(() => installBoss(tx)));
    return { db, jobsIn, shared: true, close: () => db.destroy() };
  } catch (error) {
    await db.destroy();
    if (error instanceof LookoutError) throw error;
    throw new LookoutError('input', {
      message: `Cannot open the database: ${messageOf(error)}.`,
      hint: 'Check that PostgreSQL is up, and that storage.url names a database that its user owns.',
    });
  }
}

/** What PostgreSQL and SQLite say of a database that no server has set up. */
const notSetUp = /^ENOENT|no such table|(relation|database) ".*" does not exist/;

/** Creates, locks and migrates nothing. Undefined if no server has set the database up. */
export async function peekBackend(url: string, timeoutMs: number): Promise<Backend | undefined> {
  const shared = !url.startsWith('sqlite:');
  if (shared) checkPostgresUrl(url);
  let db: Database | undefined;
  try {
    const opened = shared
      ? (await import('./postgres.ts')).openPostgres(url, timeoutMs)
      : (await import('./sqlite.ts')).readSqlite(url.slice('sqlite:'.length));
    db = opened;
    await opened.selectFrom('memory').select('id').limit(1).execute();
    return { db: opened, jobsIn: jobsInTable, shared, close: () => opened.destroy() };
  } catch (error) {
    db?.destroy().catch(() => undefined);
    if (notSetUp.test(messageOf(error))) return undefined;
    throw error;
  }
}

/** Opens the database that `storage.url` names, and brings its schema up to date. */
export async function openBackend(url: string): Promise<Backend> {
  if (/^postgres(ql)?:\/\//i.test(url)) return openShared(url);
  const path = /^sqlite:(?:\/\/)?(.+)$/i.exec(url)?.[1];
  if (path) return openEmbedded(path);
  throw new LookoutError('input', {
    message: 'storage.url names no database that Lookout can use.',
    hint: 'Use sqlite:PATH, such as sqlite:./lookout.db, or postgres://USER:PASSWORD@HOST/DATABASE.',
  });
}
