import { newDiffLead } from '../../domain/proposal-words.ts';
import { isUnfinished, type Need, type ProposalPolicy, type ProposalRecord } from '../../domain/proposal-work.ts';
import type { Patch, Proposal } from '../../domain/proposals.ts';
import { iso } from '../../domain/text.ts';
import type { Transaction } from '../../domain/work.ts';
import { rule } from '../../remedy/policy.ts';
import type { Routing } from '../routing.ts';
import { trackRecord } from '../verify/remember.ts';
import { type Move, move } from './move.ts';
import { standingNeeds, stands } from './needs.ts';
import { channelsFor, tellIncidents } from './tell.ts';

export interface Filing extends Need {
  patch: Patch;
  cause: string | null;
  requestedBy: string | null;
}

export interface FilingOptions extends Routing {
  policy: ProposalPolicy;
}

export type Filed = { proposal: Proposal } | { refused: string; passing?: boolean };

const stateFor = { open: 'publishing', ask: 'awaiting-approval', report: 'reported' } as const;
const inShadow = { open: 'opened a pull request', ask: 'asked for approval', report: 'only reported it' };

export function branchFor(id: string, { kind, effects, digest }: Patch): string {
  const name = effects[0]?.object.name.slice(0, 40) ?? '';
  return `${kind}-${name}-${id.slice(-6)}${digest.slice(-6)}`.toLowerCase().replace(/[^a-z\d]+/g, '-');
}

/** The first step of a diff: what the policy makes of it. */
async function ruled(tx: Transaction, filing: Filing, policy: ProposalPolicy, now: number): Promise<Move> {
  const { patch, cause, cluster, incident, fingerprint } = filing;
  const record = cause === null ? { matches: 0, successes: 0 } : await trackRecord(tx, { cause, kind: patch.kind });
  const { tier, action, draft, reason } = rule(patch, record, policy);
  const proposal = { patch, cause, cluster, incident, fingerprint, tier, action, approval: null };
  const progress = { draft, pushed: false, conflicts: 0 };
  if (policy.shadow) {
    const wouldHave = `${reason} Outside shadow mode, Lookout would have ${inShadow[action]}.`;
    return { state: 'reported', reason: wouldHave, proposal: { ...proposal, shadow: { comparison: null } }, progress };
  }
  const expiresAt = action === 'ask' ? iso(now + policy.approvalExpiry) : null;
  return { state: stateFor[action], reason, proposal: { ...proposal, expiresAt }, progress };
}

async function create(tx: Transaction, filing: Filing, options: FilingOptions, now: number): Promise<Proposal> {
  const { patch, cause, cluster, incident, fingerprint, requestedBy } = filing;
  const id = tx.proposals.newId(now);
  const before = (await tx.proposals.forCause(filing)).find(({ proposal }) => proposal.published)?.proposal;
  const leftOpen = before?.state === 'closed' && before.patch.repository === patch.repository;
  const blank: ProposalRecord = {
    proposal: {
      ...{ id, state: 'reported', reason: '', cluster, incident, fingerprint, cause, requestedBy, patch },
      ...{ tier: 3, action: 'report', approval: null, expiresAt: null, published: null, merged: null, events: [] },
      ...{ createdAt: iso(now), updatedAt: iso(now) },
    },
    progress: {
      ...{ branch: branchFor(id, patch), draft: false, since: now, failures: 0 },
      channels: channelsFor(cluster, options),
      earlier: (leftOpen && before.published) || undefined,
    },
    dueAt: now,
    lease: null,
  };
  await tx.proposals.save(blank);
  await tx.proposals.link(id, filing);
  const first = await ruled(tx, filing, options.policy, now);
  return (await move(tx, blank, { ...first, by: requestedBy ?? undefined }, now)).proposal;
}

