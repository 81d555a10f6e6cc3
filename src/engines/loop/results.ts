import type { ToolSpec } from '../../domain/model.ts';
import type { Evidence } from '../../domain/report.ts';
import type { Trajectory } from '../../domain/runs.ts';
import { clip, count } from '../../domain/text.ts';
import type { Sighting } from '../../domain/tools.ts';
import { estimateTokens } from '../tokens.ts';
import { edge, fence, shorten } from './text.ts';

export const pageSpec: ToolSpec = {
  name: 'page',
  description: 'Read evidence in full by its id, a page at a time.',
  parameters: {
    type: 'object',
    properties: { id: { type: 'string' }, page: { type: 'integer' } },
    required: ['id'],
  },
};

const LEAST_SHARE_TOKENS = 60;

function allEvidence(run: Trajectory): Evidence[] {
  return [...run.brief.evidence, ...run.evidence];
}

/** Adds the sightings to the run's evidence, numbered on from all that it has. */
export function keep(run: Trajectory, sightings: readonly Sighting[]): Evidence[] {
  const highest = allEvidence(run).reduce((most, { id }) => Math.max(most, Number(/^e(\d+)$/.exec(id)?.[1] ?? 0)), 0);
  const added = sightings.map(({ source, query, at = new Date().toISOString(), excerpt }, index) => ({
    id: `e${highest + index + 1}`,
    source,
    query,
    at,
    excerpt,
  }));
  run.evidence.push(...added);
  return added;
}

/** Shows evidence within the tokens. What a short piece does not need goes to the longer ones. */
export function show(evidence: readonly Evidence[], tokens: number): string {
  const shown = evidence.slice(0, Math.max(1, Math.floor(tokens / LEAST_SHARE_TOKENS)));
  const pieces = shown.map(({ id, query, excerpt }) => ({ id, text: `[${id}] ${clip(query, 120)}\n${excerpt}` }));
  let left = tokens;
  for (const [done, piece] of pieces.toSorted((a, b) => a.text.length - b.text.length).entries()) {
    piece.text = shorten(piece.text, left / (pieces.length - done), `page ${piece.id}`);
    left -= estimateTokens(piece.text);
  }
  const rest = evidence.slice(shown.length);
  const more = rest.length > 0 ? [`[... ${rest.length} more: page ${rest[0]?.id} to ${rest.at(-1)?.id} ...]`] : [];
  return fence([...pieces.map(({ text }) => text), ...more].join('\n'));
}

function pagesOf(text: string, tokens: number): string[] {
  const pages: string[] = [];
  let rest = text;
  do {
    const page = edge(rest, tokens, 'head') || rest;
    pages.push(page);
    rest = rest.slice(page.length);
  } while (rest !== '');
  return pages;
}

export function readPage(
  run: Trajectory,
  { id, page = 1 }: Record<string, unknown>,
  tokens: number,
): { id: string; told: string } | { problem: string } {
  const all = allEvidence(run);
  const found = all.find((evidence) => evidence.id === id);
  if (!found) return { problem: `No evidence has that id.${all[0] ? ` Use ${all[0].id} to ${all.at(-1)?.id}.` : ''}` };
  const pages = pagesOf(found.excerpt, tokens);
  const number = typeof page === 'object' ? 1 : Number(page);
  const text = pages[number - 1];
  if (text === undefined) return { problem: `${found.id} has ${count(pages.length, 'page')}, counted from 1.` };
  return { id: found.id, told: fence(`[${found.id}] page ${number} of ${pages.length}\n${text}`) };
}
