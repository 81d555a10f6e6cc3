import { commitId, type RepositoryConfig } from '../../domain/git.ts';
import type { Worktree } from '../../domain/gitops.ts';
import type { ReadContext } from '../../domain/ports.ts';
import { History } from './history.ts';
import { mirrorOf, TIP } from './mirror.ts';
import { worktreeOver } from './port.ts';
import { GitFailure, git } from './run.ts';

/** Nothing is fetched until something is asked. */
export function openWorktree(config: RepositoryConfig, onCall: ReadContext['onCall'] = () => {}): Worktree {
  const mirror = mirrorOf(config);
  const bounded = (signal: AbortSignal): AbortSignal => AbortSignal.any([signal, AbortSignal.timeout(config.timeout)]);
  let history: History | undefined;
  let named: { branch: string; commit: string } | undefined;

  /** The default branch can be renamed or replaced, so it is asked for again whenever the tip has moved. */
  async function branchAt(commit: string, folder: string, signal: AbortSignal): Promise<string> {
    if (named?.commit === commit) return named.branch;
    const refs = await git(['ls-remote', '--symref', '--', config.url, 'HEAD'], { folder, signal, remote: config });
    const branch = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(refs.toString())?.[1];
    if (!branch) throw new GitFailure('it names no default branch. Set its branch');
    named = { branch, commit };
    return branch;
  }

  async function find(name: string, signal: AbortSignal): Promise<string | undefined> {
    if (!commitId.test(name)) return undefined;
    const held = await history?.resolve(name, signal);
    if (held) return held;
    const folder = await mirror.fresh({ signal, onCall });
    history ??= new History(folder);
    return history.resolve(name, signal);
  }

  const { name, url, writable = [], aliases = [], origins = [] } = config;
  return worktreeOver(
    { name, writable, addresses: [url, ...aliases], origins },
    {
      async tip(signal) {
        const folder = await mirror.current({ signal, onCall });
        history ??= new History(folder);
        const commit = await history.resolve(TIP, bounded(signal));
        if (!commit) throw new GitFailure('it has no such branch. Check its branch');
        return { branch: config.branch ?? (await branchAt(commit, folder, bounded(signal))), commit };
      },
      async files(commit, signal) {
        const id = await find(commit, signal);
        return id === undefined ? undefined : history?.files(id, bounded(signal));
      },
      async log(commit, paths, limit, signal) {
        const id = await find(commit, signal);
        return id === undefined ? undefined : history?.log(id, paths, limit, bounded(signal));
      },
    },
  );
}
