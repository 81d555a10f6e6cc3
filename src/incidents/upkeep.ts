import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../domain/errors.ts';
import type { Transaction } from '../domain/work.ts';
import type { Observe } from './activity.ts';
import { tellEnd } from './notify.ts';
import { type Alertmanager, expire, type ReconcileOptions, reconcile } from './reconcile.ts';

export interface UpkeepOptions extends ReconcileOptions {
  /** By the name of their cluster. Clusters that share one have the same function. */
  alertmanagers?: ReadonlyMap<string, Alertmanager>;
  observe: Observe;
}

const tickMs = 500;
const reconcileEveryMs = 15_000;
const pageSize = 200;

async function actOnDue(tx: Transaction, options: ReconcileOptions): Promise<void> {
  const now = Date.now();
  for (const id of await tx.incidents.due(now, pageSize)) {
    const head = await tx.incidents.head(id);
    if (!head) continue;
    head.dueAt = null;
    // A retry must not hold up an alert that nobody has heard of.
    if (head.resolvedAt === null) await tx.queue.enqueue(id, head.retries > 0 ? 'info' : head.severity, now);
    else await tellEnd(tx, head, { ...options, now });
    await tx.incidents.save(head, now);
  }
}

/** Starts a page of the investigations, and tells of the ends, that were put off until now. True if any was. */
export async function runDue(options: ReconcileOptions): Promise<boolean> {
  const { store } = options;
  const any = (await store.incidents.due(Date.now(), 1)).length > 0;
  if (any) await store.transact((tx) => actOnDue(tx, options));
  return any;
}

/** Does what time alone brings about, until the signal aborts. Every replica may run it. */
export async function keepUp(options: UpkeepOptions, signal: AbortSignal, onWork: () => void): Promise<void> {
  const { observe, alertmanagers = new Map<string, Alertmanager>() } = options;
  const unasked = new Set(alertmanagers.values());
  setMaxListeners(0, signal);

  async function repeat(everyMs: number, step: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      await step().catch((error: unknown) => observe({ type: 'storage-failed', reason: messageOf(error) }));
      await sleep(everyMs, undefined, { signal }).catch(() => {});
    }
  }

  async function tick(): Promise<void> {
    if (await runDue(options)) onWork();
    // After a long stop every alert looks forgotten, until its Alertmanager has been asked.
    if (unasked.size === 0) await expire(options);
  }

  /** One answer serves all of its clusters. */
  async function ask(shared: Alertmanager): Promise<void> {
    const askedAt = Date.now();
    let answer: ReturnType<Alertmanager> | undefined;
    function alertmanager(): ReturnType<Alertmanager> {
      answer ??= shared(signal);
      return answer;
    }
    for (const [cluster, its] of alertmanagers) {
      if (its === shared) await reconcile({ cluster, alertmanager, askedAt }, signal, options);
    }
    unasked.delete(shared);
  }

  await Promise.all([repeat(tickMs, tick), ...[...unasked].map((each) => repeat(reconcileEveryMs, () => ask(each)))]);
}
