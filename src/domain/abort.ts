/** What the work gives, or undefined once the signal aborts. Work that ignores the signal is left behind. */
export function unlessAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    const leave = (): void => resolve(undefined);
    signal.addEventListener('abort', leave, { once: true });
    new Promise<T>((start) => start(work()))
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', leave));
  });
}

/** Starts the work at once. `stop` aborts its signal, and waits for it to end. */
export function stoppable(work: (signal: AbortSignal) => Promise<void>): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const ended = work(stopping.signal);
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}
