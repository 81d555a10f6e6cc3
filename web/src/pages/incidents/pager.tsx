import type { VNode } from 'preact';
import { navigate } from '../../router.ts';
import { type Query, searchOf } from './query.ts';

/** Cursors only lead on, so the way back is remembered: from a page's search to the cursor of the page before it. */
const cameFrom = new Map<string, string>();

export function Pager({ query, next }: { query: Query; next: string | null }): VNode {
  const before = cameFrom.get(searchOf(query));

  function turnTo(cursor: string): void {
    navigate(`/${searchOf({ ...query, cursor })}`);
    document.getElementById('content')?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function older(cursor: string): void {
    cameFrom.set(searchOf({ ...query, cursor }), query.cursor);
    turnTo(cursor);
  }

  return (
    <div class="incident-foot">
      <p class="incident-keys muted">
        <kbd>j</kbd> <kbd>k</kbd> move <kbd>Enter</kbd> open <kbd>/</kbd> search
      </p>
      {(next || query.cursor) && (
        <nav aria-label="Pages">
          <button type="button" class="button" disabled={!query.cursor} onClick={() => turnTo(before ?? '')}>
            {query.cursor && before === undefined ? 'Newest' : 'Newer'}
          </button>
          <button type="button" class="button" disabled={!next} onClick={() => next && older(next)}>
            Older
          </button>
        </nav>
      )}
    </div>
  );
}
