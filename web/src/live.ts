import { signal } from './signal.ts';

const retryMs = 3000;

/** Counts the moments after which what is shown may be out of date. */
export const changes = signal(0);
export const connected = signal(true);

const changed = (): void => changes.set(changes.get() + 1);

/**
 * Follows the server's events until the returned function is called. A hidden tab lets go of its connection, because
 * a browser allows only six to one HTTP/1.1 server.
 */
export function followChanges(): () => void {
  let source: EventSource | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;

  function close(): void {
    clearTimeout(retry);
    source?.close();
  }

  function open(): void {
    close();
    if (document.hidden) return;
    source = new EventSource('/ui/api/events');
    source.addEventListener('changed', changed);
    source.addEventListener('open', () => {
      connected.set(true);
      changed();
    });
    // The browser would give up for good on a proxy's 502. Reading again shows whether the server or the session is gone.
    source.addEventListener('error', () => {
      close();
      retry = setTimeout(open, retryMs);
      connected.set(false);
      changed();
    });
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    document.removeEventListener('visibilitychange', open);
    close();
    connected.set(true);
  };
}
