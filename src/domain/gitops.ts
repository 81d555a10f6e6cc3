import type { Commit } from './git.ts';
import type { KubeObject } from './objects.ts';
import type { Read } from './reads.ts';

export interface SourceCommit extends Commit {
  /** The first parent, or null for the first commit. */
  parent: string | null;
  paths: string[];
}

/** One file's whole text before and after. Null where there is no such file. Not redacted, so never stored or shown. */
export interface FileEdit {
  path: string;
  before: string | null;
  after: string | null;
}

/** A place in a repository that yields objects. Paths are from the repository's root. */
export interface Origin {
  repository: string;
  type: 'plain' | 'kustomize' | 'helm';
  /** A folder, or one file. */
  path: string;
  /** For objects that name none. */
  namespace?: string;
  /** For Helm: in rising precedence, after the chart's own. */
  valuesFiles?: string[];
  release?: string;
  /** For Helm: what an Application or a HelmRelease sets itself, above the files. */
  values?: Record<string, unknown>;
  /** For Helm, when `path` holds only values: the chart is elsewhere, so nothing can be rendered. */
  foreignChart?: string;
  /** For plain manifests: whether folders below `path` count. Default: they do. */
  recurse?: boolean;
}

/** An origin that the configuration names. Without `clusters` it is for all. */
export type MappedOrigin = Omit<Origin, 'repository' | 'type'> & { type?: Origin['type']; clusters?: string[] };

/**
 * A configured repository, as it really is. A commit needs the exact bytes, so nothing here is redacted: whatever is
 * shown, stored or sent to a model must be. No method throws; `absent` means no such commit or file.
 */
export interface Worktree {
  name: string;
  /** Globs of the files that a proposal may change. */
  writable: readonly string[];
  /** Its url and the others by which a cluster may know it. */
  addresses: readonly string[];
  origins: readonly MappedOrigin[];
  /** The folder of a working copy that was named, from the root. */
  within?: string;
  /** The base branch and its newest commit, as of this call. Only this fetches, so ask once for each piece of work. */
  tip(signal: AbortSignal): Promise<Read<{ branch: string; commit: string }>>;
  /** Regular files only, at any depth, by their paths from the root. `under` is a folder or file; '' and '.' are the root. */
  list(commit: string, under: string, signal: AbortSignal): Promise<Read<string[]>>;
  /** A byte order mark and CRLF are kept. A file that is not UTF-8, or too large, is `unknown` and `unavailable`. */
  read(commit: string, path: string, signal: AbortSignal): Promise<Read<string>>;
  /** Newest first, along first parents from `commit`: those that touch any of `paths`, or all. */
  log(commit: string, paths: readonly string[], limit: number, signal: AbortSignal): Promise<Read<SourceCommit[]>>;
  /**
   * The objects that the origin yields at that commit, with `edits` applied. It contacts nothing. Those that name no
   * namespace get the origin's, unless their kind is known to have none. The obstacle of `unknown` tells why not:
   * - `not-configured`: the program, Helm or Kustomize, is not installed.
   * - `unavailable`: it is never rendered here, as with a remote base, a foreign chart or a size past the limits.
   * - `failed`, with `rejection`: the files are wrong. That and `reason` quote the program or parser, which may quote a
   *   secret in the files, so the caller redacts both.
   * - `failed` alone: a passing fault, such as a deadline.
   */
  render(
    commit: string,
    origin: Origin,
    edits: readonly FileEdit[],
    signal: AbortSignal,
    /** An earlier answer will not do, as when looking for a chart's random values. */
    fresh?: boolean,
  ): Promise<Read<KubeObject[]>>;
}

/** Where a live object comes from. */
export interface Located {
  worktree: Worktree;
  origin: Origin;
  base: { branch: string; commit: string };
  /** The object as the origin yields it at `base`. Undefined when that cannot be rendered, or no longer holds it. */
  rendered: KubeObject | undefined;
  /** The files that declare the Application or HelmRelease whose own values are `origin.values`. */
  valuesIn?: string[];
}

/** Every branch that Lookout writes begins so. */
export const branchPrefix = 'lookout/';

export interface Publication {
  /** After `branchPrefix`: letters, digits, `-`, `_` and `/`. A name gets one pull request ever, so each proposal has its own. */
  name: string;
  /** The base branch, and the commit on it that the edits were made against. */
  base: { branch: string; commit: string };
  edits: readonly FileEdit[];
  title: string;
  /** Markdown. */
  body: string;
  draft: boolean;
}

export interface Published {
  branch: string;
  /** Null with plain Git, which has no pull requests. */
  number: number | null;
  url: string | null;
  /** Without a pull request: how to know the change once the base branch holds it. A null `blob` is a deleted file. */
  change?: { base: { branch: string; commit: string }; files: { path: string; blob: string | null }[]; lines: string };
}

export type PullState = { state: 'open' } | { state: 'closed' } | { state: 'merged'; commit: string; at: string };

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  author: string;
  branch: string;
  /** Its newest commit. */
  head: string;
  /** Its branch is in another repository. */
  fork?: boolean;
}

/** A `reason` is one sentence with the next step, and holds no secret. */
export type ForgeReply<T> =
  | { outcome: 'done'; value: T }
  | { outcome: 'retry'; reason: string; afterMs?: number | undefined }
  | { outcome: 'rejected'; reason: string };

/** All that Lookout can do to a repository. There is no merge, and no write outside its own branches. Nothing throws. */
export interface Forge {
  /** Makes the branch and its pull request, or brings them up to date. Repeating it after a crash adds nothing. */
  publish(publication: Publication, signal: AbortSignal): Promise<ForgeReply<Published>>;
  /** Only reads: what an earlier `publish` left, even if it is merged or closed since. Null if nothing. */
  find(publication: Publication, signal: AbortSignal): Promise<ForgeReply<Published | null>>;
  state(published: Published, signal: AbortSignal): Promise<ForgeReply<PullState>>;
  /** The open ones. Plain Git has neither this nor `comment`. */
  pulls?(signal: AbortSignal): Promise<ForgeReply<PullRequest[]>>;
  /** Writes Lookout's one comment with this `marker` on a pull request, or updates it. */
  comment?(number: number, marker: string, markdown: string, signal: AbortSignal): Promise<ForgeReply<null>>;
}
