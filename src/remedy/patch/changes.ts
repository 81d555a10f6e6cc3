import { createHash } from 'node:crypto';
import { diffArrays } from 'diff';
import type { FileEdit } from '../../domain/gitops.ts';
import type { Patch } from '../../domain/proposals.ts';

export type Splice = Patch['files'][number]['splices'][number];

/** The old items from `from` to `fromEnd` give way to the new ones from `to` to `toEnd`. */
export interface Block {
  from: number;
  fromEnd: number;
  to: number;
  toEnd: number;
}

const WORDS = /[^\s,{}[\]"']+|\s+|./g;
const MAX_WORD_EDITS = 400;

/** Each with its line break. */
export function linesOf(text: string | null): string[] {
  return text?.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Undefined if more than `limit` items are removed and added. */
export function blocksOf(before: string[], after: string[], limit: number): Block[] | undefined {
  const parts = diffArrays(before, after, { maxEditLength: limit });
  if (!parts) return undefined;
  const blocks: Block[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of parts) {
    const ends = { fromEnd: from + (added ? 0 : count), toEnd: to + (removed ? 0 : count) };
    const last = blocks.at(-1);
    if (added || removed) {
      if (last?.fromEnd === from && last.toEnd === to) Object.assign(last, ends);
      else blocks.push({ from, to, ...ends });
    }
    [from, to] = [ends.fromEnd, ends.toEnd];
  }
  return blocks;
}

function lengthOf(items: string[], end: number): number {
  return items.slice(0, end).reduce((sum, item) => sum + item.length, 0);
}

/** By whole words, so that a secret on a changed line stays out of them. */
export function splicesOf(edit: FileEdit, blocks: readonly Block[]): Splice[] {
  if (edit.after === null) return [];
  if (edit.before === null) return [{ at: 0, remove: 0, insert: edit.after }];
  const [before, after] = [linesOf(edit.before), linesOf(edit.after)];
  return blocks.flatMap((block) => {
    const old = before.slice(block.from, block.fromEnd).join('').match(WORDS) ?? [];
    const now = after.slice(block.to, block.toEnd).join('').match(WORDS) ?? [];
    const start = lengthOf(before, block.from);
    const words = blocksOf(old, now, MAX_WORD_EDITS) ?? [{ from: 0, fromEnd: old.length, to: 0, toEnd: now.length }];
    return words.map(({ from, fromEnd, to, toEnd }) => ({
      at: start + lengthOf(old, from),
      remove: old.slice(from, fromEnd).join('').length,
      insert: now.slice(to, toEnd).join(''),
    }));
  });
}

/** Every `at` counts in the old text. */
export function applySplices(before: string | null, splices: readonly Splice[]): string | null {
  if (splices.length === 0) return null;
  return splices.reduceRight(
    (text, { at, remove, insert }) => text.slice(0, at) + insert + text.slice(at + remove),
    before ?? '',
  );
}

/** `edits` are in the order of their paths. */
export function digestOf(repository: string, edits: readonly FileEdit[]): string {
  const files = edits.map(({ path, before, after }) => [path, before, after]);
  return createHash('sha256')
    .update(JSON.stringify([repository, files]))
    .digest('hex');
}
