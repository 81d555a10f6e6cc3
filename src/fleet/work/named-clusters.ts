import { distance } from 'fastest-levenshtein';
import { didYouMean, nearest } from '../../domain/near.ts';
import { clip, listOf } from '../../domain/text.ts';

interface Word {
  text: string;
  at: number;
  before: string;
  after: string;
  /** The configured cluster that it names. */
  cluster?: string | undefined;
}

const leads = /^(?:in|on|for|of|from|across|between|compare|audit|clusters?|except|excluding|not|but)$/;

function isNameLike(word: string): boolean {
  return /^[a-z].*[-_\d]/i.test(word);
}

/** A cluster that is called by an everyday word, such as `main`, is named only where a place would stand. */
function wordsIn(request: string, clusters: readonly string[]): Word[] {
  const found = [...request.matchAll(/(?<=^|\s)-n(?=\s)|[\p{L}\d](?:[\p{L}\d_.:/@-]*[\p{L}\d])?/gu)];
  const lower = found.map(([text]) => text.toLowerCase());
  const words: Word[] = [];
  for (const [index, { 0: text, index: at }] of found.entries()) {
    const word = { text, at, before: lower[index - 1] ?? '', after: lower[index + 1] ?? '' };
    const listed = words.at(/^(?:and|or|vs|with)$/.test(word.before) ? -2 : -1)?.cluster !== undefined;
    const placed = isNameLike(text) || listed || leads.test(word.before) || /^clusters?$/.test(word.after);
    const other = /^(?:namespace|ns|-n)$/.test(word.before) || word.after === 'namespace';
    const cluster = placed && !other ? clusters.find((name) => name.toLowerCase() === lower[index]) : undefined;
    words.push({ ...word, cluster });
  }
  return words;
}

function isSlip(typed: string, name: string): boolean {
  const letters = (text: string): string => [...text].sort().join('');
  return distance(typed, name) <= 1 || letters(typed) === letters(name);
}

function isUnknownCluster({ text, before, after, cluster }: Word, clusters: readonly string[]): boolean {
  if (cluster || after === 'namespace') return false;
  const slip = text.length >= 4 && clusters.some((name) => isSlip(text.toLowerCase(), name.toLowerCase()));
  if (!isNameLike(text)) return slip && (before === 'cluster' || after === 'cluster');
  if (before === 'cluster') return true;
  if (after === 'cluster') return nearest(text, clusters) !== undefined;
  return slip && (leads.test(before) || before === 'and');
}

function unknownCluster(name: string, clusters: readonly string[]): { refused: string } {
  const hint = didYouMean(name, clusters) ?? `Choose from ${listOf(clusters, 8)}.`;
  return { refused: `No cluster is called "${clip(name, 80)}". ${hint}` };
}

/** Those that are given, else those that the words name, else all of `among`; in the configuration's order. */
export function clustersFor(
  request: string,
  given: readonly string[] | undefined,
  clusters: readonly string[],
  among = clusters,
): string[] | { refused: string } {
  if (given?.length) {
    const unknown = given.find((name) => !clusters.includes(name));
    return unknown === undefined ? clusters.filter((name) => given.includes(name)) : unknownCluster(unknown, clusters);
  }
  const words = wordsIn(request, clusters);
  const unknown = words.find((word) => isUnknownCluster(word, clusters));
  if (unknown) return unknownCluster(unknown.text, clusters);
  const from = request.search(/\b(?:except|excluding|but not|other than|apart from|not (?:in|on))\b/i);
  const isLeftOut = ({ at }: Word): boolean => from >= 0 && at > from && !/[.?!;]\s/.test(request.slice(from, at));
  const named = words.filter((word) => word.cluster && !isLeftOut(word));
  // "Why does it fail in eu but not in us?" is about both.
  const compares = named.length > 0 && /^\s*(?:why|how|what)\b/i.test(request);
  const wanted = (name: string): boolean =>
    named.length === 0 ? among.includes(name) : (compares ? words : named).some(({ cluster }) => cluster === name);
  const barred = (name: string): boolean => !compares && words.some((word) => word.cluster === name && isLeftOut(word));
  const chosen = clusters.filter((name) => wanted(name) && !barred(name));
  return chosen.length > 0 ? chosen : { refused: 'The request leaves no cluster to look at. Name one.' };
}

/** The request as one cluster is asked it, so that no cluster's name is looked for among its workloads. */
export function inOneCluster(request: string, clusters: readonly string[]): string {
  const mark = '\uE000';
  return wordsIn(request, clusters)
    .filter(({ cluster }) => cluster)
    .reduceRight((text, word) => `${text.slice(0, word.at)}${mark}${text.slice(word.at + word.text.length)}`, request)
    .replace(/,? (?:except|excluding|other than|apart from)(?: in| on| for)? \uE000(?:(?:,| and| or)+ \uE000)*/gi, '')
    .replace(/(?:the )?(?:clusters? )?\uE000(?:(?:,| and| or| vs)+ \uE000)*(?: clusters?\b)?/gi, 'this cluster');
}
