import { isWithin } from '../../domain/field-paths.ts';
import type { Origin } from '../../domain/gitops.ts';
import { describeRef, type Ref } from '../../domain/objects.ts';
import type { Effect } from '../../domain/proposals.ts';
import { listOf } from '../../domain/text.ts';
import { type Outcome, stemOf } from './effects.ts';
import type { Refusal } from './files.ts';

/** What a patch's maker says that it does to one object. Without `paths`, any field may change. */
export interface Claim {
  object: Ref;
  action: Effect['action'];
  paths?: string[] | undefined;
}

export interface Result {
  origin: Origin;
  outcomes: Outcome[];
}

export function claimsOn(object: Ref, origin: Origin | undefined, claims: readonly Claim[]): Claim[] {
  return claims.filter(({ object: claimed }) => {
    // A manifest that names no namespace takes its origin's, unless its kind has none.
    const inNamespace =
      object.namespace === claimed.namespace ||
      (object.namespace === '' && (origin?.namespace ?? claimed.namespace) === claimed.namespace) ||
      (claimed.namespace === '' && object.namespace === origin?.namespace);
    return (
      inNamespace &&
      claimed.group === object.group &&
      claimed.kind === object.kind &&
      stemOf(claimed) === stemOf(object)
    );
  });
}

function unclaimedPaths({ fields }: Outcome, claims: readonly Claim[]): string[] {
  // A variable that comes or goes is one field, where a claim may name its value.
  const covers = (claimed: string, path: string): boolean => isWithin(path, claimed) || claimed === `${path}.value`;
  const isClaimed = (path: string): boolean =>
    claims.some(({ paths }) => paths?.some((each) => covers(each, path)) ?? true);
  return fields.map((field) => field.path).filter((path) => !isClaimed(path));
}

export function hasClaimed({ origin, outcomes }: Result, claims: readonly Claim[]): boolean {
  return outcomes.some((outcome) => claimsOn(outcome.object, origin, claims).length > 0);
}

/** An origin with no claimed object may only repeat a claimed change, as another overlay of a shared base does. */
export function checkClaims(results: readonly Result[], claims: readonly Claim[]): Refusal | undefined {
  const anyClaimed = results.some((result) => hasClaimed(result, claims));
  for (const result of results) {
    const repeats = anyClaimed && !hasClaimed(result, claims);
    for (const outcome of result.outcomes) {
      const { object, action } = outcome;
      const about = repeats
        ? claims.filter((claim) => claim.object.kind === object.kind && claim.object.group === object.group)
        : claimsOn(object, result.origin, claims);
      const fitting = about.filter((claim) => claim.action === action);
      const paths = unclaimedPaths(outcome, fitting);
      if (fitting.length > 0 && paths.length === 0) continue;
      return unclaimed(outcome, paths);
    }
  }
  return undefined;
}

function unclaimed({ object, action }: Outcome, paths: string[]): Refusal {
  const what = `${paths.length > 0 ? `${listOf(paths)} of ` : ''}${describeRef(object)}`;
  return {
    refused: `The edit would ${action} ${what}, which it does not claim to. Narrow it, or make the change by hand.`,
  };
}

/** A chart's template may parse as YAML, with an expression or a map in place of the name. */
function isTemplated({ name }: Ref): boolean {
  return typeof name !== 'string' || name.includes('{{');
}

/** Whether a document in a file may become this object, since a kustomization can add to its name and move it. */
export function isSourceOf(declared: Ref, object: Ref): boolean {
  return (
    declared.kind === object.kind &&
    declared.group === object.group &&
    (isTemplated(declared) || object.name.includes(declared.name))
  );
}

/** For an origin that cannot be rendered: what its files declare is held against the claims instead. */
export function checkDeclared({ origin, outcomes }: Result, claims: readonly Claim[]): Refusal | undefined {
  for (const outcome of outcomes) {
    // A document that comes or goes in a kustomization may be a patch, which only changes its object.
    const fitting = claims.filter(
      ({ object, action }) =>
        isSourceOf(outcome.object, object) &&
        (action === outcome.action || (action === 'change' && origin.type === 'kustomize')),
    );
    const paths = unclaimedPaths(outcome, fitting);
    if (fitting.length === 0 || paths.length > 0) return unclaimed(outcome, paths);
  }
  return undefined;
}
