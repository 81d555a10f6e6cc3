import type { Card, CardPart, Span } from '../../domain/chat.ts';
import { fitCard } from '../cards/fit.ts';
import { plain, plainLine } from '../render/plain.ts';
import { ownField } from './events.ts';
import { expressible, keyFor } from './reactions.ts';

/** An event has 65,536 bytes, of which the homeserver needs some for ids, hashes and signatures. */
const largestContent = 61_440;

const marks = { critical: '🔴', warning: '🟠', info: '🔵', good: '🟢' } satisfies Record<Card['tone'], string>;

/** Half of a surrogate pair is not valid in an event. */
function whole(text: string): string {
  return text.replace(/\p{Cs}/gu, '\ufffd');
}

function escaped(text: string): string {
  return text.replace(/&/g, '&amp;').replace(/</g, '&lt;').replace(/>/g, '&gt;').replace(/"/g, '&quot;');
}

/** Clients turn addresses, host names, `@room` and Matrix ids into links and pills, unless these are code. */
const linkable = /@|:\/\/|^\W*[#!+][^:]+:\S|\b(?:mailto|matrix|tel):\S|[\p{L}\d]\.\p{L}{2}/iu;

function prose(text: string): string {
  return plain(text)
    .replace(/\S+/g, (word) => (linkable.test(word) ? `<code>${escaped(word)}</code>` : escaped(word)))
    .replace(/\n/g, '<br>');
}

function spanHtml(span: Span): string {
  return typeof span === 'string' ? prose(span) : `<code>${escaped(plain(span.code))}</code>`;
}

function partHtml({ label, spans, block }: CardPart): string {
  const line = (label ? `<b>${prose(label)}:</b> ` : '') + spans.map(spanHtml).join('');
  return (line && `<p>${line}</p>`) + (block ? `<pre><code>${escaped(plain(block))}</code></pre>` : '');
}

function partText({ label, spans, block }: CardPart): string {
  const line =
    (label ? `${label}: ` : '') + spans.map((span) => (typeof span === 'string' ? span : span.code)).join('');
  return [line, block].filter(Boolean).join('\n');
}

/** Servers and bridges that predate `m.mentions` look for these in the plain body. A word joiner parts them unseen. */
function inertBody(text: string): string {
  return whole(plain(text)).replace(/@(?=room|here|channel|everyone)/gi, '@\u2060');
}

function message(card: Card) {
  const headline = `${marks[card.tone]} ${plainLine(card.headline)}`;
  const links = card.links.filter(({ url }) => /^https?:\/\//i.test(url));
  const anchors = links.map(({ text, url }) => `<a href="${escaped(url)}">${escaped(plainLine(text))}</a>`);
  const keys = card.actions.map(({ text, action }) => `${keyFor(action)} ${plainLine(text)}`);
  const hint = keys.length ? `React: ${keys.join(' · ')}` : '';
  const lines = [headline, ...card.parts.map(partText), ...links.map(({ text, url }) => `${text}: ${url}`), hint];
  const html = [
    `<p><b>${prose(headline)}</b></p>`,
    ...card.parts.map(partHtml),
    anchors.length ? `<p>${anchors.join(' · ')}</p>` : '',
    hint && `<p><i>${prose(hint)}</i></p>`,
  ];
  return {
    msgtype: 'm.text',
    body: inertBody(lines.filter(Boolean).join('\n')),
    format: 'org.matrix.custom.html',
    formatted_body: whole(html.join('')),
    'm.mentions': {},
  };
}

function fitted(card: Card, key: string, render: (card: Card) => object): object {
  return fitCard(
    { ...card, actions: expressible(card.actions) },
    (shown) => ({ ...render(shown), [ownField]: { key, actions: shown.actions.map(({ action }) => action) } }),
    (content) => Buffer.byteLength(JSON.stringify(content)) <= largestContent,
  );
}

export function postContent(card: Card, key: string, thread: string | undefined): object {
  const fallback = { is_falling_back: true, 'm.in_reply_to': { event_id: thread } };
  const relation = thread ? { 'm.relates_to': { rel_type: 'm.thread', event_id: thread, ...fallback } } : {};
  return fitted(card, key, (shown) => ({ ...message(shown), ...relation }));
}

/** A client that does not know edits gets the headline alone, which leaves an edit about as much room as a post. */
export function editContent(card: Card, key: string, original: string): object {
  return fitted(card, key, (shown) => ({
    msgtype: 'm.text',
    body: inertBody(`* ${plainLine(shown.headline)}`),
    'm.mentions': {},
    'm.new_content': message(shown),
    'm.relates_to': { rel_type: 'm.replace', event_id: original },
  }));
}
