import { inline, valueAt } from '../../domain/field-paths.ts';
import type { FileEdit, Located } from '../../domain/gitops.ts';
import { describeRef, type Ref } from '../../domain/objects.ts';
import type { Drafted, FixKind, Patch } from '../../domain/proposals.ts';
import { parseQuantity } from '../../domain/quantity.ts';
import { isRedacted } from '../../evidence/redact/placeholders.ts';
import { locate } from '../locate/locate.ts';
import type { Refusal } from '../locate/reads.ts';
import { type Candidate, declared, occurrences, override, type Wanted } from './candidates.ts';
import type { FixOrder } from './order.ts';
import { claimsOf, finish, isObject, objectIn, renderAt } from './rendering.ts';
import { type SourceFile, sourceFiles } from './source-files.ts';
import { describeMove, inFiles, nameFields, notInGit } from './words.ts';

interface Target {
  object: Ref;
  located: Located;
  fields: Wanted[];
}

type Account = { kind: FixKind; title: string } & Pick<Patch['body'], 'why' | 'expect' | 'risk'>;

const MAX_CANDIDATES = 24;

/** The API server writes a quantity in its own way: 1024Mi comes back as 1Gi. */
export function holds(path: string, value: unknown, wanted: unknown): boolean {
  if (value === undefined || wanted === null) return value === undefined && wanted === null;
  const amount = /\.(limits|requests|hard)\./.test(path) ? parseQuantity(String(value)) : 0;
  return String(value) === String(wanted) || (amount > 0 && amount === parseQuantity(String(wanted)));
}

export function locateObject({ finding: { object }, worktrees, read, signal }: FixOrder): Promise<Located | Refusal> {
  return locate({ object, cluster: object.cluster, worktrees, read, signal });
}

function withFile(files: readonly SourceFile[], changed: SourceFile): SourceFile[] {
  return files.map((file) => (file.path === changed.path ? changed : file));
}

function editsOf(original: readonly SourceFile[], files: readonly SourceFile[]): FileEdit[] {
  return files.flatMap(({ path, text }, index) =>
    text === original[index]?.text ? [] : { path, before: original[index]?.text ?? null, after: text },
  );
}

function theOnly(candidates: Candidate[]): Candidate | undefined {
  const named = candidates.filter((each) => each.named);
  return [candidates, named].find(({ length }) => length === 1)?.[0];
}

async function findEdits({ object, located, fields }: Target, signal: AbortSignal): Promise<FileEdit[] | Refusal> {
  const { origin, base } = located;
  const original = await sourceFiles(located, signal);
  const before = await renderAt(located, base.commit, [], signal);
  let files = original;

  /** It must give the field its value, and change nothing that was not asked for. */
  async function works(trial: SourceFile[], { path, to }: Wanted): Promise<boolean> {
    const after = await renderAt(located, base.commit, editsOf(original, trial), signal);
    if (!before || !after || !holds(path, valueAt(objectIn(after, object), path), to)) return false;
    const asked = (each: string): boolean => fields.some((field) => field.path === each);
    return claimsOf(before, after).every((claim) => isObject(object, claim.object) && claim.paths?.every(asked));
  }

  async function byRendering(field: Wanted): Promise<Candidate | undefined> {
    const written = { ...field, from: (valueAt(objectIn(before, object), field.path) ?? null) as Wanted['from'] };
    const anywhere = occurrences(files, written).toSorted((a, b) => Number(b.named) - Number(a.named));
    for (const candidate of [...declared(files, object, written), ...anywhere].slice(0, MAX_CANDIDATES)) {
      if (!(await works(withFile(files, candidate), field))) continue;
      const narrower = override(origin, files, candidate, field);
      return narrower && (await works(withFile(files, narrower), field)) ? narrower : candidate;
    }
    return theOnly(
      occurrences(
        files.filter(({ path }) => located.valuesIn?.includes(path)),
        written,
      ),
    );
  }

  for (const field of fields) {
    if (files !== original && (await works(files, field))) continue;
    const found = before
      ? await byRendering(field)
      : (theOnly(declared(files, object, field)) ?? theOnly(occurrences(files, field)));
    if (!found) {
      const problem = before ? 'sets it and nothing else' : 'clearly sets it, and it cannot be rendered here';
      return {
        refused: `No one place in ${origin.repository}:${origin.path || '.'} ${problem}: in ${describeRef(object)}, ${moveOf(field)} by hand.`,
      };
    }
    files = withFile(files, found);
  }
  return editsOf(original, files);
}

function moveOf({ path, from, to }: Wanted): string {
  return describeMove({ path, from: from === null ? null : inline(from), to: inline(to) });
}

/** The API server gives a Service's port its own number as the target, so Git may hold none. */
function asWritten(rendered: Located['rendered'], field: Wanted): Wanted {
  const { path, from } = field;
  if (!path.endsWith('].targetPort') || valueAt(rendered, path) !== undefined) return field;
  return valueAt(rendered, path.replace(/targetPort$/, 'port')) === from ? { ...field, from: null } : field;
}

/** Gives fields of one object new values, in the narrowest file that sets them. Git must hold the old ones. */
export async function setFields(order: FixOrder, target: Target, { kind, title, ...body }: Account): Promise<Drafted> {
  const { object, located } = target;
  const fields = target.fields.map((field) => asWritten(located.rendered, field));
  if (fields.some(({ to }) => isRedacted(String(to)))) {
    return {
      refused: `The new value of ${nameFields(fields)} looks like a secret, so it goes into no commit. Set it by hand.`,
    };
  }
  const drifted =
    located.rendered && fields.find(({ path, from }) => !holds(path, valueAt(located.rendered, path), from));
  if (drifted) return notInGit(object, drifted.path, drifted.from);
  const edits = await findEdits({ object, located, fields }, order.signal);
  if ('refused' in edits) return edits;
  return finish(order, located, {
    kind,
    title,
    edits,
    claim: { object, action: 'change', paths: fields.map(({ path }) => path) },
    body: {
      ...body,
      change: `${inFiles(edits)}, ${fields.map(moveOf).join('; ')}.`,
    },
  });
}
