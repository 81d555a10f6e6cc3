import type { Portion } from './inbox-reader.ts';

/**
 * Shares the one thread between requests and background work. A sender that waits holds up its other alerts, while
 * an alert that is stored is safe, so during a rush of requests the work goes on in small slices.
 */
export interface Pace {
  requestArrived(): void;
  isRush(): boolean;
  /** How much of the inbox to admit now. Undefined means none until the next slice. */
  portion(): Portion | undefined;
  /** How many of `wanted` investigations to start now. */
  share(wanted: number): number;
}

/** A rush is this many requests within one window. It is over when that has not happened for `lullMs`. */
const rushRequests = 40;
const windowMs = 100;
const lullMs = 300;
/** Most rushes end sooner. Until then only critical alerts are admitted, and each kind of work gets one slice a gap. */
const patienceMs = 5000;
export const sliceGapMs = 100;

export function createPace(clock: () => number = () => performance.now()): Pace {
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

  return {
    isRush,

    requestArrived() {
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
