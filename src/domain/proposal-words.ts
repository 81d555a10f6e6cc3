import type { Proposal, ProposalState } from './proposals.ts';

export const stateWords: Record<ProposalState, string> = {
  reported: 'Reported only',
  'awaiting-approval': 'Needs approval',
  publishing: 'Publishing',
  open: 'Open',
  verifying: 'Verifying',
  worked: 'Worked',
  'did-not-help': 'Did not help',
  unverified: 'Unverified',
  closed: 'Closed',
};

/** How the reason begins while an open proposal is in conflict. */
export const conflictLead = 'It no longer fits its base branch.';

/** How the reason begins when a new diff takes the place of the old. The policy's ruling on it follows. */
export const newDiffLead = 'The diff has changed, which voids any approval of the earlier one.';

/** A forge gives the address, so anything but a web address is dropped. */
export function pullAddress({ published }: Proposal): string | undefined {
  const url = published?.url ?? '';
  return /^https?:\/\//i.test(url) && URL.canParse(url) ? new URL(url).href.replaceAll('|', '%7C') : undefined;
}
