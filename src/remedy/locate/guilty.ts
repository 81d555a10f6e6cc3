import { diff, inline, NOT_KNOWN, valueAt } from '../../domain/field-paths.ts';
import { commitId, MAX_GIT_FILES } from '../../domain/git.ts';
import type { FileEdit, Located, SourceCommit } from '../../domain/gitops.ts';
import type { Fields } from '../../domain/json.ts';
import type { KubeObject, Ref } from '../../domain/objects.ts';
import type { FieldChange } from '../../domain/report.ts';
import { findObject } from './candidates.ts';
import { textAt } from './controllers.ts';
import { inputsOf } from './layout.ts';
import { documentsIn, isManifest, isUnder, Snapshot } from './snapshot.ts';
import { hasLineIn, isShownAs } from './values.ts';

const MAX_COMMITS = 30;
const MAX_FIELDS = 5;

interface Inquiry {
  located: Located;
  object: Ref;
  /** The likeliest first. Without any, the answer is the newest commit that changed the object. */
  fields: FieldChange[];
  /** The commit that was applied. The search goes back from it, and else from the newest. */
  hint?: string | undefined;
  signal: AbortSignal;
}

interface History extends Inquiry {
  commits: SourceCommit[];
  inputs: string[];
}

/** Null where the origin does not yield the object, and undefined where that is not known. */
async function objectAt(
  { located: { worktree, origin }, object, signal }: Inquiry,
  commit: string | null,
): Promise<KubeObject | null | undefined> {
  if (commit === null) return null;
  if (origin.foreignChart) return undefined;
  const snapshot = new Snapshot(worktree, commit, signal);
  const read = await snapshot.render(origin);
  if (read.state === 'unknown') return undefined;
  return findObject(read.value ?? [], object, origin.namespace) ?? null;
}

/** A file that cannot be read as text is left out. */
async function editsOf(
  { located, signal }: Inquiry,
  { id, parent }: SourceCommit,
  paths: string[],
): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  for (const path of paths.slice(0, MAX_GIT_FILES)) {
    const [before, after] = await Promise.all(
      [parent, id].map((at) => (at ? located.worktree.read(at, path, signal) : undefined)),
    );
    if (before?.state === 'unknown' || after?.state === 'unknown') continue;
    edits.push({ path, before: before?.value ?? null, after: after?.value ?? null });
  }
  return edits;
}

function isInput(path: string, { inputs }: History): boolean {
  return inputs.some((input) => isUnder(path, input));
}

function isNamed(document: Fields, { kind, name }: Ref): boolean {
  return document.kind === kind && textAt(document, 'metadata.name') === name;
}

/** Whether this step of a field's history is the one that the report shows. Undefined if it is another part of a file. */
function verdictOn(before: unknown, after: unknown, { from, to }: FieldChange): boolean | undefined {
  if (after === undefined || to === null) return after === undefined && to === null;
  // The cluster adds defaults inside a map, and without an old value a report shows the whole of the new one.
  if (typeof after === 'object' && !Array.isArray(after)) return true;
  if (isShownAs(inline(after), to)) return true;
  if (typeof before !== 'string' || typeof after !== 'string' || !`${before}${after}`.includes('\n')) return false;
  if (from === NOT_KNOWN) {
    // Such a report shows only the line at fault. A commit that already found it there changed another part.
    const hasLine = (text: string): boolean => text.split('\n').some((line) => isShownAs(line, to));
    return hasLine(after) && (!hasLine(before) || undefined);
  }
  return (to === '' ? hasLineIn(before, after, from ?? '') : hasLineIn(after, before, to)) || undefined;
}

/** Whether the commit made the object, and did not merely move its file. */
async function creates(history: History, commit: SourceCommit): Promise<boolean> {
  if (commit.paths.length > MAX_GIT_FILES) return false;
  const edits = await editsOf(history, commit, commit.paths);
  return !edits.some(
    ({ before, after }) =>
      before !== null && (after === null || documentsIn(before).some((each) => isNamed(each, history.object))),
  );
}

