import type { FileEdit, Origin, Worktree } from '../../domain/gitops.ts';
import type { Drafted, Effect, FixKind, Patch } from '../../domain/proposals.ts';
import { clip, compareText } from '../../domain/text.ts';
import type { Redactor } from '../../evidence/redact/redactor.ts';
import { type Block, blocksOf, digestOf, linesOf, type Splice, splicesOf } from './changes.ts';
import type { Claim, Result } from './claims.ts';
import { effectOf, gainsSecret } from './effects.ts';
import { checkAgainstTree, checkEdits, type Refusal } from './files.ts';
import { checkEveryFileCounts, measure } from './measure.ts';
import { sharedReach } from './reach.ts';
import { addsPlaceholder, hide, holdsPlaceholder, lineOfAddedSecret, secretsIn } from './secrets.ts';
import { unifiedDiff } from './unified.ts';

export type { Claim };

export interface Draft {
  kind: FixKind;
  worktree: Worktree;
  base: Patch['base'];
  /** Every origin that the edits may reach. */
  origins: readonly Origin[];
  cluster: string;
  edits: readonly FileEdit[];
  title: string;
  body: Patch['body'];
  claims: readonly Claim[];
  reverts?: string | undefined;
  redactor: Redactor;
}

interface ChangedFile {
  edit: FileEdit;
  blocks: Block[];
  splices: Splice[];
}

const MAX_LINES = 500;
const MAX_DIFF_BYTES = 64 * 1024;
const MAX_TITLE = 120;
const MAX_SECTION = 4000;
const tooLarge = {
  refused: `The edit is too large to review: the limit is ${MAX_LINES} changed lines and a diff of ${MAX_DIFF_BYTES / 1024} KiB. Split it, or make it by hand.`,
};

/** The one gate between anybody's edits and a proposal. See docs/patches.md. */
export async function seal(draft: Draft, signal: AbortSignal): Promise<Drafted> {
  const sealed = await checked(draft, signal);
  if (!('refused' in sealed)) return sealed;
  const refused = clip(draft.redactor.text(sealed.refused), 700);
  return sealed.passing ? { refused, passing: true } : { refused };
}

async function checked(draft: Draft, signal: AbortSignal): Promise<Drafted> {
  const { kind, worktree, base, claims, redactor } = draft;
  const origins = distinct(draft.origins);
  const edits = draft.edits.filter((edit) => edit.before !== edit.after).sort((a, b) => compareText(a.path, b.path));
  const unfit = checkEdits(edits, worktree, origins) ?? (await checkAgainstTree(edits, worktree, base.commit, signal));
  if (unfit) return unfit;
  const files = changedFiles(edits);
  if (!files) return tooLarge;
  // Before rendering, so that a program's complaint about these files is redacted by what they teach.
  for (const { before, after } of edits) for (const text of [before, after]) secretsIn(text ?? '', redactor);
  const copied = edits.find(
    ({ path, before, after }) => holdsPlaceholder(path) || addsPlaceholder(before ?? '', after ?? ''),
  );
  if (copied) {
    return {
      refused: `The edit would write a redaction placeholder into ${copied.path}. Leave that value as it is in Git.`,
    };
  }

  const renderer = { worktree, commit: base.commit, signal };
  const measured = await measure(renderer, origins, edits, claims, kind);
  if ('refused' in measured) return measured;
  const { renderings, results, unrendered } = measured;
  for (const { before, after } of renderings) for (const object of [...before, ...after]) redactor.object(object);
  const diff = redactedDiff(files, results, draft);
  if (typeof diff !== 'string') return diff;
  const words = checkedWords(draft);
  if ('refused' in words) return words;
  const idle =
    kind === 'revert-commit' || unrendered ? undefined : await checkEveryFileCounts(renderer, results, edits, claims);
  if (idle) return idle;

  const shared = await sharedReach(renderer, measured, edits);
  const patch: Patch = {
    kind,
    repository: worktree.name,
    base: { branch: base.branch, commit: base.commit },
    ...words,
    diff,
    digest: digestOf(worktree.name, edits),
    files: files.map(({ edit, splices }) => ({ path: edit.path, splices })),
    effects: effectsOf(results, draft),
    origins: origins.map((origin) => (origin.values ? { ...origin, values: redactor.value(origin.values) } : origin)),
    ...(shared && { shared: redactor.text(shared) }),
    ...(draft.reverts && { reverts: draft.reverts }),
    ...(unrendered && { unrendered: redactor.text(unrendered) }),
  };
  return { patch, edits };
}

