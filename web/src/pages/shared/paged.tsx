import './shared.css';
import type { VNode } from 'preact';
import { navigate, pathWith, useAddress } from '../../router.ts';

export interface Page<T> {
  items: T[];
  next: string | null;
}

/** The current address, with some of its query changed. */
export function hereWith(change: Record<string, string>): string {
  return pathWith(location.pathname, { ...Object.fromEntries(new URLSearchParams(location.search)), ...change });
}

export function useParam(name: string): string {
  return useAddress().searchParams.get(name) ?? '';
}

/** Cursors only lead on, so the way back is remembered: from a page's address to the cursor of the page before it. */
const cameFrom = new Map<string, string>();

interface PagerProps {
  next: string | null;
  /** For back and on, in a list that is not ordered by time. */
  words?: [string, string];
}

/** Keeps its place in the address, as `cursor`. */
export function Pager({ next, words: [back, on] = ['Newer', 'Older'] }: PagerProps): VNode | null {
  const cursor = useParam('cursor');
  const before = cameFrom.get(hereWith({ cursor }));
  if (!next && !cursor) return null;

  function turnTo(to: string): void {
    navigate(hereWith({ cursor: to }));
    document.getElementById('content')?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function older(): void {
    if (!next) return;
    cameFrom.set(hereWith({ cursor: next }), cursor);
    turnTo(next);
  }

  return (
    <nav class="list-pager" aria-label="Pages">
      <button type="button" class="button" disabled={!cursor} onClick={() => turnTo(before ?? '')}>
        {cursor && before === undefined ? 'First page' : back}
      </button>
      <button type="button" class="button" disabled={!next} onClick={older}>
        {on}
      </button>
    </nav>
  );
}

/** A choice of one, kept in the address under `name`. `options` maps values to their words. */
export function Filter({ name, options }: { name: string; options: Record<string, string> }): VNode {
  const value = useParam(name);
  return (
    <select
      class="list-filter"
      aria-label={`Filter by ${name}`}
      data-set={value !== ''}
      value={value}
      onChange={({ currentTarget }) => navigate(hereWith({ [name]: currentTarget.value, cursor: '' }))}
    >
      <option value="">Any {name}</option>
      {Object.entries(options).map(([option, words]) => (
        <option key={option} value={option}>
          {words}
        </option>
      ))}
    </select>
  );
}
