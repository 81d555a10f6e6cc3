import { createHash } from 'node:crypto';
import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { RepositoryConfig } from '../../domain/git.ts';
import type { ReadContext } from '../../domain/ports.ts';
import { GitFailure, git, untilAborted } from './run.ts';

const FRESH_MS = 5000;

/** Where the mirror keeps the configured branch. */
export const TIP = 'refs/heads/mirrored';

/** Whoever can write to a repository's folder can make git run a program. */
function claim(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    const stats = lstatSync(folder);
    return stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o022) === 0));
  } catch {
    return false;
  }
}

export function cacheFolder(): string {
  const { XDG_CACHE_HOME: cache, HOME: home } = process.env;
  const base = cache || (home && join(home, '.cache'));
  const candidates = [
    base && resolve(base, 'lookout-git'),
    join(tmpdir(), `lookout-git-${process.getuid?.() ?? ''}`),
    resolve('.lookout-git'),
  ];
  const folder = candidates.find((each) => each && claim(each));
  if (!folder) throw new GitFailure('no folder for its mirror can be written to. Set XDG_CACHE_HOME');
  return folder;
}

export function remoteRef({ branch }: RepositoryConfig): string {
  return branch ? `refs/heads/${branch}` : 'HEAD';
}

/** A bare copy of one branch, with its whole history. It stays on disk, so a later fetch brings only what is new. */
export class Mirror {
  readonly config: RepositoryConfig;
  #latest: { done: Promise<string>; stop: AbortController; endedAt?: number } | undefined;

  constructor(config: RepositoryConfig) {
    this.config = config;
  }

  /** Its folder, once it is up to date. Callers share a fetch, which goes on when one of them gives up. */
  fresh({ signal, onCall }: ReadContext, maxAgeMs = FRESH_MS): Promise<string> {
    const endedAt = this.#latest?.endedAt ?? Number.POSITIVE_INFINITY;
    if (!this.#latest || performance.now() - endedAt >= maxAgeMs) {
      const [stop, start] = [new AbortController(), performance.now()];
      const timer = setTimeout(() => stop.abort(), this.config.timeout);
      const latest = { done: this.#fetch(stop.signal), stop, endedAt: undefined as number | undefined };
      const end = (status: number): void => {
        clearTimeout(timer);
        latest.endedAt = performance.now();
        onCall({
          source: 'git',
          method: 'FETCH',
          path: this.config.name,
          status,
          ms: Math.round(latest.endedAt - start),
        });
      };
      latest.done.then(
        () => end(200),
        () => end(0),
      );
      this.#latest = latest;
    }
    return untilAborted(this.#latest.done, signal);
  }

  /** As `fresh`, but by a fetch that begins after this call: one under way may have missed the newest commit. */
  async current(context: ReadContext): Promise<string> {
    await untilAborted(Promise.allSettled([this.#latest?.done]), context.signal);
    return this.fresh(context, 0);
  }

  /** Ends a fetch that is under way. */
  close(): void {
    this.#latest?.stop.abort();
  }

  async #fetch(signal: AbortSignal): Promise<string> {
    const { config } = this;
    const key = createHash('sha256')
      .update(`${config.url}\n${remoteRef(config)}`)
      .digest('hex');
    const folder = join(cacheFolder(), key.slice(0, 24));
    if (!claim(folder)) throw new GitFailure('the folder of its mirror cannot be written to');
    await git(['init', '--bare', '--quiet'], { folder, signal });
    const options = ['--quiet', '--no-tags', '--no-write-fetch-head'];
    await git(['fetch', ...options, '--', config.url, `+${remoteRef(config)}:${TIP}`], {
      folder,
      signal,
      remote: config,
    });
    return folder;
  }
}

const mirrors = new WeakMap<RepositoryConfig, Mirror>();

/** All clusters share one mirror of a repository. */
export function mirrorOf(config: RepositoryConfig): Mirror {
  const mirror = mirrors.get(config) ?? new Mirror(config);
  mirrors.set(config, mirror);
  return mirror;
}
