import { setTimeout as sleep } from 'node:timers/promises';
import { stoppable } from '../domain/abort.ts';
import { messageOf } from '../domain/errors.ts';
import type { Store } from '../domain/work.ts';
import type { Observe } from './activity.ts';

interface Options {
  store: Store;
  /** The names of the configured channels. */
  channels: readonly string[];
  retentionMs: number;
  observe: Observe;
}

const batch = 100;
/** Lets alerts have the database between batches. */
const restMs = 20;
const everyMs = 300_000;
/** Long enough to undo a mistake in the configuration, and for a rollout in which replicas differ on the channels. */
const unclaimedMs = 3_600_000;

/** Deletes what is past its retention, and sets aside the messages that no channel will take, until stopped. */
export function keepHouse({ store, channels, retentionMs, observe }: Options): { stop(): Promise<void> } {
  async function tidy(now: number): Promise<number> {
    const stray = { except: channels, before: now - unclaimedMs, limit: batch };
    const abandoned = await store.transact(({ outbox }) => outbox.abandon(stray));
    return abandoned + (await store.prune(now - retentionMs, batch));
  }

  return stoppable(async (signal) => {
    while (!signal.aborted) {
      const done = await tidy(Date.now()).catch((error: unknown) =>
        observe({ type: 'storage-failed', reason: messageOf(error) }),
      );
      const waitMs = done ? restMs : Math.min(everyMs, Math.max(retentionMs, 1000));
      await sleep(waitMs, undefined, { signal }).catch(() => undefined);
    }
  });
}
