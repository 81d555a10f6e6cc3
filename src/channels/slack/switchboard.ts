import { aborted, type Clock } from './clock.ts';
import { type Happening, happeningIn } from './events.ts';
import { keepSocket, type SlackApp } from './socket.ts';

interface Receiver {
  /** Rejects unless it was stored. */
  take(happening: Happening): Promise<void>;
  deaf(reason: string | undefined): void;
}

interface Line {
  receivers: Set<Receiver>;
  stop: AbortController;
  reason?: string | undefined;
  done: Promise<void>;
}

// Slack sends each event to just one of an app's sockets, and an app may have several tokens. So whichever socket
// gets an event hands it to its channel, and that takes one table for the whole process.
const seats = new Set<{ channel: string; receiver?: Receiver | undefined }>();
const lines = new Map<string, Line>();

async function route(payload: unknown): Promise<boolean> {
  const happening = happeningIn(payload);
  if (!happening) return true;
  const receivers = [...seats].filter(({ channel }) => channel === happening.channel).map(({ receiver }) => receiver);
  await Promise.all(receivers.map((receiver) => receiver?.take(happening)));
  return receivers.every(Boolean);
}

function openLine(app: SlackApp, clock: Clock): Line {
  const stop = new AbortController();
  function deaf(reason: string | undefined): void {
    line.reason = reason;
    for (const receiver of line.receivers) receiver.deaf(reason);
  }
  const line: Line = { receivers: new Set(), stop, done: keepSocket(app, { take: route, deaf }, clock, stop.signal) };
  lines.set(app.key, line);
  return line;
}

export interface Seat {
  listen(receiver: Receiver, signal: AbortSignal): Promise<void>;
  leave(): void;
}

/** From now on the channel's events are acknowledged only once it has them, even before it listens. */
export function takeSeat(channel: string, app: SlackApp, clock: Clock): Seat {
  const seat: { channel: string; receiver?: Receiver | undefined } = { channel };
  seats.add(seat);
  return {
    async listen(receiver, signal) {
      if (signal.aborted) return;
      const line = lines.get(app.key) ?? openLine(app, clock);
      seat.receiver = receiver;
      line.receivers.add(receiver);
      if (line.reason) receiver.deaf(line.reason);
      await aborted(signal);
      seat.receiver = undefined;
      line.receivers.delete(receiver);
      if (line.receivers.size) return;
      lines.delete(app.key);
      line.stop.abort();
      await line.done;
    },
    leave: () => void seats.delete(seat),
  };
}
