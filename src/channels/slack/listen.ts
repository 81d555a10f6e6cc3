import type { ChatEvent, ChatListener } from '../../domain/chat.ts';
import type { HttpService } from '../../domain/http.ts';
import { call } from './api.ts';
import type { Happening } from './events.ts';
import { reasonOf } from './failures.ts';
import { remember } from './recent.ts';
import type { Seat } from './switchboard.ts';

/** Hands one channel's events to the listener, each once, and in the order in which they came. */
export function listenAt(seat: Seat, http: HttpService, listener: ChatListener, signal: AbortSignal): Promise<void> {
  const stored = new Map<string, true>();
  const trouble: { socket?: string | undefined; token?: string | undefined } = {};
  let self: string | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  function report(part: keyof typeof trouble, reason: string | undefined): void {
    trouble[part] = reason;
    listener.deaf(trouble.socket ?? trouble.token);
  }

  async function whoAmI(): Promise<string> {
    if (self) return self;
    const result = await call(http, signal, ({ auth }) => auth.test());
    if ('value' in result) self = result.value.user_id;
    const reason = 'value' in result ? undefined : `token: ${reasonOf(result)}`;
    if (reason !== trouble.token && !signal.aborted) report('token', reason);
    if (!self) throw new Error("Lookout's own user is not known.");
    return self;
  }

  async function store(happening: Happening): Promise<void> {
    // A mention comes twice if the app is also subscribed to `app_mention`.
    const events: ChatEvent[] = happening.eventsFor(await whoAmI()).filter(({ id }) => !stored.has(id));
    if (events.length) await listener.heard(events);
    for (const { id } of events) remember(stored, id, true);
  }

  function take(happening: Happening): Promise<void> {
    const taken = turn.then(() => store(happening));
    turn = taken.catch(() => {});
    return taken;
  }

  return seat.listen({ take, deaf: (reason) => report('socket', reason) }, signal);
}
