import { messageOf } from '../domain/errors.ts';
import type { Channel, Delivery, Message, Outbox, Store } from '../domain/work.ts';
import type { Observe } from './activity.ts';
import { backoffMs, createWorker, insist, renewEach, type Worker } from './worker.ts';

const concurrency = 16;
const longestWaitMs = 3_600_000;
const giveUpAfterMs = 86_400_000;
/** The error's own text may hold the channel's address. */
const faulted: Delivery = { outcome: 'retry', reason: 'The message could not be prepared or sent.' };

function withinPatience(delivery: Delivery, message: Message, now: number): Delivery {
  if (delivery.outcome !== 'retry' || now - message.createdAt < giveUpAfterMs) return delivery;
  return { outcome: 'rejected', reason: `${delivery.reason} The message is a day old.` };
}

function settle(outbox: Outbox, message: Message, delivery: Delivery, now: number): Promise<void> {
  if (delivery.outcome === 'sent') return outbox.complete(message);
  if (delivery.outcome === 'rejected') return outbox.setAside(message, delivery.reason);
  const asked = Math.min(delivery.afterMs ?? 0, longestWaitMs);
  return outbox.retry(message, now + Math.max(asked, backoffMs(message.attempt)), asked > 0 ? now + asked : undefined);
}

/** Empties one channel's outbox. Each channel has its own courier, so a dead one holds up no other. */
export function createCourier(
  name: string,
  send: Channel,
  { store, observe }: { store: Store; observe: Observe },
): Worker {
  async function run(message: Message, stopping: AbortSignal): Promise<void> {
    const attempted = await send(message, stopping).catch(() => faulted);
    const now = Date.now();
    const delivery = stopping.aborted ? attempted : withinPatience(attempted, message, now);
    const incident = message.notification.incident.id;
    observe({ type: 'delivery', incident, channel: name, attempt: message.attempt, delivery });
    await insist(() => store.transact(({ outbox }) => settle(outbox, message, delivery, now)), stopping);
  }

  return createWorker<Message>({
    concurrency,
    claim: (claim) => store.transact(({ outbox }) => outbox.claim(name, claim)),
    renew: renewEach(store, ({ outbox }, message, until) => outbox.renew(message, until)),
    run,
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
