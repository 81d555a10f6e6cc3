import { unlessAborted } from '../../domain/abort.ts';

export interface Slots {
  /** Does the work once a slot is free, in order of arrival. Undefined if the signal aborts before then. */
  hold<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | undefined>;
}

export function slots(size: number): Slots {
  const queue = new Set<() => void>();
  let free = size;

  function release(): void {
    const [next] = queue;
    if (!next) return void free++;
    queue.delete(next);
    next();
  }

  async function acquire(signal: AbortSignal): Promise<boolean> {
    if (signal.aborted) return false;
    if (free > 0) {
      free--;
      return true;
    }
    let wake = (): void => {};
    const turn = new Promise<void>((resolve) => (wake = resolve));
    queue.add(wake);
    await unlessAborted(signal, () => turn);
    // Whoever has left the queue was handed a slot, even if the signal aborted in the same moment.
    return !queue.delete(wake);
  }

  return {
    async hold(signal, work) {
      if (!(await acquire(signal))) return undefined;
      try {
        return signal.aborted ? undefined : await work();
      } finally {
        release();
      }
    },
  };
}
