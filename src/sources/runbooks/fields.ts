import { nearest } from '../../domain/near.ts';
import { squashed } from '../../domain/runbooks.ts';
import { clip } from '../../domain/text.ts';

/** A value of the front matter. Every scalar is text, so `007` and `True` stay as they were typed. */
export interface Field {
  key: string;
  line: number;
  text?: string;
  items?: Field[];
  entries?: Field[];
}

/** What keeps a runbook from being used. */
export class Mistake extends Error {
  readonly line: number;
  readonly fix: string;

  constructor(line: number, detail: string, fix: string) {
    super(detail);
    this.line = line;
    this.fix = fix;
  }
}

export function textOf({ key, line, text }: Field): string {
  if (text) return text;
  throw new Mistake(line, `"${key}" must be text.`, 'Give it one value, in quotes if it starts with "{" or "[".');
}

/** A list, or one value, or values with commas between them. */
export function listOfText(field: Field): string[] {
  const items = field.items ?? (field.text === '' ? [] : [field]);
  return items.flatMap((item) => textOf(item).split(/\s*[,\n]\s*/)).filter(Boolean);
}

/** Other tools' keys that look like slips of ours. */
const foreign = new Set(['levels', 'layers', 'tables', 'cases', 'checked', 'checksum', 'alerting', 'charts', 'patch']);

/**
 * Files the entries under the keys that they are spellings of. With `open`, a key that resembles none is another
 * tool's. A near miss is always a mistake, since ignoring `lables` would widen what a runbook applies to.
 */
export function keyed<Key extends string>(
  entries: readonly Field[],
  spellings: Record<Key, readonly string[]>,
  open = false,
): Partial<Record<Key, Field>> {
  const keys = Object.keys(spellings) as Key[];
  const known = new Map(keys.flatMap((key) => [key, ...spellings[key]].map((each) => [squashed(each), key] as const)));
  const found: Partial<Record<Key, Field>> = {};
  for (const entry of entries) {
    const typed = squashed(entry.key);
    const key = known.get(typed);
    if (key && found[key])
      throw new Mistake(entry.line, `"${entry.key}" repeats "${found[key].key}".`, 'Keep one of them.');
    if (key) found[key] = entry;
    if (key || (open && foreign.has(typed))) continue;
    const alike = [...known.keys()].filter((each) => Math.abs(each.length - typed.length) <= 2);
    const meant = known.get(nearest(typed, alike) ?? '');
    if (open && (!meant || meant === 'title')) continue;
    const fix = meant ? `Did you mean "${meant}"?` : `The keys here are: ${keys.join(', ')}.`;
    throw new Mistake(entry.line, `"${clip(entry.key, 40)}" is not a known key.`, fix);
  }
  return found;
}
