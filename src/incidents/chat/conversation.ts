import { setTimeout as sleep } from 'node:timers/promises';
import type { ChatEvent, ChatListener, ChatRoom } from '../../domain/chat.ts';
import type { Said } from '../../domain/chat-events.ts';
import { messageOf } from '../../domain/errors.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import { createWorker, renewEach, type Worker } from '../worker.ts';
import { type HandleOptions, handle } from './handle.ts';
import { type ChatUser, keep, wishesIn } from './hear.ts';

/** By channel name. */
export type Rooms = ReadonlyMap<string, { room: ChatRoom; settings: { users?: readonly ChatUser[] | undefined } }>;

interface ConversationOptions extends Omit<HandleOptions, 'users'> {
  /** Called when messages, runs or jobs may have been stored. */
  onHandled(): void;
}

const concurrency = 8;
const listenAgainMs = 5000;

async function listen(
  channel: string,
  room: ChatRoom,
  options: HandleOptions & { onHeard(): void },
  signal: AbortSignal,
): Promise<void> {
  const { store, users, redact, observe } = options;
  let mark: string | undefined;
  let told: string | undefined | null = null;

  function deaf(reason: string | undefined): void {
    if (signal.aborted || reason === told) return;
    told = reason;
    observe({ type: 'chat-listening', channel, reason: reason && createRedactor(redact).text(reason) });
  }

  async function heard(events: ChatEvent[], cursor?: string): Promise<void> {
    const wishes = wishesIn(events, users, redact);
    if (wishes.length === 0 && (cursor === undefined || cursor === mark)) return;
    await store.transact(async (tx) => {
      await keep(tx, channel, wishes, Date.now());
      if (cursor !== undefined) await tx.chatEvents.setCursor(channel, cursor);
    });
    mark = cursor ?? mark;
    if (wishes.length > 0) options.onHeard();
  }

  while (!signal.aborted) {
    try {
      mark = await store.chatEvents.cursor(channel);
      const listener: ChatListener = { cursor: mark, heard, deaf };
      deaf(undefined);
      await room.listen?.(listener, signal);
      deaf('The listener ended.');
    } catch (error) {
      deaf(messageOf(error));
    }
    await sleep(listenAgainMs, undefined, { signal }).catch(() => {});
  }
}

function converse(channel: string, room: ChatRoom, options: HandleOptions & ConversationOptions): Worker {
  const { store, observe } = options;
  const worker = createWorker<Said>({
    concurrency,
    // Most polls find nothing, and must not take the write lock to learn that.
    claim: async (claim) =>
      (await store.chatEvents.anyDue(channel, claim.now))
        ? store.transact(({ chatEvents }) => chatEvents.claim(channel, claim))
        : [],
    renew: renewEach(store, ({ chatEvents }, said, until) => chatEvents.hold(said, until)),
    run: (said, stopping) => handle(said, stopping, options).then(options.onHandled),
    onError: (error) => observe({ type: 'storage-failed', reason: messageOf(error) }),
  });
  const stopping = new AbortController();
  let listening: Promise<void> | undefined;
  return {
    wake() {
      if (stopping.signal.aborted) return;
      listening ??= listen(channel, room, { ...options, onHeard: worker.wake }, stopping.signal);
      worker.wake();
    },
    async stop(graceMs) {
      stopping.abort();
      await Promise.all([listening, worker.stop(graceMs)]);
    },
  };
}

/** A worker for each room that has users, which listens from its first waking. */
export function createConversations(rooms: Rooms, options: ConversationOptions): Worker[] {
  return [...rooms].flatMap(([channel, { room, settings }]) => {
    const { users = [] } = settings;
    return room.listen && users.length > 0 ? [converse(channel, room, { ...options, users })] : [];
  });
}
