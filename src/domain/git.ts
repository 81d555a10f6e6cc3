import type { MappedOrigin } from './gitops.ts';
import type { Ref } from './objects.ts';
import type { ServiceConfig } from './services.ts';

/** `git` pushes a branch only, and `patch` writes a file. */
export const forgeTypes = ['github', 'gitlab', 'gitea', 'forgejo', 'git', 'patch'] as const;

export interface ForgeConfig {
  type: (typeof forgeTypes)[number];
  /** The API's address. By default it follows from the repository's url, as `project` does. */
  url?: string;
  /** Such as `org/gitops`. */
  project?: string;
  /** For `patch`, which needs it: an absolute path. */
  dir?: string;
}

/** `url` is an HTTP(S) address without credentials, or an absolute path. */
export interface RepositoryConfig extends ServiceConfig {
  name: string;
  /** Without it, the repository's default branch. */
  branch?: string;
  /** Globs of the files that a proposal may change. Without any, nothing is ever pushed. */
  writable?: string[];
  /** Without it, plain Git. */
  forge?: ForgeConfig;
  /** Other addresses by which a cluster knows it. */
  aliases?: string[];
  origins?: MappedOrigin[];
  reviewUpdates?: boolean;
}

/** `commit` is a commit id, by default the newest. `path` is literal and starts at the repository's root. */
export type GitQuery = { repository: string; commit?: string; path?: string } & (
  | { type: 'git-log' }
  /** The files that a commit changed, against its first parent. */
  | { type: 'git-commit' }
  /** A file, or the names in a folder. */
  | { type: 'git-file' }
  /** The files that hold `text`, in any letter case. */
  | { type: 'git-search'; text: string }
);

export interface Commit {
  id: string;
  at: string;
  author: string;
  subject: string;
}

/** Always whole: a secret is known by what surrounds it, so diffs and matches are made after redaction. */
export interface GitFile {
  path: string;
  /** Undefined when the commit deleted it. */
  text?: string;
  /** As it was in the commit's parent, if it was there. */
  before?: string;
  /** Why there is no text. */
  withheld?: string;
}

export interface GitAnswer {
  /** Newest first. For all but a log, the one that was read. */
  commits: Commit[];
  files: GitFile[];
  /** A folder's entries. Those that are folders end in a slash. */
  names?: string[];
  cut?: string;
}

/** The commit, in any repository, that gave an object's fields the values of a change made `at`. `hint` was applied then. */
export interface BlameQuery extends Ref {
  type: 'git-blame';
  at: string;
  hint?: string;
  fields: [path: string, from: string | null, to: string | null][];
}

export interface BlameAnswer extends GitAnswer {
  repository: string;
}

export const MAX_GIT_FILES = 40;

export const commitId = /^[\da-f]{7,64}$/i;

export function isRepositoryPath(path: string): boolean {
  return !/\p{Cc}/u.test(path) && path.split('/').every((part) => !['', '.', '..'].includes(part));
}
