import { accessSync, closeSync, constants, openSync, realpathSync } from 'node:fs';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import Libsql from 'libsql';
import { LookoutError } from '../domain/errors.ts';
import { bindable } from './bindable.ts';
import type { Database } from './schema.ts';

// libsql is synchronous, so the wait for another process's lock stalls the whole server and has to be short.
const serverWaitMs = 100;
const pragmas = ['journal_mode = WAL', 'synchronous = FULL', 'foreign_keys = ON'];
const cachedStatements = 200;

function prepared(connection: Libsql.Database, text: string): SqliteStatement {
  const statement = connection.prepare(text);
  return {
    reader: statement.columns().length > 0,
    all: (values) => statement.all(values.map(bindable)),
    run: (values) => statement.run(values.map(bindable)),
    iterate: (values) => statement.iterate(values.map(bindable)),
  };
}

/** Runs without a prepared statement, which libsql would leave in progress if the database were locked. */
function direct(run: () => void): SqliteStatement {
  return {
    reader: false,
    all: () => [],
    iterate: () => [].values(),
    run() {
      run();
      return { changes: 0, lastInsertRowid: 0 };
    },
  };
}

function forKysely(connection: Libsql.Database, owned = true): SqliteDatabase {
  const control = new Map([
    // Taking the write lock first means that no later statement can fail for want of it.
    ['begin', direct(() => connection.exec('begin immediate'))],
    ['commit', direct(() => connection.exec('commit'))],
    // SQLite has already rolled back after a full disk or an I/O error. A second rollback would hide that cause.
    ['rollback', direct(() => connection.inTransaction && connection.exec('rollback'))],
  ]);
  const cache = new Map<string, SqliteStatement>();
  return {
    prepare(text) {
      const known = control.get(text) ?? cache.get(text);
      if (known) return known;
      if (cache.size >= cachedStatements) cache.clear();
      const statement = prepared(connection, text);
      cache.set(text, statement);
      return statement;
    },
    close() {
      // libsql closes the file only once its statements are collected, too late to fold the log back in.
      if (owned) connection.exec('pragma wal_checkpoint(TRUNCATE)');
      connection.close();
    },
  };
}

function create(path: string): void {
  closeSync(openSync(path, 'a', 0o600));
}

/**
 * Keeps a second Lookout off the database until the returned function is called or the process ends, however it ends.
 * The lock is on a file of its own, so that a backup can still read the database.
 */
export function lockSqlite(path: string): () => void {
  if (path === ':memory:') return () => undefined;
  create(path);
  const lock = new Libsql(`${realpathSync(path)}-lock`);
  try {
    lock.exec('pragma busy_timeout = 500; pragma journal_mode = off; begin exclusive');
  } catch (cause) {
    lock.close();
    if ((cause as NodeJS.ErrnoException).code !== 'SQLITE_BUSY') throw cause;
    throw new LookoutError('input', {
      message: `Another Lookout is using the database ${path}.`,
      hint: 'Stop it first, or give storage.url a PostgreSQL database to run several replicas.',
    });
  }
  return () => void (lock.open && lock.close());
}

/** Opens a file that exists, to read it while a server may be writing. */
export function readSqlite(path: string): Database {
  accessSync(path, constants.R_OK);
  const connection = new Libsql(path);
  connection.exec('pragma busy_timeout = 100; pragma query_only = on');
  return new Kysely({ dialect: new SqliteDialect({ database: forKysely(connection, false) }) });
}

/** Opens the file, or creates it readable by its owner alone. Each commit is synced to disk. */
export function openSqlite(path: string, waitMs = serverWaitMs): Database {
  if (path !== ':memory:') create(path);
  const connection = new Libsql(path);
  for (const pragma of [`busy_timeout = ${waitMs}`, ...pragmas]) connection.exec(`pragma ${pragma}`);
  return new Kysely({ dialect: new SqliteDialect({ database: forKysely(connection) }) });
}
