import type { FileEdit, Origin } from '../../domain/gitops.ts';
import { describeRef } from '../../domain/objects.ts';
import type { FixKind } from '../../domain/proposals.ts';
import { type Claim, checkClaims, checkDeclared, claimsOn, hasClaimed, isSourceOf, type Result } from './claims.ts';
import { declaredOutcomes, type Outcome, outcomesOf, valuesOutcomes } from './effects.ts';
import type { Refusal } from './files.ts';
import { type Renderer, type Rendering, renderBoth } from './rendering.ts';

interface Measured {
  renderings: Rendering[];
  /** Only those with outcomes. */
  results: Result[];
  unrendered: string | undefined;
}

function checkNoSecretObject(outcomes: readonly Outcome[]): Refusal | undefined {
  const secret = outcomes.find(({ object }) => object.kind === 'Secret' && object.group === '');
  if (!secret) return undefined;
  return {
    refused: `The edit would ${secret.action} ${describeRef(secret.object)}, and Lookout never touches a Secret. Do that by hand.`,
  };
}

/** Gives an object that names no namespace the one in its claim, or else its origin's. */
function placed(outcome: Outcome, origin: Origin, claims: readonly Claim[]): Outcome {
  const [claim] = claimsOn(outcome.object, origin, claims);
  const namespace = claim?.object.namespace ?? (outcome.object.namespace || (origin.namespace ?? ''));
  return { ...outcome, object: { ...outcome.object, namespace } };
}

/** Under the name and namespace that the cluster knows, where verification will look for it. */
function asClaimed(outcome: Outcome, claims: readonly Claim[]): Outcome {
  const sources = claims.filter(({ object }) => isSourceOf(outcome.object, object));
  const claim = sources.find(({ object }) => object.name === outcome.object.name) ?? sources[0];
  return claim
    ? { ...outcome, object: claim.object, action: outcome.fields.length > 0 ? outcome.action : claim.action }
    : outcome;
}

/** What the edits do to every origin, if that is something and all of it is claimed. */
export async function measure(
  renderer: Renderer,
  origins: readonly Origin[],
  edits: readonly FileEdit[],
  claims: readonly Claim[],
  kind: FixKind,
): Promise<Measured | Refusal> {
  const declared = declaredOutcomes(edits);
  const renderings: Rendering[] = [];
  let blind: { origin: Origin; unrendered: string } | undefined;
  for (const origin of origins) {
    const rendering = await renderBoth(renderer, origin, edits);
    if ('refused' in rendering) return rendering;
    if ('unrendered' in rendering) blind ??= { origin, ...rendering };
    else renderings.push(rendering);
  }
  const [first] = origins;
  if (kind === 'rule-for' && first?.type === 'plain' && declared.length === 0) {
    blind ??= { origin: first, unrendered: 'A rule file is no manifest, so nothing renders it.' };
  }
  const results = renderings.map((rendering) => ({ origin: rendering.origin, outcomes: outcomesOf(rendering) }));
  const refusal =
    checkNoSecretObject([...results.flatMap((result) => result.outcomes), ...declared]) ??
    checkClaims(results, claims) ??
    (blind && checkDeclared({ origin: blind.origin, outcomes: declared }, claims));
  if (refusal) return refusal;
  if (blind && claims[0] && results.every((result) => result.outcomes.length === 0)) {
    const outcomes = declared.map((outcome) => asClaimed(outcome, claims));
    results.push({ origin: blind.origin, outcomes: [...outcomes, ...valuesOutcomes(edits, claims[0].object)] });
  }
  const changed = results
    .filter((result) => result.outcomes.length > 0)
    .map(({ origin, outcomes }) => ({ origin, outcomes: outcomes.map((outcome) => placed(outcome, origin, claims)) }));
  if (changed.length === 0) {
    return {
      refused:
        'The edit changes no rendered object. An overlay or a later values file may set the same field: change it there.',
    };
  }
  return { renderings, results: changed, unrendered: blind?.unrendered };
}

/** Refuses a file that rides along: one without which the claimed objects would come out the same. */
export async function checkEveryFileCounts(
  renderer: Renderer,
  results: readonly Result[],
  edits: readonly FileEdit[],
  claims: readonly Claim[],
): Promise<Refusal | undefined> {
  async function counts(edit: FileEdit): Promise<boolean> {
    for (const { origin } of results.filter((result) => hasClaimed(result, claims))) {
      const rendering = await renderBoth(
        renderer,
        origin,
        edits,
        edits.filter((other) => other !== edit),
      );
      if (!('origin' in rendering) || outcomesOf(rendering).length > 0) return true;
    }
    return false;
  }
  for (const edit of edits.length > 1 ? edits : []) {
    // A deleted file may be one that another edit has stopped naming.
    const unlisted =
      edit.after === null && edits.some((other) => mentions(other.before, edit) && !mentions(other.after, edit));
    if (!unlisted && !(await counts(edit))) {
      return { refused: `The edit to ${edit.path} has no part in what the patch claims to do. Leave it out.` };
    }
  }
  return renderer.signal.aborted ? { refused: 'Rendering was stopped. Try again.', passing: true } : undefined;
}

function mentions(text: string | null, { path }: FileEdit): boolean {
  return text?.includes(path.slice(path.lastIndexOf('/') + 1)) ?? false;
}
