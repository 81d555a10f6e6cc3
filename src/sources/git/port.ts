import { createHash } from 'node:crypto';
import { messageOf } from '../../domain/errors.ts';
import type { SourceCommit, Worktree } from '../../domain/gitops.ts';
import type { KubeObject } from '../../domain/objects.ts';
import { absent, present, type Read, unknown } from '../../domain/reads.ts';
import { Recent } from './recent.ts';
import { render } from './render/render.ts';
import {
  exactText,
  filesUnder,
  isSafePath,
  load,
  Obstructed,
  refuseBehindLink,
  type Snapshot,
  tidy,
  withEdits,
} from './snapshot.ts';

const MAX_COMMITS = 1000;
const KEPT_CHARACTERS = 8 * 2 ** 20;

/** Where a worktree's files come from. Undefined means no such commit, and any method may throw. */
export interface Commits {
  tip(signal: AbortSignal): Promise<{ branch: string; commit: string }>;
  files(commit: string, signal: AbortSignal): Promise<Snapshot | undefined>;
  log(
    commit: string,
    paths: readonly string[],
    limit: number,
    signal: AbortSignal,
  ): Promise<SourceCommit[] | undefined>;
}

type Identity = Pick<Worktree, 'name' | 'writable' | 'addresses' | 'origins' | 'within'>;

export function worktreeOver(identity: Identity, commits: Commits): Worktree {
  // As JSON, so that each caller gets objects of its own.
  const rendered = new Recent<string>(KEPT_CHARACTERS, ({ length }) => length + 200);

  async function attempt<T>(work: () => Promise<T | undefined>): Promise<Read<T>> {
    try {
      const value = await work();
      return value === undefined ? absent : present(value);
    } catch (error) {
      if (error instanceof Obstructed) return error.read;
      return unknown('failed', `Repository ${identity.name} could not be read: ${messageOf(error)}.`);
    }
  }

  return {
    ...identity,
    tip: (signal) => attempt(() => commits.tip(signal)),
    list: (commit, under, signal) =>
      attempt(async () => {
        const files = await commits.files(commit, signal);
        return files && filesUnder(files, tidy(under));
      }),
    read: (commit, path, signal) =>
      attempt(async () => {
        const files = await commits.files(commit, signal);
        if (files) refuseBehindLink(files, path);
        const bytes = files?.sizes.has(path) ? (await load(files, [path], signal)).get(path) : undefined;
        return bytes && exactText(path, bytes);
      }),
    log: (commit, paths, limit, signal) =>
      attempt(async () => {
        const tidied = paths.map(tidy);
        const narrowed = tidied.includes('') ? [] : tidied;
        if (!narrowed.every(isSafePath)) return undefined;
        return commits.log(commit, narrowed, Math.max(0, Math.min(Math.floor(limit), MAX_COMMITS)), signal);
      }),
    render: (commit, origin, edits, signal, fresh) =>
      attempt(async (): Promise<KubeObject[] | undefined> => {
        const asked = JSON.stringify([commit, origin, edits.map(({ path, after }) => [path, after])]);
        const key = createHash('sha256').update(asked).digest('hex');
        const kept = rendered.get(key);
        if (kept && !fresh) return JSON.parse(kept);
        const files = await commits.files(commit, signal);
        if (!files) return undefined;
        const objects = await render(withEdits(files, edits), origin, signal);
        // An origin whose last file the edits delete yields nothing, which is not the same as no origin.
        if (!objects) return filesUnder(files, tidy(origin.path)).length > 0 ? [] : undefined;
        return JSON.parse(rendered.set(key, JSON.stringify(objects)));
      }),
  };
}
