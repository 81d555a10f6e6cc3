import { setMaxListeners } from 'node:events';
import { unlessAborted } from '../domain/abort.ts';
import { reasonFor } from '../domain/gap-kinds.ts';
import type { BlameAnswer, BlameQuery, GitFile } from '../domain/git.ts';
import type { FileEdit, Worktree } from '../domain/gitops.ts';
import type { Ref } from '../domain/objects.ts';
import type { ClusterSource, ReadContext } from '../domain/ports.ts';
import { queryKey } from '../domain/queries.ts';
import { absent, present, type Read, unknown } from '../domain/reads.ts';
import { duration } from '../domain/text.ts';
import { likeness } from '../remedy/locate/candidates.ts';
import { guiltyCommit } from '../remedy/locate/guilty.ts';
import { locate } from '../remedy/locate/locate.ts';
import type { ClusterReads } from '../remedy/locate/reads.ts';

const SEARCH_MS = 60_000;
const KEPT_MS = 60_000;
const MAX_SEARCHES = 8;
const MAX_KEPT = 200;
const MAX_FILES = 5;
const MAX_FILE_CHARACTERS = 256 * 1024;
/** Git's clock and the cluster's may differ. */
const SKEW_MS = 60_000;

function fileOf({ path, before, after }: FileEdit): GitFile {
  const [old, text] = [before, after].map((each) => each?.replace(/\r\n?/g, '\n'));
  const tooLarge = Math.max(old?.length ?? 0, text?.length ?? 0) > MAX_FILE_CHARACTERS;
  return tooLarge ? { path, withheld: 'it is too large' } : { path, before: old, text };
}

async function search(
  query: BlameQuery,
  cluster: ClusterSource,
  worktrees: readonly Worktree[],
  context: ReadContext,
): Promise<Read<BlameAnswer>> {
  const { namespace, group, kind, name, hint } = query;
  const object: Ref = { namespace, group, kind, name };
  const { signal } = context;
  const read: ClusterReads = {
    get: (ref) => cluster.get({ type: 'get', ...ref }, context),
    list: (type, within = '') => cluster.list({ type: 'list', ...type, namespace: within }, (item) => item, context),
  };
  const located = await locate({ object, cluster: cluster.name, worktrees, read, signal });
  if ('refused' in located) return located.passing ? unknown('unavailable', located.refused) : absent;
  const fields = query.fields.map(([path, from, to]) => ({ path, from, to }));
  if (fields.length === 0 && !hint) {
    // Nothing else ties the edit to Git, so the cluster must hold just what Git does.
    const live = (await read.get(object)).value;
    if (!live || !located.rendered || likeness([located.rendered], live).unlike > 0) return absent;
  }
  const guilty = await guiltyCommit({ located, object, fields, hint, signal });
  if (signal.aborted) return unknown('over-budget', 'The search for the commit behind the change ran out of time.');
  // A commit that came later only copied the change into Git.
  if (!guilty || Date.parse(guilty.commit.at) > Date.parse(query.at) + SKEW_MS) return absent;
  const { id, at, author, subject, paths } = guilty.commit;
  const files = guilty.edits.slice(0, MAX_FILES).map(fileOf);
  const cut = paths.length > files.length ? `${files.length} of ${paths.length} changed files` : undefined;
  return present({ repository: located.worktree.name, commits: [{ id, at, author, subject }], files, cut });
}

/**
 * The same cluster, which now also answers `git-blame`. No answer takes longer than `patienceMs`. A search that does goes
 * on for a later report, and until it ends no other report waits at all, so a dead host cannot hold up a queue.
 */
export function withBlame(cluster: ClusterSource, worktrees: readonly Worktree[], patienceMs: number): ClusterSource {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const searches = new Map<
    string,
    { done: Promise<Read<BlameAnswer>>; ended?: { at: number; read: Read<BlameAnswer> }; late?: true }
  >();
  const late = unknown(
    'over-budget',
    reasonFor(
      'commit-late',
      `${duration(patienceMs)}: Git is slow or busy. If this is its first fetch, "lookout doctor" completes it.`,
    ),
  );

  async function answer(query: BlameQuery, { signal, onCall }: ReadContext): Promise<Read<BlameAnswer>> {
    for (const [key, { ended }] of searches) {
      if (ended && (searches.size > MAX_KEPT || performance.now() - ended.at > KEPT_MS)) searches.delete(key);
    }
    const running = [...searches.values()].filter(({ ended }) => !ended);
    const key = queryKey(query);
    if (!searches.has(key) && running.length < MAX_SEARCHES) {
      const limit = AbortSignal.any([closing.signal, AbortSignal.timeout(SEARCH_MS)]);
      setMaxListeners(0, limit);
      const done: Promise<Read<BlameAnswer>> = search(query, cluster, worktrees, { signal: limit, onCall })
        .catch(() => unknown('unavailable', 'The search for the commit behind the change failed.'))
        .then((read) => {
          searches.set(key, { done, ended: { at: performance.now(), read } });
          return read;
        });
      searches.set(key, { done });
    }
    const own = searches.get(key);
    if (own?.ended) return own.ended.read;
    if (!own) return late;
    const patience = new AbortController();
    const waitMs = running.some((each) => each.late) ? 0 : patienceMs;
    const timer = setTimeout(() => patience.abort(), waitMs);
    const read = await unlessAborted(AbortSignal.any([signal, patience.signal]), () => own.done);
    clearTimeout(timer);
    if (!read && patience.signal.aborted && waitMs > 0) own.late = true;
    return read ?? late;
  }

  return {
    ...cluster,
    signals: (query, now, context) =>
      query.type === 'git-blame' ? answer(query, context) : cluster.signals?.(query, now, context),
    close() {
      closing.abort();
      cluster.close();
    },
  };
}
