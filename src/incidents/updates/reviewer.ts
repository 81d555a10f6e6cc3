import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { stoppable } from '../../domain/abort.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Forge, ForgeReply } from '../../domain/gitops.ts';
import type { ClusterSource } from '../../domain/ports.ts';
import type { UpdateTurn } from '../../domain/update-turns.ts';
import type { Store } from '../../domain/work.ts';
import { Gate } from '../../evidence/gate.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { readsThrough } from '../../remedy/locate/reads.ts';
import { MAX_PACKAGES, reviewComment } from '../../remedy/updates/comment.ts';
import { type Inventory, takeInventory } from '../../remedy/updates/inventory.ts';
import { updatesIn } from '../../remedy/updates/renovate.ts';

export interface ReviewerOptions {
  store: Pick<Store, 'transact'>;
  /** By the name of their repository. */
  forges: ReadonlyMap<string, Pick<Forge, 'pulls' | 'comment'>>;
  clusters: readonly ClusterSource[];
  redact: readonly RegExp[];
  /** With a reason if it was not reviewed. */
  tell(review: { repository?: string; pull?: number; reason?: string }): void;
  now(): number;
  /** The rest after each comment. */
  pauseMs: number;
}

const minute = 60_000;
const everyMs = 5 * minute;
const clusterMs = minute;
/** A turn is ended well before its claim is, so two replicas never write at once. */
const turnMs = 4 * minute;
const claimMs = 5 * minute;
/** 360 an hour, where GitHub allows 500. */
const commentsPerTurn = 30;

async function inventoryOf({ clusters, redact }: ReviewerOptions, stopping: AbortSignal): Promise<Inventory> {
  const signal = AbortSignal.any([stopping, AbortSignal.timeout(clusterMs)]);
  const all = await Promise.all(
    clusters.map((cluster) =>
      takeInventory(cluster.name, readsThrough(new Gate({ cluster, redact, signal }))).catch(
        (): Inventory => ({ uses: [], gaps: [`Cluster ${cluster.name} could not be read.`] }),
      ),
    ),
  );
  return { uses: all.flatMap(({ uses }) => uses), gaps: all.flatMap(({ gaps }) => gaps) };
}

function waitAfter(reply: ForgeReply<unknown>): number {
  return reply.outcome === 'retry' ? Math.min(Math.max(reply.afterMs ?? 0, everyMs), 60 * minute) : everyMs;
}

/** Keeps `turn.written` true as it goes, and yields how long to wait for the next turn. */
async function takeTurn(
  turn: UpdateTurn,
  inventory: () => Promise<Inventory>,
  { forges, redact, tell, pauseMs }: ReviewerOptions,
  signal: AbortSignal,
): Promise<number> {
  const { repository, written } = turn;
  const forge = forges.get(repository);
  if (!forge?.pulls || !forge.comment) return everyMs;
  const open = await forge.pulls(signal);
  if (open.outcome !== 'done') {
    tell({ repository, reason: open.reason });
    return waitAfter(open);
  }
  const numbers = new Set(open.value.map(({ number }) => String(number)));
  for (const number of Object.keys(written)) if (!numbers.has(number)) delete written[number];
  let sent = 0;
  for (const pull of open.value) {
    const found = updatesIn(pull, MAX_PACKAGES);
    if (found.total === 0) continue;
    const markdown = reviewComment(found, await inventory(), createRedactor(redact));
    if (signal.aborted || sent === commentsPerTurn) break;
    const digest = createHash('sha256').update(markdown).digest('base64url');
    if (written[pull.number] === digest) {
      // Lets alerts in between two long bodies.
      await sleep(0);
      continue;
    }
    delete written[pull.number];
    const reply = await forge.comment(pull.number, 'update-review', markdown, signal);
    tell({ repository, pull: pull.number, ...('reason' in reply && { reason: reply.reason }) });
    if (reply.outcome === 'retry') return waitAfter(reply);
    if (reply.outcome === 'done') {
      written[pull.number] = digest;
      sent += 1;
    }
    await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
  }
  return everyMs;
}

/** Reviews the repositories that are due. The clusters are read at most once for all, and only if there is an update. */
export async function reviewDue(options: ReviewerOptions, stopping: AbortSignal): Promise<void> {
  const { store, forges, now, tell } = options;
  let taken: Promise<Inventory> | undefined;
  function inventory(): Promise<Inventory> {
    taken ??= inventoryOf(options, stopping);
    return taken;
  }
  for (const repository of forges.keys()) {
    if (stopping.aborted) return;
    const signal = AbortSignal.any([stopping, AbortSignal.timeout(turnMs)]);
    const start = now();
    const turn = await store.transact((tx) => tx.updateTurns.claim(repository, start, start + claimMs));
    if (!turn) continue;
    const waitMs = await takeTurn(turn, inventory, options, signal).catch((error: unknown) => {
      tell({ repository, reason: messageOf(error) });
      return everyMs;
    });
    const dueAt = Math.round(now() + (stopping.aborted ? 0 : waitMs));
    await store.transact((tx) => tx.updateTurns.settle(turn, dueAt));
  }
}

/** Keeps a review on each of Renovate's pull requests, until stopped. Every replica may run it. */
export function keepReviewing(options: ReviewerOptions): { stop(): Promise<void> } {
  return stoppable(async (signal) => {
    while (!signal.aborted && options.forges.size > 0) {
      await reviewDue(options, signal).catch((error: unknown) => options.tell({ reason: messageOf(error) }));
      await sleep(minute, undefined, { signal }).catch(() => undefined);
    }
  });
}
