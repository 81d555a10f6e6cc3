import { isNode } from 'yaml';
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

/** Puts an entry, written from column 0, at this position among the others. */
export function insertEntry(text: string, parent: Collection, position: number, written: string): string {
  const entries: Entry[] = parent.items;
  const previous = entries[position - 1];
  const neighbour = previous ?? entries[0];
  if (!neighbour) return replaceRange(text, parent.range[0] + 1, parent.range[0] + 1, written);
  const start = startOf(text, parent, neighbour);
  const column = columnOf(text, parent.flow ? start : parent.range[0]);
  const indent = beginsLine(text, start) ? text.slice(lineStart(text, start), start) : ' '.repeat(column);
  const gap = parent.flow ? `,${beginsLine(text, start) ? `\n${indent}` : ' '}` : `\n${indent}`;
  const entry = shift(written, column);
  if (!previous) return replaceRange(text, start, start, entry + gap);
  const end = parent.flow ? endOf(text, previous) : lineEnd(text, endOf(text, previous));
  return replaceRange(text, end, end, gap + entry);
}

/** Takes out an entry with the comment on its last line. Comments on other lines stay. */
export function removeEntry(text: string, parent: Collection, entry: Entry): string {
  const entries: Entry[] = parent.items;
  const [previous, next] = [entries[entries.indexOf(entry) - 1], entries[entries.indexOf(entry) + 1]];
  const [start, end] = [startOf(text, parent, entry), endOf(text, entry)];
  if (parent.flow) {
    if (next) return replaceRange(text, start, end + (/^\s*,\s*/.exec(text.slice(end))?.[0].length ?? 0), '');
    if (previous) return replaceRange(text, endOf(text, previous), end, '');
    return replaceRange(text, parent.range[0] + 1, parent.range[1] - 1, '');
  }
  if (!previous && !next) {
    const empty = isNode(entry) ? '[]' : '{}';
    const before = text.slice(0, start).trimEnd();
    const joins = /^[^#]*:$/.test(before.slice(lineStart(before, before.length)));
    return replaceRange(text, joins ? before.length : start, lineEnd(text, end), joins ? ` ${empty}` : empty);
  }
  const stop = lineEnd(text, end);
  if (!beginsLine(text, start)) return replaceRange(text, start, stop + text.slice(stop).search(/\S/), '');
  const from = lineStart(text, start);
  if (stop < text.length) return replaceRange(text, from, text.indexOf('\n', stop) + 1, '');
  return text.slice(0, from).replace(/\r?\n$/, '');
}
