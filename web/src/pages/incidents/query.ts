import { navigate, pathWith, useAddress } from '../../router.ts';

const names = ['q', 'state', 'severity', 'status', 'cluster', 'cursor'] as const;

/** The list's search, filters and page. An empty value is unset. */
export type Query = Record<(typeof names)[number], string>;

export function useQuery(): Query {
  const { searchParams } = useAddress();
  return Object.fromEntries(names.map((name) => [name, searchParams.get(name) ?? ''])) as Query;
}

export function searchOf(query: Partial<Query> & { limit?: string }): string {
  return pathWith('', query);
}

/** Starts again from the first page. Typing replaces the history's entry, so Back does not undo a letter at a time. */
export function refine(change: Partial<Query>): void {
  const now = Object.fromEntries(new URLSearchParams(location.search));
  navigate(`/${searchOf({ ...now, ...change, cursor: '' })}`, { replace: 'q' in change && 'q' in now });
}
