import { createHash } from 'node:crypto';
import type { MappedOrigin, SourceCommit, Worktree } from '../../domain/gitops.ts';
import { iso } from '../../domain/text.ts';
import { worktreeOver } from '../../sources/git/port.ts';
import { isWithin, type Snapshot, withEdits } from '../../sources/git/snapshot.ts';

interface NewCommit {
  author?: string;
  subject?: string;
  at?: string;
  /** Null deletes a file. */
  files: Record<string, string | null>;
}

interface Options {
  /** Oldest first. */
  commits: NewCommit[];
  name?: string;
  writable?: string[];
  origins?: MappedOrigin[];
  addresses?: string[];
}

/** The real port over commits in memory. `ids` are theirs, oldest first, and `commit` moves the branch on. */
export function memoryWorktree(options: Options): Worktree & { ids: string[]; commit(next: NewCommit): string } {
  const {
    name = 'gitops',
    writable = ['**'],
    origins = [],
    addresses = ['https://git.example/org/gitops.git'],
  } = options;
  const ids: string[] = [];
  const history: SourceCommit[] = [];
  const snapshots: Snapshot[] = [];

  function commit({ author = 'deployer', subject = `Change ${ids.length + 1}`, at, files }: NewCommit): string {
    const parent = ids.at(-1) ?? null;
    const id = createHash('sha1')
      .update(JSON.stringify([parent, subject, files]))
      .digest('hex');
    const time = at ?? iso(Date.UTC(2026, 2, 1, 11, ids.length));
    const edits = Object.entries(files).map(([path, after]) => ({ path, after }));
    history.push({ id, at: time, author, subject, parent, paths: Object.keys(files).sort() });
    snapshots.push(withEdits(snapshots.at(-1) ?? { sizes: new Map(), links: [], bytes: async () => [] }, edits));
    ids.push(id);
    return id;
  }

  for (const each of options.commits) commit(each);
  const indexOf = (id: string): number => ids.findIndex((each) => id.length >= 7 && each.startsWith(id));
  const worktree = worktreeOver(
    { name, writable, origins, addresses },
    {
      tip: async () => ({ branch: 'main', commit: ids.at(-1) ?? '' }),
      files: async (id) => snapshots[indexOf(id)],
      async log(id, paths, limit) {
        if (indexOf(id) < 0) return undefined;
        const touches = (each: SourceCommit): boolean =>
          paths.length === 0 || each.paths.some((path) => paths.some((under) => isWithin(path, under)));
        return history
          .slice(0, indexOf(id) + 1)
          .reverse()
          .filter(touches)
          .slice(0, limit);
      },
    },
  );
  return { ...worktree, ids, commit };
}
