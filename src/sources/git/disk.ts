import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import type { CommitSnapshot } from './history.ts';
import { isSafePath, MAX_FILES, Obstructed, type Snapshot, tooManyFiles } from './snapshot.ts';

const LARGEST_COMPARED = 4 * 2 ** 20;

export interface DiskSnapshot extends Snapshot {
  /** Has the form of a commit id, and changes whenever a file does. */
  id: string;
  matches(commit: CommitSnapshot): boolean;
}

/** The paths of everything below a folder, without following a link. */
export function walk(root: string, under: string, found: string[] = []): string[] {
  for (const entry of readdirSync(join(root, under), { withFileTypes: true })) {
    if (entry.name === '.git' || entry.name === 'node_modules') continue;
    const path = posix.join(under, entry.name);
    if (entry.isDirectory()) walk(root, path, found);
    else if (found.push(path) > MAX_FILES) throw tooManyFiles();
  }
  return found;
}

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

function stampOf(stats: Stats | undefined): string {
  return `${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
}

/** `root` is a real path. A file's bytes are read when they are asked for, and only if it is still as it was. */
export function diskSnapshot(root: string, paths: readonly string[]): DiskSnapshot {
  if (paths.length > MAX_FILES) throw tooManyFiles();
  const [sizes, stamps, links] = [new Map<string, number>(), new Map<string, string>(), [] as string[]];
  for (const path of paths.filter(isSafePath).sort()) {
    // Git's index still lists the files of a folder that has become a link.
    const stats = links.some((link) => path.startsWith(`${link}/`)) ? undefined : statOf(join(root, path));
    if (stats?.isFile()) {
      sizes.set(path, stats.size);
      stamps.set(path, stampOf(stats));
    } else if (stats) links.push(path);
  }

  function read(path: string): Buffer {
    const file = join(root, path);
    if (stampOf(statOf(file)) === stamps.get(path) && realpathSync(file) === file) return readFileSync(file);
    throw new Obstructed('failed', `${path} changed while it was being read. Try again.`);
  }

  function isBlob(path: string, size: number, id: string): boolean {
    const hash = createHash(id.length === 40 ? 'sha1' : 'sha256').update(`blob ${size}\0`);
    return size > LARGEST_COMPARED || hash.update(read(path)).digest('hex') === id;
  }

  return {
    id: createHash('sha256')
      .update(JSON.stringify([[...stamps], links]))
      .digest('hex')
      .slice(0, 40),
    sizes,
    links,
    bytes: async (wanted) => wanted.map(read),
    matches: (commit) =>
      commit.sizes.size === sizes.size &&
      [...sizes].every(([path, size]) => commit.sizes.get(path) === size) &&
      [...sizes].every(([path, size]) => isBlob(path, size, commit.ids.get(path) ?? '')),
  };
}
