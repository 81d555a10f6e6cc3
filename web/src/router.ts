import { useLayoutEffect } from 'preact/hooks';
import { signal, useSignal } from './signal.ts';

const address = signal(location.href);
addEventListener('popstate', () => address.set(location.href));

export function navigate(to: string, { replace = false } = {}): void {
  const from = location.href;
  const leaves = new URL(to, from).pathname !== location.pathname;
  if (replace || new URL(to, from).href === from) history.replaceState(null, '', to);
  else history.pushState(null, '', to);
  if (leaves) scrollTo(0, 0);
  address.set(location.href);
}

/** An empty value is left out. */
export function pathWith(path: string, query: Record<string, string>): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return search ? `${path}?${search}` : path;
}

export function useAddress(): URL {
  return new URL(useSignal(address));
}

/** Names the tab, for a page that knows more than its route does. */
export function useTitle(title: string | undefined): void {
  useLayoutEffect(() => {
    if (title) document.title = `${title} · Lookout`;
  }, [title]);
}
