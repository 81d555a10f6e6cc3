import type { Card, CardPart } from '../domain/chat.ts';
import type { HttpService } from '../domain/http.ts';
import { fitCard } from './cards/fit.ts';
import { deliveryFrom } from './delivery.ts';
import { plain } from './render/plain.ts';
import type { SendCard } from './threadless.ts';

/** Teams drops a card of about 28 KB, after it has answered 202. */
const largestBytes = 27_000;
const colors = { critical: 'Attention', warning: 'Warning', info: 'Default', good: 'Good' };

/** A TextRun knows no Markdown. Teams looks for `<at>` and fills in `{{DATE(…)}}` even there, so both are broken up. */
function run(text: string, style: object = {}): object {
  const inert = plain(text)
    .replace(/<(?=\/?at\b)/gi, '<\u200b')
    .replace(/\{(?=\{(?:DATE|TIME)\()/gi, '{\u200b');
  return { type: 'TextRun', text: inert, ...style };
}

function paragraph(inlines: object[], spacing = 'Small'): object {
  return { type: 'RichTextBlock', spacing, inlines };
}

function blocksOf({ label, spans, block }: CardPart): object[] {
  const fixed = { fontType: 'Monospace' };
  const inlines = [
    ...(label ? [run(`${label}: `, { weight: 'Bolder' })] : []),
    ...spans.map((span) => (typeof span === 'string' ? run(span) : run(span.code, fixed))),
  ];
  const lines = block ? block.split('\n').map((line) => paragraph([run(line || ' ', fixed)], 'None')) : [];
  return [
    ...(inlines.length > 0 ? [paragraph(inlines)] : []),
    ...(lines.length > 0 ? [{ type: 'Container', style: 'emphasis', spacing: 'Small', items: lines }] : []),
  ];
}

function render({ tone, headline, parts, links }: Card): object {
  const content = {
    type: 'AdaptiveCard',
    version: '1.2',
    msteams: { width: 'Full' },
    body: [
      paragraph([run(headline, { weight: 'Bolder', size: 'Medium', color: colors[tone] })]),
      ...parts.flatMap(blocksOf),
    ],
    actions: links.map(({ text, url }) => ({ type: 'Action.OpenUrl', title: text, url })),
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

/** Posts an Adaptive Card to a Teams workflow. */
export function teamsSender(http: HttpService): SendCard {
  return async (card, _message, signal) => {
    const json = fitCard(card, render, (body) => Buffer.byteLength(JSON.stringify(body)) <= largestBytes);
    return deliveryFrom(await http.request({ method: 'POST', json, signal }));
  };
}
