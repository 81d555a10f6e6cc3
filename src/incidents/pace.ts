import type { Portion } from './inbox-reader.ts';

/**
 * Shares the one thread between requests and background work. A sender that waits holds up its other alerts, while
 * an alert that is stored is safe, so during a rush of requests the work goes on in small slices.
 */
export interface Pace {
  requestArrived(): void;
  /** Has `wake` called once the requests pause, and in a rush once a slice until it is over. */
  workArrived(): void;
  /** How much of the inbox to admit now. Undefined means none until the next slice. */
  portion(): Portion | undefined;
  /** How many of `wanted` investigations to start now. */
  share(wanted: number): number;
  stop(): void;
}

/** A rush is this many requests within one window. It is over when that has not happened for `lullMs`. */
const rushRequests = 40;
const windowMs = 200;
const lullMs = 300;
/** Most rushes end sooner. Until then only critical alerts are admitted, and each kind of work gets one slice a gap. */
const patienceMs = 5000;
const sliceGapMs = 100;
/** A rush starts like a single request, so work waits for this short a pause, though never longer than a window. */
const pauseMs = 5;

export function createPace(wake: () => void): Pace {
  const clock = (): number => performance.now();
  let timer: NodeJS.Timeout | undefined;
  let arrivals = 0;
  const window = { start: Number.NEGATIVE_INFINITY, requests: 0 };
  const rush = { start: 0, end: Number.NEGATIVE_INFINITY };
  const nextSlice = { admission: 0, investigation: 0 };
  const isRush = (): boolean => clock() < rush.end;
  const isPatient = (): boolean => clock() - rush.start < patienceMs;

  function takeSlice(kind: keyof typeof nextSlice): boolean {
    if (clock() < nextSlice[kind]) return false;
    nextSlice[kind] = clock() + sliceGapMs;
    return true;
  }

  function schedule(since: number): void {
    const seen = arrivals;
    function onTime(): void {
      timer = undefined;
      const mayBeRush = !isRush() && arrivals !== seen && clock() - since < windowMs;
      if (!mayBeRush) wake();
      if (mayBeRush || isRush()) schedule(since);
    }
    timer ??= setTimeout(onTime, isRush() ? sliceGapMs + 1 : pauseMs);
  }

  return {
    workArrived: () => schedule(clock()),
    stop: () => clearTimeout(timer),

    requestArrived() {
      arrivals++;
      const now = clock();
      if (now - window.start >= windowMs) Object.assign(window, { start: now, requests: 0 });
      if (++window.requests < rushRequests) return;
      if (now >= rush.end) rush.start = now;
      rush.end = now + lullMs;
    },

    portion() {
      if (!isRush()) return { limit: 4, minSeverity: 'info' };
      if (!isPatient()) return { limit: 1, minSeverity: 'info' };
      return takeSlice('admission') ? { limit: 1, minSeverity: 'critical' } : undefined;
    },

    share(wanted) {
      if (!isRush()) return wanted;
      return Math.min(wanted, !isPatient() || takeSlice('investigation') ? 1 : 0);
    },
  };
}
