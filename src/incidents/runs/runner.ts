import { messageOf } from '../../domain/errors.ts';
import type { RunHead } from '../../domain/run-queue.ts';
import type { Trajectory } from '../../domain/runs.ts';
import { type Claim, LeaseLost, type Transaction } from '../../domain/work.ts';
import type { Activity } from '../activity.ts';
import type { Occasion } from '../notify.ts';
import { createWorker, insist, renewEach, type Worker } from '../worker.ts';
import { decided, decisionMade, expiry } from './approval.ts';
import { type PerformOptions, perform } from './perform.ts';
import { skipStale } from './schedule.ts';
import { settle } from './settle.ts';

interface RunnerOptions extends PerformOptions, Omit<Occasion, 'now'> {
  /** Called when messages may have been stored. */
  onReport(): void;
}

/** Questions are then answered by code alone. */
const slotsWithoutModel = 4;

function isDue({ dueAt }: RunHead, now: number): boolean {
  return dueAt !== null && dueAt <= now;
}

/** Acts on the runs that have waited too long, for a person or for a slot. */
async function endWaits(tx: Transaction, occasion: Occasion): Promise<Activity[]> {
  const { now } = occasion;
  const activities: Activity[] = [];
  for (const run of await tx.runs.unfinished()) {
    if (!isDue(run, now)) continue;
    if (run.state === 'queued') await skipStale(tx, run, occasion);
    if (run.state !== 'waiting') continue;
    await tx.runs.save(decided(run, expiry(now)), now);
    activities.push(decisionMade(run, expiry(now)));
  }
  return activities;
}

async function claimRuns(claim: Claim, slots: number, options: RunnerOptions): Promise<RunHead[]> {
  const { store, observe } = options;
  const { now } = claim;
  // One of several clusters leaves a slot for the others, in case it hangs.
  const perCluster = options.clusters.length > 1 ? Math.max(1, slots - 1) : slots;
  // Most polls find nothing, and must not take the write lock to learn that.
  if (!(await store.runs.unfinished()).some((run) => run.state === 'queued' || isDue(run, now))) return [];
  const { activities, claimed } = await store.transact(async (tx) => ({
    activities: await endWaits(tx, { ...options, now }),
    claimed: await tx.runs.claim(claim, slots, perCluster),
  }));
  for (const activity of activities) observe(activity);
  return claimed;
}

async function work(claimed: RunHead, signal: AbortSignal, options: RunnerOptions): Promise<void> {
  const { store } = options;
  const run = await store.runs.get(claimed.id);
  if (!run) return;

  /** Uses up the approval before the call is made, so that no other attempt can make it again. */
  function checkpoint(trajectory: Trajectory): Promise<void> {
    return store.transact(async ({ runs }) => {
      const held = await runs.held(claimed);
      if (held.outcome) throw new LeaseLost();
      await runs.save({ ...held, decision: null }, Date.now(), { trajectory });
    });
  }

  const result = await perform(run, { signal, checkpoint }, options);
  const attempt = { claimed, result, stopping: signal.aborted };
  await insist(() => store.transact((tx) => settle(tx, attempt, { ...options, now: Date.now() })), signal);
  options.onReport();
}

/** Does the model's work, apart from the investigations, so that a slow model holds up none of them. */
export function createRunner(options: RunnerOptions): Worker {
  const { store, observe } = options;
  const slots = options.model?.concurrency ?? slotsWithoutModel;
  return createWorker<RunHead>({
    concurrency: slots,
    claim: (claim) => claimRuns(claim, slots, options),
    renew: renewEach(store, ({ runs }, run, until) => runs.renew(run, until)),
    run: (run, signal) => work(run, signal, options),
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
