import { readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { LookoutError } from '../../domain/errors.ts';
import { compareText } from '../../domain/text.ts';

export interface Found {
  path: string;
  /** The real path. Absent for a link that leads nowhere or a folder that cannot be listed. */
  file?: string;
  /** Differs once the file has changed. */
  version: string;
}

interface Wanted {
  names: RegExp;
  /** One such file, for messages. */
  what: string;
  /** A link that leads out of the folder is not followed, and is found as one that leads nowhere. */
  confined?: boolean;
}

export const MAX_FILE_BYTES = 256 * 1024;
const MAX_FILES = 2000;
const MAX_ENTRIES = 20_000;
const runbooks: Wanted = { names: /\.(md|markdown|mdx)$/i, what: 'runbook' };
/** Covers a ConfigMap's `..data` and dated folders, whose files are reached through the links beside them. */
const skipped = /^\.|^~\$|^(node_modules|__MACOSX)$/;

/** The wanted files under a folder (a real path), in order of path. Links are followed, each folder once. */
export async function scan(root: string, { names: kept, what, confined }: Wanted = runbooks): Promise<Found[]> {
  const found: Found[] = [];
  const seen = new Set([root]);
  let entries = 0;

  async function look(folder: string, name: string, path: string): Promise<Found | undefined> {
    const file = await realpath(join(folder, name)).catch(() => undefined);
    const stats = file === undefined ? undefined : await stat(file).catch(() => undefined);
    const barred = confined && !`${file}${sep}`.startsWith(join(root, sep));
    if (stats?.isDirectory() && !barred) return { path, file, version: '' };
    if (!kept.test(name) && !stats?.isDirectory()) return undefined;
    // A link must not turn some other file, such as a token, into a runbook.
    const usable = !barred && stats?.isFile() && kept.test(file ?? '');
    found.push(
      usable
        ? { path, file, version: `${file} ${stats?.ino} ${stats?.size} ${stats?.ctimeMs}` }
        : { path, version: '' },
    );
    return undefined;
  }

  const folders: Found[] = [{ path: '', file: root, version: '' }];
  for (const { path, file: folder = root } of folders) {
    const names = await readdir(folder).catch((error: unknown) => {
      if (folder === root) throw error;
      found.push({ path, version: '' });
      return [];
    });
    entries += names.length;
    const wanted = entries > MAX_ENTRIES ? [] : names.filter((name) => !skipped.test(name)).sort(compareText);
    const inner = await Promise.all(wanted.map((name) => look(folder, name, path ? `${path}/${name}` : name)));
    if (entries > MAX_ENTRIES || found.length > MAX_FILES) {
      const message = `The ${what} folder "${root}" holds over 2,000 ${what}s or 20,000 files.`;
      throw new LookoutError('input', { message, hint: `Name a folder that holds only ${what}s.` });
    }
    for (const each of inner) {
      if (!each?.file || seen.has(each.file)) continue;
      seen.add(each.file);
      folders.push(each);
    }
  }
  return found.sort((a, b) => compareText(a.path, b.path));
}
