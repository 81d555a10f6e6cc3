/** Lets a fixed number of callers work at once, first come first served. */
export class Turns {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(limit: number) {
    this.#free = limit;
  }

  /** Also resolves when the signal aborts. Either way, the caller must `release`. */
  async take(signal: AbortSignal): Promise<void> {
    if (this.#free > 0 || signal.aborted) {
      this.#free--;
      return;
    }
    await new Promise<void>((resolve) => {
      const start = (): void => {
        this.#free--;
        this.#waiting.delete(start);
        signal.removeEventListener('abort', start);
        resolve();
      };
      this.#waiting.add(start);
      signal.addEventListener('abort', start);
    });
  }

  release(): void {
    if (++this.#free > 0) this.#waiting.values().next().value?.();
  }
}

/** Stops waiting for work that other callers share, without ending it. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
