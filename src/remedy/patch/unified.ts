import type { FileEdit } from '../../domain/gitops.ts';
import { type Block, linesOf } from './changes.ts';

const CONTEXT = 3;

function named(side: 'a' | 'b', path: string): string {
  return path.includes('"') ? JSON.stringify(`${side}/${path}`) : `${side}/${path}`;
}

function header({ path, before, after }: FileEdit): string {
  const [a, b, tab] = [named('a', path), named('b', path), path.includes(' ') ? '\t' : ''];
  const mode = before === null ? 'new file mode 100644\n' : after === null ? 'deleted file mode 100644\n' : '';
  const [from, to] = [before === null ? '/dev/null' : a + tab, after === null ? '/dev/null' : b + tab];
  return `diff --git ${a} ${b}\n${mode}${before || after ? `--- ${from}\n+++ ${to}\n` : ''}`;
}

function marked(mark: string, lines: string[]): string {
  return lines.map((line) => `${mark}${line}${line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n'}`).join('');
}

function range(start: number, length: number): string {
  return length === 1 ? `${start + 1}` : `${start + Math.min(length, 1)},${length}`;
}

/**
 * One file's diff, in the words of `shown`, which has the same lines with their secrets hidden. Context stops short of
 * such a line. Only the line right after a change is always given, since without it Git looks at the end of the file.
 */
export function unifiedDiff(edit: FileEdit, shown: FileEdit, blocks: readonly Block[]): string {
  const [real, before, after] = [linesOf(edit.before), linesOf(shown.before), linesOf(shown.after)];
  function clear(from: number, to: number, step: 1 | -1, limit: number): number {
    const isClear = (n: number): boolean =>
      real[from + n] !== undefined && real[from + n] === before[from + n] && real[from + n] === after[to + n];
    let length = 0;
    while (length < limit && isClear(length * step)) length += 1;
    return length;
  }
  const hunks: Block[][] = [];
  for (const block of blocks) {
    const last = hunks.at(-1)?.at(-1);
    const gap = block.from - (last?.fromEnd ?? 0);
    if (last && clear(last.fromEnd, last.toEnd, 1, 2 * CONTEXT) >= gap) hunks.at(-1)?.push(block);
    else hunks.push([block]);
  }
  const context = (from: number, to: number, length: number): string[] =>
    before.slice(from, from + length).map((line, n) => (line === real[from + n] ? (after[to + n] ?? line) : line));
  const written = hunks.map((hunk) => {
    const [first, last] = [hunk[0], hunk.at(-1)] as [Block, Block];
    const lead = clear(first.from - 1, first.to - 1, -1, CONTEXT);
    const trail = Math.min(Math.max(1, clear(last.fromEnd, last.toEnd, 1, CONTEXT)), real.length - last.fromEnd);
    const body = hunk.map(
      ({ from, fromEnd, to, toEnd }, at) =>
        marked('-', before.slice(from, fromEnd)) +
        marked('+', after.slice(to, toEnd)) +
        marked(' ', context(fromEnd, toEnd, (hunk[at + 1]?.from ?? fromEnd + trail) - fromEnd)),
    );
    const old = range(first.from - lead, last.fromEnd - first.from + lead + trail);
    const now = range(first.to - lead, last.toEnd - first.to + lead + trail);
    return `@@ -${old} +${now} @@\n${marked(' ', before.slice(first.from - lead, first.from))}${body.join('')}`;
  });
  return header(edit) + written.join('');
}
