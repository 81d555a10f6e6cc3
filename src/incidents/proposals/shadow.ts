import type { Worktree } from '../../domain/gitops.ts';
import type { ProposalRecord } from '../../domain/proposal-work.ts';
import type { Effect, Patch, Proposal } from '../../domain/proposals.ts';
import type { JournalEntry } from '../../domain/signals.ts';
import { listOf } from '../../domain/text.ts';
import { applySplices } from '../../remedy/patch/changes.ts';
import type { FlowOptions, Outcome } from './step.ts';

type Comparison = NonNullable<NonNullable<Proposal['shadow']>['comparison']>;
/** `what` names the files or fields that people changed. */
type Sight = { comparison: Comparison; what: string[] };

const attempts = 8;

async function inGit(patch: Patch, worktree: Worktree, signal: AbortSignal): Promise<Sight | undefined> {
  const tip = await worktree.tip(signal);
  if (tip.state !== 'present') return undefined;
  const what: string[] = [];
  let same = true;
  for (const file of patch.files) {
    const before = await worktree.read(patch.base.commit, file.path, signal);
    const after = await worktree.read(tip.value.commit, file.path, signal);
    if (before.state === 'unknown' || after.state === 'unknown') return undefined;
    if (before.value !== after.value) what.push(file.path);
    same &&= (after.value ?? null) === applySplices(before.value ?? null, file.splices);
  }
  return { comparison: same ? 'same' : what.length > 0 ? 'different' : 'nothing', what };
}

/** `entries` are newest first, so a field that was set and then set again counts by its last value. */
function wasDone({ action, fields }: Effect, entries: readonly JournalEntry[]): boolean {
  if (action === 'delete') return entries[0]?.action === 'deleted';
  if (action === 'create') return entries.some((entry) => entry.action === 'created');
  const made = entries.flatMap((entry) => entry.fields);
  return fields.length > 0 && fields.every(({ path, to }) => made.find((field) => field.path === path)?.to === to);
}

async function inCluster({ patch, cluster, createdAt }: Proposal, { journal }: FlowOptions): Promise<Sight> {
  const what = new Set<string>();
  let same = patch.effects.length > 0;
  for (const effect of patch.effects) {
    const all = await journal.about(cluster, effect.object);
    const entries = all.filter(({ at }) => Date.parse(at) >= Date.parse(createdAt));
    for (const { fields } of entries) for (const { path } of fields) what.add(path);
    if (entries.length > 0 && what.size === 0) what.add(effect.object.name);
    same &&= wasDone(effect, entries);
  }
  return { comparison: same ? 'same' : what.size > 0 ? 'different' : 'nothing', what: [...what] };
}

/** Compares a proposal of shadow mode with what people did, in Git and in the cluster, until the incident was over. */
export async function compare(record: ProposalRecord, options: FlowOptions, signal: AbortSignal): Promise<Outcome> {
  const { proposal, progress } = record;
  const worktree = options.worktrees.find(({ name }) => name === proposal.patch.repository);
  const git = worktree && (await inGit(proposal.patch, worktree, signal));
  const cluster = await inCluster(proposal, options);
  const unread = `The repository ${proposal.patch.repository} could not be read, to see what people did.`;
  const same = git?.comparison === 'same' || cluster.comparison === 'same';
  if (worktree && !git && !same && progress.failures < attempts) return { failed: unread };
  const what = [...(git?.what ?? []), ...cluster.what];
  const end = (comparison: Comparison | null, reason: string): Outcome => ({
    ...{ state: 'reported', reason, finished: true },
    proposal: { shadow: { comparison } },
  });
  if (same) return end('same', 'People made the same change.');
  if (what.length > 0) return end('different', `People made another change, to ${listOf(what)}.`);
  return git ? end('nothing', 'It ended with no change to the same files or objects.') : end(null, unread);
}
