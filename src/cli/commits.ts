import type { RepositoryConfig } from '../domain/git.ts';
import type { ClusterSource } from '../domain/ports.ts';
import { withBlame } from '../incidents/blame-commit-source.ts';
import { openWorktree } from '../sources/git/worktree.ts';

const SERVER_PATIENCE_MS = 2000;
const COMMAND_PATIENCE_MS = 5000;

/** Lets reports name commits. A server fetches at once, so that its first report finds the mirrors warm. */
export function withCommits(
  cluster: ClusterSource,
  repositories: readonly RepositoryConfig[],
  serving: boolean,
): ClusterSource {
  const worktrees = repositories.map((repository) => openWorktree(repository));
  if (serving) for (const worktree of worktrees) void worktree.tip(new AbortController().signal);
  return withBlame(cluster, worktrees, serving ? SERVER_PATIENCE_MS : COMMAND_PATIENCE_MS);
}
