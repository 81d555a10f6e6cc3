export interface TimeLimit {
  restart(): void;
  clear(): void;
}

const lookMs = 200;
const idleEnoughMs = 20;
const longestFactor = 6;

export function strictLimit(ms: number, expire: () => void): TimeLimit {
  const timer = setTimeout(expire, ms);
  return { restart: () => timer.refresh(), clear: () => clearTimeout(timer) };
}

/**
 * For a process that is busy with many clusters, where an answer may have come and wait its turn. Once the time is up,
 * it expires as soon as the process has had a moment with nothing to do, and at the latest after six times as long.
 */
export function patientLimit(ms: number, expire: () => void): TimeLimit {
  let looking: NodeJS.Timeout | undefined;
  function look(leftMs: number): void {
    const { idle } = performance.eventLoopUtilization();
    const from = Date.now();
    looking = setTimeout(() => {
      const left = leftMs - Math.max(lookMs, Date.now() - from);
      if (left <= 0 || performance.eventLoopUtilization().idle - idle >= idleEnoughMs) expire();
      else look(left);
    }, lookMs);
  }
  const timer = setTimeout(look, ms, ms * (longestFactor - 1));
  return {
    restart() {
      clearTimeout(looking);
      timer.refresh();
    },
    clear() {
      clearTimeout(looking);
      clearTimeout(timer);
    },
  };
}
