import { messageOf } from '../domain/errors.ts';
import type { Channel, Delivery, Message, Outbox, Store } from '../domain/work.ts';
import type { Observe } from './activity.ts';
import { backoffMs, createWorker, insist, type Worker } from './worker.ts';

const concurrency = 8;
const leaseMs = 600_000;
const longestWaitMs = 3_600_000;
const giveUpAfterMs = 86_400_000;

function withinPatience(delivery: Delivery, message: Message, now: number): Delivery {
  if (delivery.outcome !== 'retry' || now - message.createdAt < giveUpAfterMs) return delivery;
  return { outcome: 'rejected', reason: `${delivery.reason} The message is a day old.` };
}

function settle(outbox: Outbox, message: Message, delivery: Delivery, now: number): Promise<void> {
  if (delivery.outcome === 'sent') return outbox.complete(message);
  if (delivery.outcome === 'rejected') return outbox.setAside(message, delivery.reason);
  const asked = Math.min(delivery.afterMs ?? 0, longestWaitMs);
  return outbox.retry(message, now + Math.max(asked, backoffMs(message.attempt)));
}

/** Empties one channel's outbox. Each channel has its own courier, so a dead one holds up no other. */
export function createCourier(
  name: string,
  send: Channel,
  { store, observe }: { store: Store; observe: Observe },
): Worker {
  async function run(message: Message, stopping: AbortSignal): Promise<void> {
    const attempted = await send(message, stopping);
    const now = Date.now();
    const delivery = stopping.aborted ? attempted : withinPatience(attempted, message, now);
    const incident = message.notification.incident.id;
    observe({ type: 'delivery', incident, channel: name, attempt: message.attempt, delivery });
    await insist(() => store.transact(({ outbox }) => settle(outbox, message, delivery, now)), stopping);
  }

  return createWorker<Message>({
    concurrency,
    claim: (limit) =>
      store.transact(({ outbox }) => outbox.claim(name, { limit, now: Date.now(), until: Date.now() + leaseMs })),
    run,
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
}
