import { type Collection, columnOf, type Entry, endOf, lineEnd, lineStart, startOf } from './nodes.ts';
import { shift } from './write.ts';

/** `insert` gets the line breaks of the text around it. */
export function replaceRange(text: string, start: number, end: number, insert: string): string {
  const next = text.indexOf('\n', start);
  const newline = text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
  return text.slice(0, start) + insert.replace(/\r?\n/g, newline) + text.slice(end);
}

function beginsLine(text: string, at: number): boolean {
  return text.slice(lineStart(text, at), at).trim() === '';
}

/** Puts an entry, written from column 0, after the others. */
export function insertEntry(text: string, parent: Collection, written: string): string {
  const entries: Entry[] = parent.items;
  const previous = entries.at(-1);
  if (!previous) return replaceRange(text, parent.range[0] + 1, parent.range[0] + 1, written);
  const start = startOf(text, parent, previous);
  const column = columnOf(text, parent.flow ? start : parent.range[0]);
  const indent = beginsLine(text, start) ? text.slice(lineStart(text, start), start) : ' '.repeat(column);
  const gap = parent.flow ? `,${beginsLine(text, start) ? `\n${indent}` : ' '}` : `\n${indent}`;
  const entry = shift(written, column);
  const end = parent.flow ? endOf(text, previous) : lineEnd(text, endOf(text, previous));
  return replaceRange(text, end, end, gap + entry);
}
