import { plainLine } from '../../channels/render/plain.ts';
import type { Block } from '../../domain/postmortems.ts';
import { clip, count, iso } from '../../domain/text.ts';

const longestLine = 4000;
const mostItems = 60;
const mostCodeLines = 60;

function lineOf(text: string): string {
  return clip(plainLine(text), longestLine);
}

/** `2026-01-31 07:00:00 UTC` */
export function stamp(at: string | number): string {
  return `${iso(new Date(at).getTime()).slice(0, 19).replace('T', ' ')} UTC`;
}

export function paragraph(text: string): Block {
  return { type: 'paragraph', text: lineOf(text) };
}

/** Of a long list, the start and the end. */
export function items(texts: readonly string[]): Block[] {
  const half = mostItems / 2;
  const omitted = `(${count(texts.length - mostItems, 'more line')})`;
  const shown = texts.length > mostItems ? [...texts.slice(0, half), omitted, ...texts.slice(-half)] : texts;
  return shown.map((text) => ({ type: 'item', text: lineOf(text) }));
}

export function code(text: string, language: 'diff' | 'text'): Block {
  const lines = text.trimEnd().split(/\r?\n/);
  const shown = lines.slice(0, mostCodeLines).map((line) => line.replace(/[^\P{Cc}\t]|\p{Bidi_Control}/gu, ''));
  const cut = shown.map((line) =>
    line.length > 400 ? `${line.slice(0, 399).replace(/[\ud800-\udbff]$/, '')}…` : line,
  );
  const rest = lines.length > shown.length ? [`(${count(lines.length - shown.length, 'more line')})`] : [];
  return { type: 'code', language, text: [...cut, ...rest].join('\n') };
}

/** `otherwise` says that the record holds nothing of the kind. */
export function section(heading: string, blocks: readonly Block[], otherwise = ''): Block[] {
  return [{ type: 'heading', text: heading }, ...(blocks.length > 0 ? blocks : [paragraph(otherwise)])];
}
