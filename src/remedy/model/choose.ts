import { whyUnwritable } from '../../domain/writable.ts';
import { isKustomization } from '../locate/layout.ts';
import { isShowable, type Shelf } from './shelf.ts';

const MOST_SCANNED = 40;
const MOST_SOURCES = 8;
const MOST_SIMILAR = 3;

function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .toLowerCase()
      .match(/[\p{L}\d]{3,}/gu)
      ?.map((word) => word.replace(/s$/, '')),
  );
}

function shared(words: ReadonlySet<string>, text: string): number {
  return [...wordsOf(text)].filter((word) => words.has(word)).length;
}

function bestFirst(paths: readonly string[], score: (path: string) => number): string[] {
  const scores = new Map(paths.map((path) => [path, score(path)]));
  return paths.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

/** By the words of the topic in each file's path, kinds and names. Only the first few are opened. */
async function closest(paths: readonly string[], words: ReadonlySet<string>, shelf: Shelf): Promise<string[]> {
  const scanned = bestFirst(paths, (path) => shared(words, path)).slice(0, MOST_SCANNED);
  const heads = new Map<string, string>();
  for (const path of scanned) {
    heads.set(path, (await shelf.real(path))?.match(/(?<=\b(?:kind|name)"?: ?"?)[\w.-]+/g)?.join(' ') ?? '');
  }
  return bestFirst(scanned, (path) => shared(words, path) + shared(words, heads.get(path) ?? ''));
}

/** What a model is told of a repository, the most useful first: the writable files' names, and the files to show. */
export async function choose(
  shelf: Shelf,
  source: readonly string[],
  topic: string,
): Promise<{ listing: string[]; files: string[] }> {
  const words = wordsOf(topic);
  const writable = [...shelf.paths].filter(
    (path) => isShowable(path) && !whyUnwritable(path, shelf.snapshot.worktree.writable),
  );
  const own = (await closest(source, words, shelf)).slice(0, MOST_SOURCES);
  const others = writable.filter((path) => !source.includes(path) && !isKustomization(path));
  const similar = (await closest(others, words, shelf)).slice(0, own.length > 0 ? 1 : MOST_SIMILAR);
  const withLists = similar.flatMap((path) => [path, ...shelf.kustomizationsAbove(path).slice(0, 2)]);
  return {
    listing: bestFirst(writable, (path) => shared(words, path)),
    files: [...new Set([...source.slice(0, 1), ...own, ...withLists])],
  };
}
