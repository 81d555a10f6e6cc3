export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item of each key, in order. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...groupBy(items, keyOf).values()].map((group) => group[0] as T);
}

/** The first item with the highest score. */
export function maxBy<T>(items: Iterable<T>, scoreOf: (item: T) => number): T | undefined {
  let best: { item: T; score: number } | undefined;
  for (const item of items) {
    const score = scoreOf(item);
    if (!best || score > best.score) best = { item, score };
  }
  return best?.item;
}

/** The items that are not undefined, false or empty: for lists with optional parts. */
export function compact<T>(items: readonly (T | undefined | false | '' | 0)[]): T[] {
  return items.filter(Boolean) as T[];
}