function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function changedFiles(edits: readonly FileEdit[]): ChangedFile[] | undefined {
  const files: ChangedFile[] = [];
  let left = MAX_LINES;
  for (const edit of edits) {
    const blocks = blocksOf(linesOf(edit.before), linesOf(edit.after), left);
    if (!blocks) return undefined;
    for (const { from, fromEnd, to, toEnd } of blocks) left -= fromEnd - from + toEnd - to;
    files.push({ edit, blocks, splices: splicesOf(edit, blocks) });
  }
  return files;
}

function secretRefusal(where: string, { reverts }: Draft): Refusal {
  return {
    refused: reverts
      ? `Reverting ${reverts.slice(0, 7)} would put a secret back into ${where}. Keep the value in a Secret and refer to that, and replace it, since Git's history still holds it.`
      : `The edit would write a secret into ${where}. Keep the value in a Secret and refer to that.`,
  };
}

function redactedDiff(files: readonly ChangedFile[], results: readonly Result[], draft: Draft): string | Refusal {
  const { redactor } = draft;
  let diff = '';
  for (const { edit, blocks, splices } of files) {
    const [path, before, after] = [edit.path, edit.before ?? '', edit.after ?? ''];
    if (redactor.text(path) !== path) return secretRefusal("a file's name", draft);
    const secrets = secretsIn(after, redactor);
    const line = lineOfAddedSecret(after, splices, secrets);
    if (line !== undefined) return secretRefusal(`line ${line} of ${path}`, draft);
    diff += unifiedDiff(
      edit,
      { path, before: hide(before, secretsIn(before, redactor)), after: hide(after, secrets) },
      blocks,
    );
  }
  const gainer = results.flatMap((result) => result.outcomes).find((outcome) => gainsSecret(outcome, redactor));
  if (gainer) return secretRefusal(`${gainer.object.kind} ${gainer.object.name}`, draft);
  return Buffer.byteLength(diff) > MAX_DIFF_BYTES ? tooLarge : diff;
}

function checkedWords({ kind, title, body, redactor }: Draft): Pick<Patch, 'title' | 'body'> | Refusal {
  // A computed fix quotes its report, where a placeholder is no mistake. The word that holds one is left out.
  const plain = (text: string): string =>
    (kind === 'model' ? text : text.replace(/\S+/g, (word) => (word.includes('[redacted-') ? '…' : word))).trim();
  const sections = {
    cause: plain(body.cause),
    change: plain(body.change),
    why: plain(body.why),
    expect: plain(body.expect),
    risk: plain(body.risk),
  };
  for (const [name, text] of Object.entries({ title: plain(title), ...sections })) {
    const part = name === 'title' ? name : `${name.toUpperCase()} section`;
    if (text === '' || text.length > MAX_SECTION)
      return { refused: `The ${part} must have 1 to ${MAX_SECTION} characters.` };
    if (holdsPlaceholder(text.replaceAll('(not known)', '')) || redactor.text(text) !== text) {
      return {
        refused: `The ${part} holds a secret or a redaction placeholder. Describe the change without the value.`,
      };
    }
  }
  return { title: clip(plain(title).replace(/\p{C}/gu, ' '), MAX_TITLE), body: sections };
}

function effectsOf(results: readonly Result[], { cluster, redactor }: Draft): Effect[] {
  const several = new Set(results.map((result) => result.origin.path)).size > 1;
  const effects = results.flatMap(({ origin, outcomes }) =>
    outcomes.map((outcome) => ({ ...effectOf(outcome, cluster, redactor), ...(several && { origin: origin.path }) })),
  );
  return distinct(effects);
}
