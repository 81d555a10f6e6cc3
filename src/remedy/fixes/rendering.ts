import { posix } from 'node:path';
import type { FileEdit, Located, Origin } from '../../domain/gitops.ts';
import { findBuiltIn } from '../../domain/kinds.ts';
import { describeRef, type KubeObject, type Ref, refOf } from '../../domain/objects.ts';
import type { Drafted, FixKind, Patch } from '../../domain/proposals.ts';
import { clip, listOf } from '../../domain/text.ts';
import { isSourceOf } from '../patch/claims.ts';
import { declaredOutcomes, type Outcome, outcomesOf, stemOf } from '../patch/effects.ts';
import { type Claim, seal } from '../patch/seal.ts';
import { answered, type FixOrder } from './order.ts';

interface Mend {
  kind: FixKind;
  edits: FileEdit[];
  title: string;
  body: Omit<Patch['body'], 'cause'> & { cause?: string };
  /** What is claimed when rendering shows nothing. */
  claim: Claim;
  reverts?: string;
}

/** Undefined when it cannot be rendered, or the edits break it. */
export async function renderAt(
  { worktree, origin }: Pick<Located, 'worktree' | 'origin'>,
  commit: string,
  edits: readonly FileEdit[],
  signal: AbortSignal,
): Promise<KubeObject[] | undefined> {
  return answered(await worktree.render(commit, origin, edits, signal));
}

export function isObject(wanted: Ref, { kind, group, name, namespace }: Ref): boolean {
  const placed = !namespace || !wanted.namespace || namespace === wanted.namespace;
  return placed && kind === wanted.kind && group === wanted.group && stemOf({ kind, name }) === stemOf(wanted);
}

export function objectIn(objects: readonly KubeObject[] | undefined, wanted: Ref): KubeObject | undefined {
  return objects?.find((each) => isObject(wanted, refOf(each)));
}

function claimOf({ object, action, fields }: Outcome): Claim {
  return { object, action, paths: fields.map(({ path }) => path) };
}

export function claimsOf(before: KubeObject[], after: KubeObject[]): Claim[] {
  return outcomesOf({ before, after }).map(claimOf);
}

/** With nothing rendered: the claim, and whatever else the files themselves show. */
function declaredClaims(edits: readonly FileEdit[], claim: Claim): Claim[] {
  const shown = declaredOutcomes(edits).map(claimOf);
  return [
    claim,
    ...shown.map((each) => (isSourceOf(each.object, claim.object) ? { ...each, object: claim.object } : each)),
  ];
}

/** Manifests that name no namespace were applied to the one where the object at fault is. */
function inNamespace(claim: Claim, namespace: string): Claim {
  const { object } = claim;
  if (object.namespace || findBuiltIn(object)?.namespaced === false) return claim;
  return { ...claim, object: { ...object, namespace } };
}

/** What a HelmRelease or an Application sets inline reaches the chart by no file, so that object is rendered instead. */
function originsFor({ origin, valuesIn }: Located, edits: readonly FileEdit[]): Origin[] {
  const holders = edits.filter(({ path }) => valuesIn?.includes(path));
  const plain = holders.map(({ path }): Origin => ({ repository: origin.repository, type: 'plain', path }));
  return holders.length === edits.length ? plain : [origin, ...plain];
}

function isShared({ origin, valuesIn }: Located, { path }: FileEdit): boolean {
  if (valuesIn?.includes(path)) return false;
  if (origin.type === 'helm') return (origin.valuesFiles?.length ?? 0) > 0 && path !== origin.valuesFiles?.at(-1);
  return origin.type === 'kustomize' && posix.relative(origin.path, path).startsWith('..');
}

/** Seals the edits. Whatever else they turn out to change is claimed, and told in RISK. */
export async function finish({ finding, gate, signal }: FixOrder, located: Located, mend: Mend): Promise<Drafted> {
  const { worktree, base } = located;
  const { claim, ...patch } = mend;
  const origins = originsFor(located, mend.edits);
  const claims: Claim[] = [];
  for (const origin of origins) {
    const before = await renderAt({ worktree, origin }, base.commit, [], signal);
    const after = before && (await renderAt({ worktree, origin }, base.commit, mend.edits, signal));
    const shown = before && after ? claimsOf(before, after) : declaredClaims(mend.edits, claim);
    claims.push(...shown.map((each) => inNamespace(each, claim.object.namespace)));
  }
  if (claims.length === 0) claims.push(claim);
  const others = claims
    .filter(({ object }) => !isObject(claim.object, object))
    .map(({ object }) => describeRef(object));
  const risks = [
    mend.body.risk,
    ...mend.edits.filter((edit) => isShared(located, edit)).map(({ path }) => `Other environments may share ${path}.`),
    others.length > 0 && `It changes ${listOf([...new Set(others)])}.`,
    finding.confidence !== 'high' && `The diagnosis has only ${finding.confidence} confidence.`,
  ];
  const cause = [`${finding.title}.`, mend.body.cause].filter(Boolean).join(' ');
  const body = { ...mend.body, cause, risk: risks.filter(Boolean).join(' ') };
  const [title, cluster] = [clip(mend.title, 100), finding.object.cluster];
  return seal({ ...patch, title, body, worktree, base, origins, cluster, claims, redactor: gate.redactor }, signal);
}
