import { readFileSync } from 'node:fs';
import { createLogReducer } from '../reducer.ts';

/** The output of a real program that was made to fail, from the `.log` file of that name. */
export function captured(name: string) {
  return readFileSync(new URL(`${name}.log`, import.meta.url), 'utf8')
    .trimEnd()
    .split(/\r?\n/);
}

export function reduce(lines: readonly string[], cut?: string) {
  const reducer = createLogReducer();
  for (const text of lines) reducer.add({ text });
  return reducer.finish(cut);
}

export function repeat(length: number, line: (n: number) => string) {
  return Array.from({ length }, (_, n) => line(n));
}

/** A different word of letters alone for each number. */
export function word(n: number) {
  return ((n * 2_654_435_761) % 2 ** 32).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]);
}