/** It keeps its id and its branch, so that a pull request is brought up to date and no second one is opened. */
async function supersede(tx: Transaction, old: ProposalRecord, step: Move, now: number): Promise<Proposal> {
  const superseded = old.proposal.published ? (old.progress.superseded ?? old.proposal.patch) : undefined;
  const reason = `${newDiffLead} ${step.reason}`;
  return (await move(tx, old, { ...step, reason, progress: { ...step.progress, superseded } }, now)).proposal;
}

/** Lets one more incident or cluster have a proposal that exists. Its people hear of it once. */
export async function share(tx: Transaction, record: ProposalRecord, need: Need, now: number): Promise<Proposal> {
  let { proposal } = record;
  const { id, state } = proposal;
  const known = (await tx.proposals.needs(id)).some(({ incident }) => incident === need.incident);
  if (!(await tx.proposals.link(id, need)) || need.incident === null) return proposal;
  if (state !== 'verifying' && !(await stands(tx, proposal, proposal.requestedBy !== null))) {
    proposal = { ...proposal, cluster: need.cluster, incident: need.incident, fingerprint: need.fingerprint };
    await tx.proposals.save({ ...record, proposal });
  }
  if (!known && record.progress.told && state !== 'publishing') await tellIncidents(tx, proposal, [need.incident], now);
  return proposal;
}

export async function unfinishedFor(tx: Transaction, need: Need): Promise<ProposalRecord | undefined> {
  return (await tx.proposals.forCause(need)).find(isUnfinished);
}

/** Takes the cause off a proposal that `other` still needs. */
async function leave(tx: Transaction, old: ProposalRecord, need: Need, other: Need): Promise<void> {
  const { proposal } = old;
  await tx.proposals.unlink(proposal.id, need);
  if (proposal.cluster !== need.cluster || proposal.fingerprint !== need.fingerprint) return;
  await tx.proposals.save({ ...old, proposal: { ...proposal, ...other } });
}

/** Stores a drafted patch, so that its cause has one unfinished proposal, and so has its diff. */
export async function fileProposal(
  tx: Transaction,
  filing: Filing,
  options: FilingOptions,
  now: number,
): Promise<Filed> {
  const { patch, cluster, fingerprint } = filing;
  const alike = await tx.proposals.withDiff(patch);
  const twin = alike.find(isUnfinished);
  const old = await unfinishedFor(tx, filing);
  if (old && (old.proposal.id === twin?.proposal.id || old.proposal.state === 'verifying')) {
    return { proposal: await share(tx, old, filing, now) };
  }
  const declined = alike.find(({ progress }) => progress.declined)?.proposal;
  if (declined) return { refused: `The same diff was turned down as proposal ${declined.id}. ${declined.reason}` };
  const earlier = patch.reverts ? await tx.proposals.forCause(filing) : [];
  const vain = earlier.find(
    ({ proposal }) => proposal.state === 'did-not-help' && proposal.merged?.commit === patch.reverts,
  );
  if (vain) {
    const refused = `The latest change is proposal ${vain.proposal.id}, which did not help. The fault was there before it, so undoing it would not help either. Look for a cause outside that change.`;
    return { refused };
  }
  // The forge may be taking the earlier diff at this moment, and its answer must not be lost.
  if (old?.proposal.state === 'publishing' && old.progress.pushed) {
    return { refused: 'An earlier proposal for this cause is being published.', passing: true };
  }
  if (old) {
    const needs = await standingNeeds(tx, old.proposal);
    const other = needs.find((need) => need.cluster !== cluster || need.fingerprint !== fingerprint);
    const sameRepository = old.proposal.patch.repository === patch.repository;
    if (other) await leave(tx, old, filing, other);
    else if (twin || !sameRepository || Boolean(old.proposal.shadow) !== options.policy.shadow) {
      await move(tx, old, { state: 'closed', reason: 'Another proposal, with a newer diff, takes its place.' }, now);
    } else {
      await tx.proposals.link(old.proposal.id, filing);
      return { proposal: await supersede(tx, old, await ruled(tx, filing, options.policy, now), now) };
    }
  }
  return { proposal: await (twin ? share(tx, twin, filing, now) : create(tx, filing, options, now)) };
}
