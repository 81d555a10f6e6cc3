import type { Portion } from './inbox-reader.ts';

/**
 * Shares the one thread between requests and background work. A sender that waits holds up its other alerts, while
 * an alert that is stored is safe, so during a rush of requests the work goes on in small slices.
 */
export interface Pace {
  requestArrived(): void;
  /** Has `wake` called once the requests pause. In a rush it is called after each gap, and at the end. */
  workArrived(): void;
  /** How much of the inbox to admit now. Undefined means none until the next slice. */
  portion(): Portion | undefined;
  /** How many of `wanted` investigations to start now. */
  share(wanted: number): number;
  stop(): void;
}

interface Rush {
  start: number;
  /** The kinds of work that have not had their slice since the last gap. */
  slices: Set<'admission' | 'investigation'>;
  timer: NodeJS.Timeout;
}

/** A rush begins with this many requests within one window, or with a window that has no pause. */
const rushRequests = 40;
const windowMs = 200;
/** It ends after two gaps in a row with fewer requests each. Gaps are counted, so a stalled process ends none. */
const quietRequests = 5;
const gapMs = 100;
/** Most rushes end sooner. Until then only critical alerts are admitted, and each kind of work gets one slice a gap. */
const patienceMs = 15_000;
/** A rush starts like a single request, so work waits for this short a pause. */
const pauseMs = 5;

export function createPace(wake: () => void): Pace {
  let arrivals = 0;
  let window = { start: Number.NEGATIVE_INFINITY, arrivals };
  let rush: Rush | undefined;
  let pause: NodeJS.Timeout | undefined;
  let stopped = false;

  function beginRush(): Rush {
    let [seen, quietGaps] = [arrivals, 0];
    const slices: Rush['slices'] = new Set();
    const timer = setInterval(() => {
      [seen, quietGaps] = [arrivals, arrivals - seen < quietRequests ? quietGaps + 1 : 0];
      slices.add('admission').add('investigation');
      if (quietGaps === 2) endRush();
      wake();
    }, gapMs);
    return { start: performance.now(), slices, timer };
  }

  function endRush(): void {
    clearInterval(rush?.timer);
    rush = undefined;
  }

  function awaitPause(since: number): void {
    const seen = arrivals;
    function look(): void {
      pause = undefined;
      if (rush || stopped) return;
      if (arrivals === seen) wake();
      else if (performance.now() - since < windowMs) awaitPause(since);
      else rush = beginRush();
    }
    // An immediate runs after the sockets have been read, so a stalled process does not take its stall for a pause.
    pause = setTimeout(() => setImmediate(look), pauseMs);
  }

  function isLasting({ start }: Rush): boolean {
    return performance.now() - start >= patienceMs;
  }

  return {
    requestArrived() {
      const now = performance.now();
      if (now - window.start >= windowMs) window = { start: now, arrivals };
      if (++arrivals - window.arrivals >= rushRequests && !stopped) rush ??= beginRush();
    },

    workArrived() {
      if (!rush && !pause) awaitPause(performance.now());
    },

    portion() {
      if (!rush) return { limit: 4, minSeverity: 'info' };
      if (isLasting(rush)) return { limit: 1, minSeverity: 'info' };
      return rush.slices.delete('admission') ? { limit: 1, minSeverity: 'critical' } : undefined;
    },

    share(wanted) {
      if (!rush) return wanted;
      return Math.min(wanted, isLasting(rush) || rush.slices.delete('investigation') ? 1 : 0);
    },

    stop() {
      stopped = true;
      clearTimeout(pause);
      endRush();
    },
  };
}
