import { existsSync } from 'node:fs';
import { jobsInTable } from './jobs-table.ts';
import { isCurrent } from './migrations.ts';
import { type Backend, openBackend, peekBackend } from './open.ts';
import { openSqlite } from './sqlite.ts';

const patienceMs = 10_000;

/**
 * For a command that writes while a server may be running. Only an embedded database that must be created or migrated
 * takes the server's lock. Without `create`, it yields undefined where there is no database yet.
 */
export async function openBeside(url: string, create: boolean): Promise<Backend | undefined> {
  const path = /^sqlite:(?:\/\/)?(.+)$/i.exec(url)?.[1];
  if (path && existsSync(path)) {
    const db = await Promise.resolve()
      .then(() => openSqlite(path, patienceMs))
      .catch(() => undefined);
    if (db && (await isCurrent(db))) return { db, jobsIn: jobsInTable, shared: true, close: () => db.destroy() };
    await db?.destroy();
    // It also explains why a file cannot be opened.
    return openBackend(url);
  }
  if (create) return openBackend(url);
  if (path) return undefined;
  const peeked = await peekBackend(url, patienceMs).catch(() => 'failed' as const);
  if (peeked !== 'failed') await peeked?.close();
  return peeked && openBackend(url);
}
