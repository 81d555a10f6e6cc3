import type { ProposalPolicy } from '../domain/proposal-work.ts';
import type { Patch, Proposal, Tier } from '../domain/proposals.ts';
import { hazardOf } from './policy-hazards.ts';

/** How often this kind of fix was merged for this cause and judged, and how often it worked. */
interface TrackRecord {
  matches: number;
  successes: number;
}

export interface Ruling {
  tier: Tier;
  action: Proposal['action'];
  /** Whether the pull request is a draft. */
  draft: boolean;
  /** Why, in a sentence or two. */
  reason: string;
}

const leastMatches = 5;

function tierOf(patch: Patch, { matches, successes }: TrackRecord, policy: ProposalPolicy): [Tier, string] {
  if (patch.unrendered !== undefined) return [3, 'it could not be rendered, so it is never pushed'];
  const hazard = hazardOf(patch.effects);
  if (hazard) return [3, hazard];
  if (patch.shared) return [3, `it touches more than one service, since ${patch.shared}`];
  if (!policy.allow.includes(patch.kind)) return [3, `${patch.kind} is not in proposals.allow`];
  const proven = matches >= leastMatches && successes * 10 >= matches * 9;
  const record = matches === 0 ? 'has no record yet' : `worked ${successes} of ${matches} times`;
  return [proven ? 1 : 2, `this kind of fix ${record}`];
}

/** Depends only on what the patch was seen to do, the record and the configuration. A model has no say. */
export function rule(patch: Patch, record: TrackRecord, policy: ProposalPolicy): Ruling {
  const [tier, why] = tierOf(patch, record, policy);
  const reason = `Tier ${tier}: ${why}.`;
  if (patch.unrendered !== undefined) return { tier, action: 'report', draft: false, reason };
  const action = policy.tiers[tier];
  const reverts = patch.kind === 'revert-field' || patch.kind === 'revert-commit';
  if (action === 'open' || !reverts || !policy.draftReverts) return { tier, action, draft: false, reason };
  return { tier, action: 'open', draft: true, reason: `${reason} A revert opens as a draft without asking.` };
}
