import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Session } from '../../src/domain/views.ts';
import { changes } from './live.ts';
import { signal, useSignal } from './signal.ts';

export const sessionPath = '/ui/api/session';
const readTimeoutMs = 20_000;

export class ApiError extends Error {
  /** 0 when no answer came. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

type Standing =
  { state: 'unknown'; error?: ApiError } | { state: 'out'; notice?: string } | { state: 'in'; session: Session };

export const standing = signal<Standing>({ state: 'unknown' });

/** Only for what is shown after sign-in. */
export function useSession(): Session {
  const now = useSignal(standing);
  const last = useRef<Session | undefined>(undefined);
  if (now.state === 'in') last.current = now.session;
  if (!last.current) throw new Error('Nobody is signed in.');
  return last.current;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function refusal(status: number, body: unknown): ApiError {
  const { message, error } = (body ?? {}) as { message?: unknown; error?: unknown };
  const said = [message, error].find((text) => typeof text === 'string');
  return new ApiError(status, said ?? `The server answered with status ${status}. Try again, or check its log.`);
}

function unreachable(): never {
  throw new ApiError(0, 'Cannot reach the Lookout server. Check it, and your network.');
}

/** Rejects with an `ApiError` whose message is fit to show. A 401 also brings back the sign-in form. */
export async function send<T>(method: string, path: string, body?: unknown): Promise<T> {
  const response = await fetch(path, {
    method,
    headers: { 'X-Lookout': '1', ...(body !== undefined && { 'Content-Type': 'application/json' }) },
    body: body === undefined ? null : JSON.stringify(body),
    signal: method === 'GET' ? AbortSignal.timeout(readTimeoutMs) : null,
  }).catch(unreachable);
  const text = await response.text().catch(unreachable);
  const answer = parsed(text);
  if (response.status === 401 && standing.get().state === 'in') {
    standing.set({ state: 'out', notice: 'Your session has ended. Sign in to go on where you were.' });
  }
  if (!response.ok) throw refusal(response.status, answer);
  if (text && answer === undefined) {
    throw new ApiError(response.status, 'The answer was not from Lookout. Reload the page, or check the proxy.');
  }
  return answer as T;
}

interface Reading<T> {
  /** After a failure, the last answer stays: show it as stale. */
  data: T | undefined;
  error: ApiError | undefined;
  /** Until the first answer for this path. */
  loading: boolean;
  reload(): void;
}

interface ReadOptions {
  /** Read again whenever incidents or runs change. */
  live?: boolean;
  /** Keep the previous path's data until the new path answers, as a search does. */
  keep?: boolean;
}

/** A null path reads nothing. */
export function useApi<T>(path: string | null, { live = false, keep = false }: ReadOptions = {}): Reading<T> {
  const [last, setLast] = useState<{ path?: string; data?: T | undefined; error?: ApiError }>({});
  const reader = useRef<(() => void) | undefined>(undefined);

  useLayoutEffect(() => {
    if (path === null) return;
    let [wanted, busy, again] = [true, false, false];

    /** One request at a time, so a storm of changes neither piles them up nor starves the page of answers. */
    const read = async (): Promise<void> => {
      again = busy;
      if (busy) return;
      busy = true;
      try {
        const data = await send<T>('GET', path);
        if (wanted) setLast({ path, data });
      } catch (cause) {
        const error = cause as ApiError;
        if (wanted) setLast((before) => ({ path, error, data: before.path === path ? before.data : undefined }));
      }
      busy = false;
      if (wanted && again) void read();
    };

    reader.current = read;
    void read();
    return () => {
      wanted = false;
      reader.current = undefined;
    };
  }, [path]);

  const reload = useCallback(() => void reader.current?.(), []);
  useLayoutEffect(() => (live ? changes.listen(reload) : undefined), [live, reload]);

  if (last.path === path) return { data: last.data, error: last.error, loading: false, reload };
  return { data: keep ? last.data : undefined, error: undefined, loading: path !== null, reload };
}
