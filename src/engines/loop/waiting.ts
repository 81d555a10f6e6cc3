import { unlessAborted } from '../../domain/abort.ts';

/** Ends early when the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await unlessAborted(signal, () => new Promise((resolve) => (timer = setTimeout(resolve, ms))));
  clearTimeout(timer);
}

/** As `unlessAborted`, with a time limit of its own, which may be infinite. */
export async function within<T>(
  ms: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const limit = new AbortController();
  const timer = Number.isFinite(ms) ? setTimeout(() => limit.abort(), ms) : undefined;
  const either = AbortSignal.any([signal, limit.signal]);
  try {
    return await unlessAborted(either, () => work(either));
  } finally {
    clearTimeout(timer);
  }
}
