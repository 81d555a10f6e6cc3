import type { Card, CardPart, Span } from '../../domain/chat.ts';
import { clip, listOf } from '../../domain/text.ts';

/** How many characters a part may keep, tried in turn. */
const lengths = [8000, 4000, 2500, 1500, 800, 400, 200, 100, 40];
const longestHeadline = 300;

function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

function cutSpans(spans: readonly Span[], limit: number): Span[] {
  const kept: Span[] = [];
  let left = limit;
  for (const span of spans) {
    const text = typeof span === 'string' ? span : span.code;
    kept.push(typeof span === 'string' ? cut(text, left) : { code: cut(text, left) });
    if (text.length > left) break;
    left -= text.length;
  }
  return kept;
}

/** Whole lines only: the first half of a command is another command. */
function cutBlock(block: string, limit: number): string {
  return block.length > limit ? `${block.slice(0, block.lastIndexOf('\n', limit) + 1)}…` : block;
}

function cutPart({ label, spans, block, expendable }: CardPart, limit: number): CardPart {
  return {
    ...(label !== undefined && { label: cut(label, 40) }),
    spans: cutSpans(spans, limit),
    ...(block !== undefined && { block: cutBlock(block, limit) }),
    expendable,
  };
}

function notice(...sentences: (string | false)[]): CardPart {
  return { spans: [sentences.filter(Boolean).join(' ')], expendable: 0 };
}

function leftOut(parts: readonly CardPart[], ...more: string[]): string | false {
  const names = [...new Set(parts.map(({ label }) => clip(label || 'details', 24))), ...more];
  return names.length > 0 && `Left out to fit: ${listOf(names, 8)}.`;
}

/** Ever smaller versions of the card, each of which says what it lacks. */
function* versionsOf(card: Card): Generator<Card> {
  yield card;
  const core = card.parts.reduce((least, { expendable }) => Math.min(least, expendable), Infinity);
  const spare = card.parts.filter(({ expendable }) => expendable > core).reverse();
  spare.sort((a, b) => b.expendable - a.expendable);
  const step = Math.ceil(spare.length / 30);
  for (let gone = 0; gone < spare.length; ) {
    gone += step;
    const dropped = new Set(spare.slice(0, gone));
    yield { ...card, parts: [...card.parts.filter((part) => !dropped.has(part)), notice(leftOut([...dropped]))] };
  }

  // Nobody may approve what they could not read in full.
  const actions = card.actions.filter(({ action }) => action.type !== 'approval' || !action.approve);
  const elsewhere = actions.length < card.actions.length && 'Read all of it in Lookout, and approve it there.';
  const kept = card.parts.filter(({ expendable }) => expendable === core);
  for (const limit of lengths) {
    const links = card.links.filter(({ text, url }) => text.length + url.length <= limit);
    const lost = leftOut(spare, ...(links.length < card.links.length ? ['links'] : []));
    const parts = [...kept.map((part) => cutPart(part, limit)), notice(lost, 'Shortened to fit.', elsewhere)];
    yield { ...card, headline: cut(card.headline, Math.min(longestHeadline, limit)), parts, links, actions };
  }
  for (let most = Math.floor(kept.length / 2); most > 0; most = Math.floor(most / 2)) {
    const lost = leftOut([...spare, ...kept.slice(most)], ...(card.links.length > 0 ? ['links'] : []));
    const parts = [...kept.slice(0, most).map((part) => cutPart(part, 100)), notice(lost, 'Shortened to fit.')];
    yield { ...card, headline: cut(card.headline, 100), parts, links: [], actions: [] };
  }
}

/**
 * Renders as much of the card as fits. Parts go, the most expendable first; those with the lowest number stay, and are
 * shortened. A last part says so. If nothing fits, the result is a short headline and that notice.
 */
export function fitCard<T>(card: Card, render: (card: Card) => T, fits: (rendered: T) => boolean): T {
  for (const version of versionsOf(card)) {
    const rendered = render(version);
    if (fits(rendered)) return rendered;
  }
  const parts = [notice('Left out to fit: all but the headline.')];
  return render({ tone: card.tone, headline: cut(card.headline, 100), parts, links: [], actions: [] });
}
