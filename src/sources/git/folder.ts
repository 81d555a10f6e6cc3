import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { LookoutError, messageOf } from '../../domain/errors.ts';
import { commitId } from '../../domain/git.ts';
import type { MappedOrigin, Worktree } from '../../domain/gitops.ts';
import { discoverOrigins } from './discover.ts';
import { type DiskSnapshot, diskSnapshot, walk } from './disk.ts';
import { History } from './history.ts';
import { type Commits, worktreeOver } from './port.ts';
import { fields } from './reads.ts';
import { Recent } from './recent.ts';
import { GitFailure, git } from './run.ts';
import { isWithin, tidy } from './snapshot.ts';

const OPENING_MS = 30_000;

interface Layout {
  type: 'working-copy' | 'bare' | 'plain';
  root: string;
  /** The folder that was named, from the root. */
  inner: string;
}

function layoutOf(folder: string): Layout {
  const bare = ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)));
  if (bare) return { type: 'bare', root: folder, inner: '' };
  for (let root = folder; ; root = dirname(root)) {
    const inner = relative(root, folder).split(sep).join('/');
    if (existsSync(join(root, '.git'))) return { type: 'working-copy', root, inner };
    if (root === dirname(root)) return { type: 'plain', root: folder, inner: '' };
  }
}

async function pathsOnDisk({ type, root, inner }: Layout, signal: AbortSignal): Promise<string[]> {
  if (type === 'plain') return walk(root, '');
  const listed = await fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    folder: root,
    signal,
  });
  const paths = [...new Set(listed.map(tidy))];
  // A folder that Git ignores still counts when it is the one that was named.
  return paths.some((path) => isWithin(path, inner)) ? paths : walk(root, inner, paths);
}

function commitsOf(layout: Layout): Commits {
  const history = layout.type === 'plain' ? undefined : new History(layout.root);
  const tips = new Recent<{ files: DiskSnapshot; head: string | undefined }>(4);
  const find = async (name: string, signal: AbortSignal): Promise<string | undefined> =>
    commitId.test(name) ? history?.resolve(name, signal) : undefined;

  return {
    async tip(signal) {
      const [head, current] = await Promise.all([
        history?.resolve('HEAD', signal),
        history && git(['branch', '--show-current'], { folder: layout.root, signal }),
      ]);
      const branch = current?.toString().trim() || 'HEAD';
      if (layout.type === 'bare') {
        if (!head) throw new GitFailure(`its branch ${branch} has no commit. Name a working copy instead`);
        return { branch, commit: head };
      }
      const files = diskSnapshot(layout.root, await pathsOnDisk(layout, signal));
      if (head && history && files.matches(await history.files(head, signal))) return { branch, commit: head };
      tips.set(files.id, { files, head });
      return { branch, commit: files.id };
    },
    async files(commit, signal) {
      const tip = tips.get(commit);
      if (tip) return tip.files;
      const id = await find(commit, signal);
      return id === undefined ? undefined : history?.files(id, signal);
    },
    async log(commit, paths, limit, signal) {
      const tip = tips.get(commit);
      const id = tip ? tip.head : await find(commit, signal);
      return id === undefined ? tip && [] : history?.log(id, paths, limit, signal);
    },
  };
}

async function originsOf({ inner }: Layout, commits: Commits, signal: AbortSignal): Promise<MappedOrigin[]> {
  const files = await commits.files((await commits.tip(signal)).commit, signal);
  return files ? discoverOrigins(files, inner, signal) : [];
}

/** Without the credentials that a remote's URL may hold. */
async function remotesOf({ type, root }: Layout, signal: AbortSignal): Promise<string[]> {
  if (type === 'plain') return [];
  const listed = await git(['remote', '-v'], { folder: root, signal });
  const urls = [...listed.toString().matchAll(/\t(.+) \(fetch\)/g)];
  return urls.map(([, url = '']) => url.replace(/^(https?:\/\/)[^/]*@/i, '$1'));
}

/**
 * A working copy, a folder in one, a bare repository or a plain folder, which is only ever read. The tip is the files
 * as they are on disk. Paths start at the working copy's root, as `git apply` takes them. It throws LookoutError.
 */
export async function openFolder(dir: string): Promise<Worktree> {
  const refusal = (why: string): LookoutError =>
    new LookoutError('input', { message: `Cannot read the repository ${JSON.stringify(dir)}: ${why}.` });
  if (/^\w+:\/\/|^[\w.-]+@[\w.-]+:/.test(dir)) {
    throw new LookoutError('input', { message: 'The repository must be a folder, not an address. Clone it first.' });
  }
  if (!existsSync(dir)) throw refusal('there is no such folder. Check the path');
  if (!statSync(dir).isDirectory()) throw refusal('it is a file. Name the folder that holds it');
  const layout = layoutOf(realpathSync(dir));
  const commits = commitsOf(layout);
  const signal = AbortSignal.timeout(OPENING_MS);
  const [remotes, origins] = await Promise.all([remotesOf(layout, signal), originsOf(layout, commits, signal)]).catch(
    (error: unknown) => {
      throw refusal(messageOf(error).replace(/\.$/, ''));
    },
  );
  const escaped = layout.inner.replace(/[*?[\]{}()!+@|]/g, '[$&]');
  return worktreeOver(
    {
      name: basename(layout.root),
      writable: [escaped ? `${escaped}/**` : '**'],
      addresses: [layout.root, ...remotes],
      origins,
      within: layout.inner,
    },
    commits,
  );
}
