import { posix } from 'node:path';
import { NOT_KNOWN } from '../../domain/field-paths.ts';
import type { FieldChange } from '../../domain/report.ts';
import type { Undoing } from './undoings.ts';

type Suffices = (undoings: Undoing[]) => Promise<boolean>;

/** Drops as much of `group` from `kept` as it can. Halving makes that a few renders for each piece that matters. */
async function without(kept: Undoing[], group: Undoing[], suffices: Suffices): Promise<Undoing[]> {
  const rest = kept.filter((each) => !group.includes(each));
  if (rest.length > 0 && (await suffices(rest))) return rest;
  if (group.length <= 1) return kept;
  const half = Math.ceil(group.length / 2);
  return without(await without(kept, group.slice(0, half), suffices), group.slice(half), suffices);
}

function removedText({ file, splices }: Undoing): string {
  return splices.map(({ at, remove }) => file.after?.slice(at, at + remove)).join('\n');
}

/** The fewest pieces of a commit that suffice, given that all of them do. A new file goes with the line that named it. */
export async function narrowByRendering(all: Undoing[], suffices: Suffices): Promise<Undoing[]> {
  let kept = await without(all, all, suffices);
  for (const whole of kept) {
    const { parts = [] } = whole;
    // If the commit did more than rename a key, something may use the new name, which then stays beside the old.
    if (parts.length === 0 || (whole.rename && all.length === 1)) continue;
    const split = await without([...kept.filter((each) => each !== whole), ...parts], parts, suffices);
    if (parts.some((part) => !split.includes(part))) kept = split;
  }
  const removed = kept.map(removedText).join('\n');
  const orphans = all.filter(
    (each) => each.file.before === null && !kept.includes(each) && removed.includes(posix.basename(each.file.path)),
  );
  return orphans.length > 0 && (await suffices([...kept, ...orphans])) ? [...kept, ...orphans] : kept;
}

function wordsIn(text: string): string[] {
  return text.replace(/(^|\s)#.*/g, '').match(/\w[\w.-]*/g) ?? [];
}

function explains(undoing: Undoing, { path, from, to }: FieldChange): boolean {
  const [now, old] = [wordsIn(removedText(undoing)), wordsIn(undoing.splices.map(({ insert }) => insert).join('\n'))];
  const [going, coming] = [now.filter((word) => !old.includes(word)), old.filter((word) => !now.includes(word))];
  const name = /([^.[\]]+)\]?$/.exec(path)?.[1] ?? '';
  if (from === null) return coming.length === 0 && going.includes(name);
  if (to === null) return going.length === 0 && coming.includes(name);
  const within = (words: string[], value: string): boolean => words.every((word) => wordsIn(value).includes(word));
  if (going.length === 0 || !within(going, to)) return false;
  // Half of a value, such as an image's tag without its name, would leave one that never ran.
  const gained = wordsIn(to).filter((word) => !wordsIn(from).includes(word));
  return from === NOT_KNOWN || (within(coming, from) && gained.every((word) => going.includes(word)));
}

/** Without a renderer: for each field, the one piece that swaps the same values. Undefined if there is any doubt. */
export function narrowByText(all: Undoing[], fields: readonly FieldChange[]): Undoing[] | undefined {
  const found = fields.map((field) => {
    const pieces = all.flatMap((whole) => whole.parts?.find((part) => explains(part, field)) ?? whole);
    return pieces.filter((each) => explains(each, field));
  });
  return found.length > 0 && found.every(({ length }) => length === 1) ? [...new Set(found.flat())] : undefined;
}
