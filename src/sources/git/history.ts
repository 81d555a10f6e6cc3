import type { SourceCommit } from '../../domain/gitops.ts';
import { iso } from '../../domain/text.ts';
import { fields, lookUp } from './reads.ts';
import { Recent } from './recent.ts';
import { git } from './run.ts';
import { isSafePath, isWithin, MAX_FILES, type Snapshot, tooManyFiles } from './snapshot.ts';

const KEPT_BYTES = 8 * 2 ** 20;
const SMALL_FILE = 32 * 1024;
const NEIGHBOURS = 100;

/** A working copy's own settings could otherwise change the output, or have git run a program. */
const LOG = [
  ...['log', '-z', '--first-parent', '--diff-merges=first-parent', '--root', '--full-diff', '--name-only'],
  ...['--no-renames', '--no-follow', '--no-show-signature', '--no-color', '--encoding=UTF-8'],
  '--format=%x00%H%n%P%n%ct%n%an%n%s',
];

export interface CommitSnapshot extends Snapshot {
  /** Each file's blob. */
  ids: ReadonlyMap<string, string>;
}

/** The commits of a repository on disk. They never change, so what was read is kept. */
export class History {
  readonly #folder: string;
  readonly #trees = new Recent<CommitSnapshot>(2 * MAX_FILES, ({ sizes }) => sizes.size + 1000);
  readonly #blobs = new Recent<Buffer>(KEPT_BYTES, ({ length }) => length + 200);

  constructor(folder: string) {
    this.#folder = folder;
  }

  async resolve(name: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.#trees.get(name)) return name;
    const [commit] = await lookUp([`${name}^{commit}`], { folder: this.#folder, signal });
    return commit?.id;
  }

  /** `commit` is what `resolve` gave. */
  async files(commit: string, signal: AbortSignal): Promise<CommitSnapshot> {
    const kept = this.#trees.get(commit);
    if (kept) return kept;
    const entries = await fields(['ls-tree', '-r', '-l', '-z', '--full-tree', commit], {
      folder: this.#folder,
      signal,
    });
    if (entries.length > MAX_FILES) throw tooManyFiles();
    const [sizes, ids, links] = [new Map<string, number>(), new Map<string, string>(), [] as string[]];
    for (const entry of entries) {
      const [, mode = '', id = '', size, path = ''] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(entry) ?? [];
      if (!isSafePath(path)) continue;
      if (mode.startsWith('100')) {
        sizes.set(path, Number(size));
        ids.set(path, id);
      } else links.push(path);
    }
    const files: CommitSnapshot = { sizes, ids, links, bytes: (paths, stop) => this.#bytes(files, paths, stop) };
    return this.#trees.set(commit, files);
  }

  async log(commit: string, paths: readonly string[], limit: number, signal: AbortSignal): Promise<SourceCommit[]> {
    const output = await git([...LOG, `--max-count=${limit}`, commit, '--', ...paths], {
      folder: this.#folder,
      signal,
    });
    // No path is empty, so two zero bytes in a row come only before a commit.
    const [, ...entries] = `\0${output}`.split('\0\0');
    return entries.map((entry) => {
      const [header = '', ...names] = entry.split('\0');
      const [id = '', parents = '', time, author = '', subject = ''] = header.split('\n');
      const touched = names.map((name) => name.replace(/^\n/, '')).filter(isSafePath);
      return {
        id,
        at: iso(Number(time) * 1000).replace('.000', ''),
        author,
        subject,
        parent: parents.split(' ')[0] || null,
        paths: touched,
      };
    });
  }

  async #bytes(files: CommitSnapshot, paths: readonly string[], signal: AbortSignal): Promise<Buffer[]> {
    const idOf = (path: string): string => files.ids.get(path) ?? '';
    const found = new Map(paths.map((path) => [idOf(path), this.#blobs.get(idOf(path))]));
    const missing = paths.filter((path) => !found.get(idOf(path)));
    if (missing.length > 0) {
      const wanted = [...neighbours(files, missing[0] ?? ''), ...missing];
      const input = wanted.map((path) => `${idOf(path)}\n`).join('');
      const output = await git(['cat-file', '--batch'], { folder: this.#folder, signal, input });
      let offset = 0;
      for (const path of wanted) {
        const start = output.indexOf('\n', offset) + 1;
        const size = files.sizes.get(path) ?? 0;
        if (output.toString('latin1', offset, start) !== `${idOf(path)} blob ${size}\n`) {
          throw new Error('it lacks the content of a file. Use a complete clone');
        }
        offset = start + size + 1;
        found.set(idOf(path), this.#blobs.set(idOf(path), Buffer.from(output.subarray(start, offset - 1))));
      }
    }
    return paths.map((path) => found.get(idOf(path)) ?? Buffer.alloc(0));
  }
}

/** Callers read a folder's files one by one, so the small ones come along with the first. */
function neighbours({ sizes }: Snapshot, path: string): string[] {
  const folder = path.slice(0, Math.max(0, path.lastIndexOf('/')));
  const small = [...sizes].filter(([other, size]) => size <= SMALL_FILE && isWithin(other, folder));
  return small.slice(0, NEIGHBOURS).map(([other]) => other);
}
