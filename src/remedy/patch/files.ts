import type { FileEdit, Origin, Worktree } from '../../domain/gitops.ts';
import { isFields, jsonOf } from '../../domain/json.ts';
import { clip, count } from '../../domain/text.ts';
import { foldCase, whyUnwritable } from '../../domain/writable.ts';
import { isSecretFile } from '../../evidence/redact/git-files.ts';
import { documentsOf, parseText } from './nodes.ts';

export interface Refusal {
  refused: string;
  passing?: boolean;
}

const MAX_FILES = 20;
const MAX_FILE_BYTES = 512 * 1024;
const UNSEEN = /(?![\t\r\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

function isTemplate(path: string, origins: readonly Origin[]): boolean {
  return origins.some((origin) => origin.type === 'helm') && /(^|\/)templates\//.test(path);
}

function whyUnreadable({ path, after }: FileEdit, origins: readonly Origin[]): string | undefined {
  if (after === null || isTemplate(path, origins)) return undefined;
  if (/\.json$/i.test(path))
    return jsonOf(after.replace(/^\ufeff/, '')) === undefined ? 'would not be valid JSON' : undefined;
  if (!/\.ya?ml$|(^|\/)kustomization$/i.test(path)) return undefined;
  const parsed = parseText(after);
  return 'error' in parsed ? `would not be valid YAML: ${parsed.error}` : undefined;
}

function whyUneditable(edit: FileEdit, origins: readonly Origin[]): string | undefined {
  const [before, after] = [edit.before ?? '', edit.after ?? ''];
  if (isSecretFile(edit.path)) return 'is the kind of file that holds secrets, which Lookout never changes';
  if ([before, after].some((text) => Buffer.byteLength(text) > MAX_FILE_BYTES)) {
    return `is larger than ${MAX_FILE_BYTES / 1024} KiB`;
  }
  if (/[\0\ufffd\p{Cs}]/u.test(`${before}\n${after}`)) return 'is not UTF-8 text';
  if ((after.match(UNSEEN)?.length ?? 0) > (before.match(UNSEEN)?.length ?? 0)) {
    return 'would gain a character that a reviewer cannot see';
  }
  if (before.includes('sops') && documentsOf(before).some((value) => isFields(value) && isFields(value.sops))) {
    return 'is encrypted with SOPS, and any edit would break its signature';
  }
  return whyUnreadable(edit, origins);
}

/** What can be told from the edits alone. */
export function checkEdits(
  edits: readonly FileEdit[],
  worktree: Worktree,
  origins: readonly Origin[],
): Refusal | undefined {
  if (worktree.writable.length === 0) {
    return {
      refused: `Repository ${worktree.name} is only read. List its \`writable\` paths to let Lookout propose changes.`,
    };
  }
  if (edits.length === 0) return { refused: 'The edit changes no file, so there is nothing to propose.' };
  if (edits.length > MAX_FILES) {
    return {
      refused: `The edit changes ${count(edits.length, 'file')}, and the limit is ${MAX_FILES}. Split it, or make it by hand.`,
    };
  }
  for (const edit of edits) {
    const why = whyUnwritable(edit.path, worktree.writable) ?? whyUneditable(edit, origins);
    if (why) return { refused: `${shownPath(edit.path)} ${why}. Nothing was proposed.` };
  }
  const twice = edits.find((edit, at) => edits.findIndex((other) => other.path === edit.path) < at);
  return twice && { refused: `${twice.path} is edited twice. Give each file one edit.` };
}

function shownPath(path: string): string {
  return JSON.stringify(clip(path.replace(/\p{C}/gu, '?'), 500));
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function stepsTo(path: string): string[] {
  return path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));
}

/** That each edit starts from the file as the commit has it, and that each new file has a free place. A path through a link cannot be read. */
export async function checkAgainstTree(
  edits: readonly FileEdit[],
  worktree: Worktree,
  commit: string,
  signal: AbortSignal,
): Promise<Refusal | undefined> {
  for (const { path, before } of edits) {
    const read = await worktree.read(commit, path, signal);
    if (read.state === 'unknown') return { refused: read.reason, passing: read.obstacle === 'failed' };
    if ((read.value ?? null) !== before) {
      return { refused: `The edit does not start from ${path} as it is at ${commit.slice(0, 7)}. Draft it again.` };
    }
  }
  const created = edits.filter((edit) => edit.before === null).map((edit) => edit.path);
  return created.length > 0 ? checkPlaces(created, worktree, commit, signal) : undefined;
}

async function checkPlaces(
  paths: string[],
  worktree: Worktree,
  commit: string,
  signal: AbortSignal,
): Promise<Refusal | undefined> {
  const files = await worktree.list(commit, '', signal);
  if (files.state === 'unknown') return { refused: files.reason, passing: true };
  const leaves = new Set(files.value);
  const taken = new Map([...leaves].flatMap(stepsTo).map((step) => [foldCase(step), step]));
  for (const path of paths) {
    for (const step of stepsTo(path)) {
      const other = taken.get(foldCase(step));
      if (other !== undefined && other !== step) {
        return { refused: `${step} differs from ${other} only in letter case. Use the name that is there.` };
      }
      if (other !== undefined && (step === path || leaves.has(step))) {
        return {
          refused: `${path} cannot be made, because ${step} is already a file or a folder.`,
        };
      }
      taken.set(foldCase(step), step);
    }
    leaves.add(path);
  }
  return undefined;
}
