import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { RunbookRef } from '../../domain/runbooks.ts';
import { git } from '../git/run.ts';

/** Takes a file's real path. */
export type Stamper = (file: string) => Pick<RunbookRef, 'commit' | 'modified'>;

const TIMEOUT_MS = 5000;
const STATUS = ['status', '--porcelain=v2', '--branch', '--no-renames', '-z', '-uall', '--ignored=matching'];

function checkoutOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : checkoutOf(dirname(folder));
}

/** The commit that is checked out, if the folder (a real path) is in a checkout that Git can read. It writes nothing. */
export async function gitStamps(folder: string): Promise<Stamper> {
  const root = checkoutOf(folder);
  if (!root) return () => ({});
  const inRoot = (path: string): string => relative(root, path).replaceAll(sep, '/');
  const args = ['--no-optional-locks', ...STATUS, '--', inRoot(folder) || '.'];
  const output = await git(args, { folder: root, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => '');
  const records = output.toString().split('\0');
  const commit = /^# branch\.oid ([\da-f]+)$/.exec(records[0] ?? '')?.[1];
  const ignored = records.filter((record) => record.startsWith('! ')).map((record) => record.slice(2));
  const changed = new Set(records.map((record) => /^(?:\?|1(?: \S+){7}|u(?: \S+){9}) (.+)$/s.exec(record)?.[1]));
  return (file) => {
    const path = inRoot(file);
    const outside = path.startsWith('../') || ignored.some((each) => path.startsWith(each));
    if (!commit || outside) return {};
    return changed.has(path) ? { commit, modified: true } : { commit };
  };
}
