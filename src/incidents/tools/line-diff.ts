import type { GitFile } from '../../domain/git.ts';

const CONTEXT = 3;
const MAX_CELLS = 4_000_000;

/** By the longest common subsequence. Past a size, all of `a` is removed and all of `b` added. */
function edits(a: string[], b: string[]): string[] {
  const width = b.length + 1;
  const common = new Uint16Array((a.length + 1) * width <= MAX_CELLS ? (a.length + 1) * width : 0);
  const at = (i: number, j: number): number => common[i * width + j] ?? 0;
  for (let i = common.length ? a.length - 1 : -1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i * width + j] = a[i] === b[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
    }
  }
  const lines: string[] = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      lines.push(` ${a[i++]}`);
      j++;
    } else if (i < a.length && (j === b.length || at(i + 1, j) >= at(i, j + 1))) lines.push(`-${a[i++]}`);
    else lines.push(`+${b[j++]}`);
  }
  return lines;
}

function linesOf(text: string): string[] {
  return text ? text.replace(/\n$/, '').split('\n') : [];
}

/** The changed lines with a few around them, each marked with a space, - or +. A gap is `@@`. */
export function lineDiff(before: string, after: string): string[] {
  const [a, b] = [linesOf(before), linesOf(after)];
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const same = (line: string): string => ` ${line}`;
  const middle = edits(a.slice(head, a.length - tail), b.slice(head, b.length - tail));
  const all = [...a.slice(0, head).map(same), ...middle, ...a.slice(a.length - tail).map(same)];
  const near = all.map((_, index) =>
    all.slice(Math.max(0, index - CONTEXT), index + CONTEXT + 1).some((line) => line[0] !== ' '),
  );
  return all.flatMap((line, index) => (near[index] ? [...(index > 0 && !near[index - 1] ? ['@@'] : []), line] : []));
}

export function fileDiff({ path, text, before, withheld }: GitFile): string[] {
  if (withheld) return [`${path} changed, and is not shown: ${withheld}.`];
  const how = before === undefined ? 'added' : text === undefined ? 'deleted' : 'changed';
  return [`${path} ${how}`, ...lineDiff(before ?? '', text ?? '')];
}
