import { isFiller, stemsOf } from '../../domain/memory-terms.ts';
import { faults, subjects, synonyms } from './terms-vocabulary.ts';

export interface Notion {
  /** How much sharing it says of the fault: 1 for a fault, 0.5 for a subject, 0 for a synonym. */
  tells: number;
  /** For each way to say it, the stems that can stand in each place. */
  ways: string[][][];
}

/** How many words apart, small ones aside, the words of a way may be. */
const reach = 3;

let byOpening: Map<string, { notion: Notion; way: string[][] }[]> | undefined;

function parse(lines: string, tells: number): Notion[] {
  const wayOf = (way: string): string[][] => way.split(' ').map(stemsOf);
  return lines
    .trim()
    .split('\n')
    .map((line) => ({ tells, ways: line.split(', ').map(wayOf) }));
}

function indexed(): NonNullable<typeof byOpening> {
  const index: typeof byOpening = new Map();
  for (const notion of [...parse(faults, 1), ...parse(subjects, 0.5), ...parse(synonyms, 0)]) {
    for (const way of notion.ways) {
      for (const stem of way[0] ?? []) index.set(stem, [...(index.get(stem) ?? []), { notion, way }]);
    }
  }
  return index;
}

/** The stems that say it in this way, or none. */
function said(way: string[][], all: string[], content: string[]): string[] {
  const exact = way.some((place) => place.some(isFiller));
  const stems = exact ? all : content;
  return stems.flatMap((stem, at) => {
    if (!way[0]?.includes(stem)) return [];
    const near = (n: number): string[] =>
      exact ? stems.slice(at + n, at + n + 1) : stems.slice(Math.max(0, at - reach), at + reach + 1);
    const rest = way.slice(1).map((place, n) => near(n + 1).filter((other) => place.includes(other)));
    return rest.every((found) => found.length > 0) ? [stem, ...rest.flat()] : [];
  });
}

/** The notions that a text speaks of, each with the stems that do. */
export function notionsOf(text: string): Map<Notion, string[]> {
  byOpening ??= indexed();
  const all = stemsOf(text);
  const content = all.filter((stem) => !isFiller(stem));
  const found = new Map<Notion, string[]>();
  for (const stem of new Set(all)) {
    for (const { notion, way } of byOpening.get(stem) ?? []) {
      const stems = said(way, all, content);
      if (stems.length > 0) found.set(notion, [...(found.get(notion) ?? []), ...stems]);
    }
  }
  return found;
}

/** The words by which the index may find a text that puts the notion otherwise. */
export function wordsFor({ ways }: Notion): string[] {
  return ways.flat(2).filter((stem) => !isFiller(stem));
}