/** Renders the origin before each commit, newest first, until the field differs. */
async function byRendering(
  history: History,
  newest: KubeObject,
  field: FieldChange | undefined,
): Promise<SourceCommit | 'unrendered' | undefined> {
  const valueIn = (object: KubeObject): unknown => (field ? valueAt(object, field.path) : object);
  let after = newest;
  for (const commit of history.commits) {
    const before = await objectAt(history, commit.parent);
    if (before === undefined) return 'unrendered';
    if (before === null) {
      const isNew = field?.from === null && valueIn(after) !== undefined && verdictOn(undefined, valueIn(after), field);
      return isNew && (await creates(history, commit)) ? commit : undefined;
    }
    if (diff(valueIn(before), valueIn(after)).length > 0) {
      const verdict = field ? verdictOn(valueIn(before), valueIn(after), field) : true;
      if (verdict === false) return undefined;
      // The origin may once have drawn on other files, whose commits the log leaves out.
      const own = verdict && (await objectAt(history, commit.id));
      if (verdict) return own && diff(valueIn(before), valueIn(own)).length > 0 ? commit : undefined;
    }
    after = before;
  }
  return undefined;
}

/** Whether the files' own text shows the change: in the object or a patch of it, or in a value or a generator's literal that feeds it. */
function showsChange({ path, before, after }: FileEdit, object: Ref, field: FieldChange | undefined): boolean {
  if (before === null || after === null) return false;
  const [old, now] = [documentsIn(before), documentsIn(after)];
  const [was, is] = [old, now].map((documents) => documents.find((each) => isNamed(each, object)));
  if (was && is) {
    const [a, b] = [was, is].map((each) => (field ? valueAt(each, field.path) : each));
    return diff(a, b).length > 0 && (!field || verdictOn(a, b, field) === true);
  }
  const { to, from } = field ?? {};
  if (!field || !to) return false;
  if (!isManifest(path)) return field.path.endsWith(`.${path.split('/').at(-1)}`) && hasLineIn(after, before, to);
  const feeds = (each: Fields): boolean =>
    /^(|Kustomization|Component|HelmRelease|Application)$/.test(textAt(each, 'kind') ?? '');
  const agrees = (value: string | null, shown: string | null | undefined): boolean =>
    value !== null && typeof shown === 'string' && (shown === value || shown.endsWith(`:${value}`));
  const lastKey = (text: string): string | undefined => text.split('.').at(-1);
  return diff(old.filter(feeds), now.filter(feeds)).some(
    (each) =>
      `data.${each.to}` === `${field.path}=${to}` ||
      (agrees(each.to, to) && (agrees(each.from, from) || lastKey(each.path) === lastKey(field.path))),
  );
}

async function byText(
  history: History,
  field: FieldChange | undefined,
  paths: (path: string) => boolean,
): Promise<SourceCommit | undefined> {
  for (const commit of history.commits) {
    if (history.signal.aborted) return undefined;
    const edits = await editsOf(history, commit, commit.paths.filter(paths));
    if (edits.some((edit) => showsChange(edit, history.object, field))) return commit;
  }
  return undefined;
}

async function guiltyIn(history: History, start: string): Promise<SourceCommit | undefined> {
  const newest = await objectAt(history, start);
  const { fields, located } = history;
  for (const field of fields.length ? fields.slice(0, MAX_FIELDS) : [undefined]) {
    const rendered = newest ? await byRendering(history, newest, field) : newest === undefined && 'unrendered';
    // A controller's own values are the same in every rendering, so only their file shows when they changed.
    const inText = (path: string): boolean =>
      rendered === 'unrendered' ? isInput(path, history) : (located.valuesIn?.includes(path) ?? false);
    const found = typeof rendered === 'object' ? rendered : await byText(history, field, inText);
    if (found) return found;
  }
  return undefined;
}

/**
 * The commit that gave a field its bad value, among the last 30 that touch the origin, with its edits: the origin's
 * files first, and at most 40. Undefined unless Git proves it.
 */
export async function guiltyCommit(inquiry: Inquiry): Promise<{ commit: SourceCommit; edits: FileEdit[] } | undefined> {
  const { located, hint, signal } = inquiry;
  const { worktree, origin, base, valuesIn = [] } = located;
  for (const start of new Set([...(hint && commitId.test(hint) ? [hint] : []), base.commit])) {
    const inputs = [...(await inputsOf(new Snapshot(worktree, start, signal), origin)), ...valuesIn];
    const commits = (await worktree.log(start, inputs.includes('') ? [] : inputs, MAX_COMMITS, signal)).value;
    if (!commits) continue;
    const history = { ...inquiry, commits, inputs };
    const commit = await guiltyIn(history, start);
    if (!commit) continue;
    const paths = commit.paths.toSorted((a, b) => Number(isInput(b, history)) - Number(isInput(a, history)));
    const edits = await editsOf(inquiry, commit, paths);
    return signal.aborted ? undefined : { commit, edits };
  }
  return undefined;
}
