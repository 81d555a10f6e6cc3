import { setImmediate as breathe } from 'node:timers/promises';
import type { DocsAnswer, DocsSource } from '../../domain/docs.ts';
import { bestPassages, indexOf } from './rank.ts';

const mostProblems = 5;
const docsAtOnce = 20;

/** Never rejects. The answer is not yet redacted, so only the gate may hand it on. */
export async function searchDocs(
  sources: readonly DocsSource[],
  question: string,
  signal: AbortSignal,
): Promise<DocsAnswer> {
  const shelves = await Promise.all(
    sources.map(async (source) => ({ source, ...(await source.read(question, signal)) })),
  );
  // The first index of a large folder must not hold up a server's alerts.
  for (const [at, doc] of shelves.flatMap(({ docs }) => docs).entries()) {
    if (at % docsAtOnce === 0) await breathe();
    indexOf(doc);
  }
  const problems = shelves.flatMap((shelf) => {
    const more = shelf.problems.length - mostProblems;
    const rest = more > 0 ? [`${more} more of the docs "${shelf.source.name}" could not be read.`] : [];
    return [...shelf.problems.slice(0, mostProblems), ...rest];
  });
  return { passages: bestPassages(question, shelves), problems };
}
