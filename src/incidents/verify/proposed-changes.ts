import { refKey } from '../../domain/objects.ts';
import type { Effect, Proposal } from '../../domain/proposals.ts';
import type { SeenChange } from '../../knowledge/memory/fixes.ts';
import { unnumbered } from '../recalled.ts';
import { sameValue } from './values.ts';

const actions = { create: 'created', change: 'changed', delete: 'deleted' } as const;
/** The cluster and the forge stamp in whole seconds, by clocks of their own. */
const skewMs = 5000;

export function changeOf({ object, action, fields }: Effect, at: number): SeenChange {
  return { at, object, action: actions[action], fields: action === 'change' ? unnumbered(fields) : [] };
}

function isEffect(change: SeenChange, effect: Effect, { merged, createdAt }: Proposal): boolean {
  if (refKey(change.object) !== refKey(effect.object) || change.action !== actions[effect.action]) return false;
  if (change.at < Date.parse(merged?.at ?? createdAt) - skewMs) return false;
  if (change.fields.length === 0) return merged !== null;
  const proposed = unnumbered(effect.fields);
  return change.fields.some(({ path, to }) =>
    proposed.some((each) => each.path === path && sameValue(path, each.to, to)),
  );
}

/** The changes, with those that a proposal made in the proposal's words. Its merge may not have been noticed yet. */
export function asProposed(changes: readonly SeenChange[], proposals: readonly Proposal[]): SeenChange[] {
  const published = proposals.filter(({ state, merged }) => state === 'open' || merged);
  return changes.map((change) => {
    const [effect] = published.flatMap((each) => each.patch.effects.filter((one) => isEffect(change, one, each)));
    return effect ? changeOf(effect, change.at) : change;
  });
}
