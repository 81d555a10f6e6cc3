import type { Doc, DocPassage, DocsSource } from '../../domain/docs.ts';
import { isFiller, stemsOf, wordsOf } from '../../domain/memory-terms.ts';
import { isGeneric, weightOf } from '../memory/terms.ts';
import { type Section, sectionsOf } from './split.ts';

interface Indexed extends Section {
  counts: Map<string, number>;
  size: number;
  /** The words of its headings and its file's name. */
  titled: Set<string>;
}

interface Holding {
  source: Pick<DocsSource, 'name' | 'searches'>;
  docs: readonly Doc[];
}

const mostPassages = 3;
const leastCoverage = 0.5;
/** A server that searches by meaning finds what shares few of the question's words. */
const leastSearchedCoverage = 0.2;
/** Of the best passage's score. */
const leastShare = 0.6;
const usualWords = 120;
const asking =
  'doc docs documentation handbook wiki guide say says according please tell explain describe me my us procedure steps';

const indexes = new WeakMap<Doc, Indexed[]>();

function indexed(section: Section, path: string): Indexed {
  const counts = new Map<string, number>();
  // `stemsOf` reads only so much at once.
  const stems = (section.text.match(/[\s\S]{1,3000}\S{0,100}/g) ?? [])
    .flatMap(stemsOf)
    .filter((word) => !isFiller(word));
  for (const word of stems) counts.set(word, (counts.get(word) ?? 0) + 1);
  const titled = new Set(wordsOf(`${section.heading} ${path.replace(/\.\w+$/, '')}`));
  return { ...section, counts, size: stems.length, titled };
}

/** Made once for each version of a document. */
export function indexOf(doc: Doc): Indexed[] {
  const index = indexes.get(doc) ?? sectionsOf(doc.text).map((section) => indexed(section, doc.path));
  indexes.set(doc, index);
  return index;
}

function holds({ counts, titled }: Indexed, word: string): boolean {
  return counts.has(word) || titled.has(word);
}

/** Each repetition counts for less, as does a word in a long text. One in a heading counts most. */
function strengthOf({ counts, size, titled }: Indexed, word: string): number {
  const times = counts.get(word) ?? 0;
  return times / (times + 0.5 + (0.7 * size) / usualWords) + (titled.has(word) ? 1 : 0);
}

/** The few passages that are about the question, best first. None, when they only share a word with it. */
export function bestPassages(question: string, holdings: readonly Holding[]): DocPassage[] {
  const ignored = new Set(wordsOf(asking));
  const words = wordsOf(question).filter((word) => !ignored.has(word));
  const all = holdings.flatMap(({ source, docs }) =>
    docs.flatMap((doc) => indexOf(doc).map((section) => ({ source, path: doc.path, section }))),
  );
  const weights = new Map(
    words.map((word) => [word, weightOf(word, all.filter(({ section }) => holds(section, word)).length, all.length)]),
  );
  const sum = (some: readonly string[], factor: (word: string) => number = () => 1): number =>
    some.reduce((total, word) => total + (weights.get(word) ?? 0) * factor(word), 0);

  const scored = all.flatMap(({ source, path, section }) => {
    const shared = words.filter((word) => holds(section, word));
    const coverage = shared.length === 0 ? 0 : sum(shared) / sum(words);
    const titled = shared.filter((word) => section.titled.has(word)).length;
    const telling = shared.some((word) => !isGeneric(word));
    const alone = shared.length === 1 && !source.searches;
    const about = telling ? !alone || titled > 0 || words.length === 1 : titled >= 2 || (titled > 0 && coverage === 1);
    if (!about || coverage < (source.searches ? leastSearchedCoverage : leastCoverage + (alone ? 0.1 : 0))) return [];
    const { heading, lines, text } = section;
    const passage = { source: source.name, path, heading, ...(!source.searches && { lines }), text, coverage };
    return { passage, score: coverage * sum(shared, (word) => strengthOf(section, word)) };
  });
  const ranked = scored.sort((a, b) => b.score - a.score).slice(0, mostPassages);
  return ranked.filter(({ score }) => score >= leastShare * (ranked[0]?.score ?? 0)).map(({ passage }) => passage);
}
