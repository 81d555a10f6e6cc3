import { inertPlain, withoutQuickActions } from '../../domain/forge-text.ts';
import type { RepositoryConfig } from '../../domain/git.ts';
import { branchPrefix, type Publication } from '../../domain/gitops.ts';
import { clip } from '../../domain/text.ts';
import { foldCase, whyUnwritable } from '../../domain/writable.ts';
import { ForgeFailure } from './failure.ts';
import type { Change } from './ports.ts';

const MAX_FILES = 100;
const MAX_TITLE = 200;
/** GitHub takes 65,536. */
const MAX_BODY = 60_000;

const plainName = /^(?=.{1,150}$)\w[\w-]*(\/\w[\w-]*)*$/;

/** As a forge stores it, so that what is unchanged compares as equal. */
export function stored(markdown: string): string {
  return markdown.replace(/\r\n?/g, '\n').trim();
}

export function sendable(markdown: string): string {
  const text = stored(withoutQuickActions(stored(markdown)));
  if (text.length <= MAX_BODY) return text;
  // A cut inside a line could open a code span, and so make what it holds live.
  return `${text.slice(0, text.lastIndexOf('\n', MAX_BODY) + 1)}\n(The rest is too long to show.)`.trim();
}

function whyRefused({ name, base, edits }: Publication, config: RepositoryConfig): string | undefined {
  const { writable = [], branch = base.branch } = config;
  if (writable.length === 0) return 'it has no writable paths, so it is only read. Set writable to allow proposals';
  if (!plainName.test(name)) return "a branch's name may hold only letters, digits, - and _, in parts divided by /";
  if (foldCase(base.branch).startsWith(branchPrefix)) {
    return `its base branch is under ${branchPrefix}, which is for proposals. Set branch to another`;
  }
  if (base.branch !== branch || !/^[^\s:+*^~?[\\-][^\s:*^~?[\\]*$/.test(branch) || branch.includes('..')) {
    return 'the change was made for another base branch. Draft it again';
  }
  if (!/^([\da-f]{40}|[\da-f]{64})$/.test(base.commit)) return 'the change names no whole base commit. Draft it again';
  if (edits.length === 0 || edits.some(({ before, after }) => before === after)) return 'an edit changes nothing';
  if (edits.length > MAX_FILES) return `a proposal may change at most ${MAX_FILES} files`;
  const paths = edits.map(({ path }) => foldCase(path));
  if (paths.some((path, at) => paths.some((other, i) => i !== at && `${other}/`.startsWith(`${path}/`)))) {
    return 'the change names one path twice';
  }
  for (const { path } of edits) {
    const why = whyUnwritable(path, writable);
    if (why) return `${JSON.stringify(clip(path))} ${why}`;
  }
  return undefined;
}

/** Every publication passes here before anything is sent. */
export function guarded(publication: Publication, config: RepositoryConfig): Change {
  const why = whyRefused(publication, config);
  if (why) throw new ForgeFailure(why);
  const { name, base, edits, title, body, draft } = publication;
  const line = inertPlain(clip(title, MAX_TITLE)).trim() || name;
  return { branch: branchPrefix + name, base, edits, title: line, body: sendable(body), draft };
}
