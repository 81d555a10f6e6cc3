import type { Button, KnownBlock, RichTextBlock, RichTextElement, RichTextText } from '@slack/web-api';
import type { Card, CardPart } from '../../domain/chat.ts';
import { clip } from '../../domain/text.ts';
import { fitCard } from '../cards/fit.ts';

export interface SlackMessage {
  /** What a notification shows. */
  text: string;
  blocks: KnownBlock[];
}

const limits = {
  blocks: 50,
  /** Slack refuses blocks near 13,000 characters in all. Their JSON is measured, which is more than it counts. */
  total: 12_000,
  /** Escaping makes a text at most five times as long, and chat.update takes 4,000 characters. */
  headline: 600,
  url: 3000,
  buttons: 25,
  buttonText: 75,
  buttonValue: 2000,
};

const marks: Record<Card['tone'], string> = { critical: '🔴', warning: '🟠', info: '🔵', good: '🟢' };

/** Rich text is shown as it is: Slack finds no markup, link or mention in it. It refuses an empty element. */
function literal(text: string, style?: RichTextText['style']): RichTextText[] {
  // 1,500 code points are within the 3,000 characters of a text, however they are counted.
  return (text.match(/.{1,1500}/gsu) ?? []).map((piece) => ({ type: 'text', text: piece, ...(style && { style }) }));
}

function richText(line: RichTextElement[], fixed: RichTextText[] = []): RichTextBlock[] {
  const elements: RichTextBlock['elements'] = [];
  if (line.length) elements.push({ type: 'rich_text_section', elements: line });
  if (fixed.length) elements.push({ type: 'rich_text_preformatted', elements: fixed });
  return elements.length ? [{ type: 'rich_text', elements }] : [];
}

function partBlock({ label, spans, block = '' }: CardPart): RichTextBlock[] {
  const words = spans.flatMap((span) =>
    typeof span === 'string' ? literal(span) : literal(span.code, { code: true }),
  );
  return richText([...literal(label ? `${label}: ` : '', { bold: true }), ...words], literal(block));
}

function linkBlock(links: Card['links']): RichTextBlock[] {
  const usable = links.filter(({ url }) => url.length <= limits.url);
  return richText(
    usable.flatMap(({ text, url }, at): RichTextElement[] => [
      ...literal(at ? ' · ' : ''),
      { type: 'link', url, text: clip(text) },
    ]),
  );
}

function buttonBlock(actions: Card['actions']): KnownBlock[] {
  const elements = actions
    .map(({ text, action }, at) => {
      const label = { type: 'plain_text', text: clip(text, limits.buttonText), emoji: false } as const;
      return {
        type: 'button',
        action_id: `lookout-${at}`,
        text: label,
        value: JSON.stringify(action),
      } satisfies Button;
    })
    .filter(({ value }) => value.length <= limits.buttonValue)
    .slice(0, limits.buttons);
  return elements.length ? [{ type: 'actions', elements }] : [];
}

/** The one field that Slack parses. A word joiner keeps `@here` from being a mention, whatever a client makes of it. */
function fallback(headline: string): string {
  return clip(headline, limits.headline)
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replace(/@(?=here|channel|everyone|group)/gi, '@\u2060');
}

function render({ tone, headline, parts, links, actions }: Card): SlackMessage {
  const title = richText([...literal(`${marks[tone]} `), ...literal(clip(headline, limits.headline), { bold: true })]);
  return {
    text: fallback(headline),
    blocks: [...title, ...parts.flatMap(partBlock), ...linkBlock(links), ...buttonBlock(actions)],
  };
}

function fits({ blocks }: SlackMessage): boolean {
  return blocks.length <= limits.blocks && JSON.stringify(blocks).length <= limits.total;
}

/** The card in Block Kit, within the limits of both a post and an edit. */
export function messageFor(card: Card): SlackMessage {
  return fitCard(card, render, fits);
}
