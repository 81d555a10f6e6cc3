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

  /** Does the work in its turn. Undefined if the signal aborts before then. */
  async hold<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | undefined> {
    await this.take(signal);
    try {
      return signal.aborted ? undefined : await work();
    } finally {
      this.release();
    }
  }
}
