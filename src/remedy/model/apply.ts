import type { FileEdit } from '../../domain/gitops.ts';
import { clip } from '../../domain/text.ts';
import { whyUnwritable } from '../../domain/writable.ts';
import { createRedactor } from '../../evidence/redact/redactor.ts';
import type { Answer } from './answer.ts';
import { forModel, isShowable, type Shelf, tidy } from './shelf.ts';

type Replacement = Answer['edits'][number];
/** A file so far: its real text, and the same as the model sees it. */
type Draft = { before: string | null; after: string; seen: string };

const PLACEHOLDER = /\[(?:redacted|withheld)[^\]\n]*\]?/gi;

/** Where `find` stands, whichever line ends the text has. Undefined unless that is exactly one place. */
function onlyPlace(text: string, find: string): { start: number; end: number } | undefined {
  const pattern = new RegExp(
    find.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('\n', '(?:\\r\\n|(?<!\\r)\\n)'),
    'g',
  );
  const match = pattern.exec(text);
  if (!match) return undefined;
  pattern.lastIndex = match.index + 1;
  return pattern.test(text) ? undefined : { start: match.index, end: match.index + match[0].length };
}

function replaced(text: string, find: string, replace: string): string | undefined {
  const place = onlyPlace(text, find);
  if (!place) return undefined;
  const lineEnd = /\r?\n/.exec(text.slice(place.start))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? '\n';
  return text.slice(0, place.start) + replace.replaceAll('\n', lineEnd) + text.slice(place.end);
}

function created({ path, replace }: Replacement, shelf: Shelf): Draft | string {
  if (shelf.paths.has(path)) return 'it exists, so "find" may not be empty';
  if (replace.trim() === '') return 'a new file may not be empty';
  if (forModel([{ path }], createRedactor())[0]?.withheld) return 'such files hold secrets';
  const after = replace.endsWith('\n') ? replace : `${replace}\n`;
  return { before: null, after, seen: after };
}

/** The text must be found in what the model saw, so that whether it matches tells nothing of a secret. */
function changed({ find, replace }: Replacement, draft: Draft | undefined): Draft | string {
  if (!draft) return 'it was not shown, so "read" it first, or leave "find" empty for a new file';
  if (find === '') return 'it exists, so "find" may not be empty';
  const seen = replaced(draft.seen, find, replace);
  const after = seen === undefined ? undefined : replaced(draft.after, find, replace);
  if (seen !== undefined && after !== undefined) return { ...draft, after, seen };
  return `"find" must stand in it exactly once, spaces included, and ${JSON.stringify(clip(find, 80))} does not`;
}

/** Renaming a key, or a Secret's kind, would turn what was hidden into an ordinary value. */
function uncovers(path: string, { before, after }: Draft, patterns: readonly RegExp[]): boolean {
  const [was = 0, is = 0] = [before ?? '', after].map(
    (text) => forModel([{ path, text: tidy(text) }], createRedactor(patterns))[0]?.text?.match(PLACEHOLDER)?.length,
  );
  return is < was;
}

/** Makes a model's replacements in the real bytes. `shown` is the redacted text of each file that it saw. */
export async function applyReplacements(
  replacements: readonly Replacement[],
  { shelf, shown, patterns }: { shelf: Shelf; shown: ReadonlyMap<string, string>; patterns: readonly RegExp[] },
): Promise<{ edits: FileEdit[] } | { problem: string }> {
  const drafts = new Map<string, Draft>();

  async function draftOf(path: string): Promise<Draft | undefined> {
    const seen = shown.get(path);
    const before = seen === undefined ? undefined : await shelf.real(path);
    return (
      drafts.get(path) ?? (seen === undefined || before === undefined ? undefined : { before, after: before, seen })
    );
  }

  for (const given of replacements) {
    const edit = { path: given.path.replace(/^\.\//, ''), find: tidy(given.find), replace: tidy(given.replace) };
    const { path, find, replace } = edit;
    const refuse = (reason: string) => ({ problem: `${JSON.stringify(clip(path))} cannot be written: ${reason}.` });
    const barred = whyUnwritable(path, shelf.snapshot.worktree.writable);
    if (barred) return { problem: `${JSON.stringify(clip(path))} ${barred}.` };
    if (!isShowable(path)) return refuse('it is no YAML or JSON manifest');
    if (`${find}\n${replace}`.search(PLACEHOLDER) >= 0)
      return refuse('an edit may not hold the placeholder of a secret');
    const draft = await draftOf(path);
    const next = find === '' && !draft ? created(edit, shelf) : changed(edit, draft);
    if (typeof next === 'string') return refuse(next);
    if (uncovers(path, next, patterns)) return refuse('the edit would uncover a secret');
    drafts.set(path, next);
  }
  const edits = [...drafts].map(([path, { before, after }]) => ({ path, before, after }));
  return { edits: edits.filter(({ before, after }) => before !== after) };
}
