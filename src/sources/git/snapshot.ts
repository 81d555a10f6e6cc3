import { isUtf8 } from 'node:buffer';
import { isRepositoryPath } from '../../domain/git.ts';
import type { FileEdit } from '../../domain/gitops.ts';
import { type Obstacle, type Unknown, unknown } from '../../domain/reads.ts';

const MIB = 2 ** 20;
export const MAX_FILES = 100_000;
const MAX_FILE_BYTES = 4 * MIB;
const MAX_LOADED_BYTES = 32 * MIB;
const MAX_LOADED_FILES = 5000;

/** The files of one commit, or of a folder at one time. */
export interface Snapshot {
  /** The size of each regular file, by its path. */
  sizes: ReadonlyMap<string, number>;
  /** Symbolic links and submodules, which are never followed. */
  links: readonly string[];
  /** In the order asked. Call it through `load`, which keeps the limits. */
  bytes(paths: readonly string[], signal: AbortSignal): Promise<Buffer[]>;
}

/** Carries an `unknown` up to the port, where nothing throws. */
export class Obstructed extends Error {
  readonly read: Unknown;

  constructor(obstacle: Obstacle, reason: string, rejection?: string) {
    super(reason);
    this.read = { ...unknown(obstacle, reason), ...(rejection && { rejection }) };
  }
}

export function wrongFiles(complaint: string): Obstructed {
  return new Obstructed('failed', complaint, complaint);
}

export function tooManyFiles(): Obstructed {
  return new Obstructed('unavailable', `The repository holds more than the limit of ${MAX_FILES} files.`);
}

/** Git can store names that lead elsewhere once they are written to a disk. */
export function isSafePath(path: string): boolean {
  return isRepositoryPath(path) && !path.includes('\\');
}

/** Without `./` or a final slash. The root is ''. */
export function tidy(path: string): string {
  return path
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

export function isWithin(path: string, under: string): boolean {
  return under === '' || path === under || path.startsWith(`${under}/`);
}

export function filesUnder({ sizes }: Snapshot, under: string): string[] {
  return [...sizes.keys()].filter((path) => isWithin(path, under)).sort();
}

export function refuseLink(link: string | undefined): void {
  if (link === undefined) return;
  throw new Obstructed('unavailable', `${link} is a symbolic link or a submodule, which is never followed.`);
}

/** Throws if the path is a link, or lies behind one. */
export function refuseBehindLink({ links }: Snapshot, path: string): void {
  refuseLink(links.find((link) => isWithin(path, link)));
}

export async function load(
  files: Snapshot,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Buffer>> {
  const sizeOf = (path: string): number => files.sizes.get(path) ?? 0;
  const large = paths.find((path) => sizeOf(path) > MAX_FILE_BYTES);
  if (large) throw new Obstructed('unavailable', `${large} is larger than the limit of ${MAX_FILE_BYTES / MIB} MiB.`);
  if (paths.length > MAX_LOADED_FILES || paths.reduce((sum, path) => sum + sizeOf(path), 0) > MAX_LOADED_BYTES) {
    const limit = `${MAX_LOADED_FILES} files or ${MAX_LOADED_BYTES / MIB} MiB`;
    throw new Obstructed('unavailable', `The origin is past the limit of ${limit}. Name a folder further down.`);
  }
  const loaded = paths.length > 0 ? await files.bytes(paths, signal) : [];
  return new Map(paths.map((path, index) => [path, loaded[index] ?? Buffer.alloc(0)]));
}

/** Text that encodes back to the very same bytes. */
export function exactText(path: string, bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString('utf8');
  throw new Obstructed('unavailable', `${path} is not UTF-8 text, so it cannot be edited. Save it as UTF-8.`);
}

export function withEdits(files: Snapshot, edits: readonly Pick<FileEdit, 'path' | 'after'>[]): Snapshot {
  if (edits.length === 0) return files;
  const sizes = new Map(files.sizes);
  const written = new Map<string, Buffer>();
  for (const { path, after } of edits) {
    if (!isSafePath(path)) throw wrongFiles(`${JSON.stringify(path)} is not a path from the repository's root.`);
    refuseBehindLink(files, path);
    if (after === null) sizes.delete(path);
    else sizes.set(path, Buffer.byteLength(after));
    written.set(path, Buffer.from(after ?? ''));
  }
  return {
    sizes,
    links: files.links,
    async bytes(paths, signal) {
      const untouched = paths.filter((path) => !written.has(path));
      const stored = await load(files, untouched, signal);
      return paths.map((path) => written.get(path) ?? stored.get(path) ?? Buffer.alloc(0));
    },
  };
}
