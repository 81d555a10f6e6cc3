import { useLayoutEffect, useState } from 'preact/hooks';

interface Signal<T> {
  get(): T;
  set(value: T): void;
  /** Returns the function that stops listening. */
  listen(listener: (value: T) => void): () => void;
}

/** A value that lives outside the component tree. */
export function signal<T>(initial: T): Signal<T> {
  const listeners = new Set<(value: T) => void>();
  let current = initial;
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of [...listeners]) listener(value);
    },
    listen(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export function useSignal<T>(source: Signal<T>): T {
  const [, show] = useState(source.get());
  useLayoutEffect(() => {
    show(source.get());
    return source.listen(show);
  }, [source]);
  return source.get();
}
