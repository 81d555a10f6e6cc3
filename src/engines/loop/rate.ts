import { pause } from './waiting.ts';

const MINUTE_MS = 60_000;
/** A request under way may turn out cheaper than booked, so those who wait look again this often. */
const LOOK_AGAIN_MS = 1000;

export interface TokenRate {
  /**
   * Waits until the last minute has room, and books the tokens. Call the result with what was really used.
   * Undefined if the signal aborts first. More than a minute's worth waits for an empty minute.
   */
  book(tokens: number, signal: AbortSignal): Promise<((used: number) => void) | undefined>;
}

export function tokenRate(perMinute: number): TokenRate {
  let bookings: { at: number; tokens: number }[] = [];

  function hasRoom(tokens: number): boolean {
    bookings = bookings.filter(({ at }) => at > Date.now() - MINUTE_MS);
    const booked = bookings.reduce((sum, booking) => sum + booking.tokens, 0);
    return booked === 0 || booked + tokens <= perMinute;
  }

  return {
    async book(tokens, signal) {
      while (!signal.aborted && !hasRoom(tokens)) await pause(LOOK_AGAIN_MS, signal);
      if (signal.aborted) return undefined;
      const booking = { at: Date.now(), tokens };
      bookings.push(booking);
      return (used) => {
        booking.tokens = used;
      };
    },
  };
}
