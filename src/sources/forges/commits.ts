import { createHash } from 'node:crypto';
import { inertPlain } from '../../domain/forge-text.ts';
import { compareText } from '../../domain/text.ts';
import { ForgeFailure } from './failure.ts';
import type { Branches, Change, FileState, Head, NewCommit } from './ports.ts';

/** By the hash function that made the id `like`. */
function blobId(text: string | null, like: string): string | null {
  if (text === null) return null;
  const hash = createHash(like.length === 64 ? 'sha256' : 'sha1');
  return hash.update(`blob ${Buffer.byteLength(text)}\0${text}`).digest('hex');
}

function filesAfter({ edits, base }: Change): FileState[] {
  return edits.map(({ path, after }) => ({ path, blob: blobId(after, base.commit) }));
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 24);
}

/** It names the commit's content and parent, so a commit that a person amends or rebases no longer fits it. */
function trailer(branch: string, files: readonly FileState[], parent = ''): string {
  const sorted = files.map(({ path, blob }) => `${path}\0${blob}`).sort(compareText);
  return `Lookout-Change: ${digest([branch, ...sorted].join('\n'))}-${parent.slice(0, 12)}`;
}

export function isOwn(branch: string, { parents, messages, files }: Head): boolean {
  return parents.length === 1 && (messages[0] ?? '').includes(trailer(branch, files, parents[0]));
}

/** Where there is no pull request, the message says why. `git am` would take some lines for the start of the diff. */
function messageBody(body: string): string {
  return inertPlain(body).replace(/^(?=---|\+\+\+|@@|diff -|Index: |>?From\b|Subject:|Date:|Lookout-Change:)/gim, '> ');
}

/** Refuses edits that were not made from these very files. */
export async function commitFor(change: Change, branches: Branches, explained: boolean): Promise<NewCommit> {
  const { branch, base, edits, title, body } = change;
  const modes = new Map<string, string>();
  for (const { path, before } of edits) {
    const entry = await branches.entry(base.commit, path);
    if (entry && !entry.mode.startsWith('100')) throw new ForgeFailure(`${path} is not a regular file`);
    if ((entry?.blob ?? null) !== blobId(before, base.commit)) {
      throw new ForgeFailure(`${path} is not what the change was made from. Draft it again`);
    }
    if (entry) modes.set(path, entry.mode);
  }
  const parts = [title, explained && messageBody(body), trailer(branch, filesAfter(change), base.commit)];
  return { change, modes, message: `${parts.filter(Boolean).join('\n\n')}\n` };
}

/** Brings the branch to one commit with the change. False if people have built on that change, which then stays as it is. */
export async function writeBranch(
  change: Change,
  head: Head | undefined,
  branches: Branches,
  explained: boolean,
): Promise<boolean> {
  const { branch, base } = change;
  const holdsIt = head?.messages.some((message) => message.includes(trailer(branch, filesAfter(change))));
  if (head && !isOwn(branch, head)) {
    if (holdsIt) return false;
    throw new ForgeFailure(`${branch} has a commit that is not Lookout's, so it stays as it is. Change it by hand`);
  }
  if (head?.parents[0] === base.commit && head.messages[0]?.includes(trailer(branch, filesAfter(change)))) return true;
  await branches.write(await commitFor(change, branches, explained), head?.id);
  return true;
}
