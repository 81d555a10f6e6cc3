import { approvalCode, proposalIn, proposalSubject } from '../../domain/approval-subjects.ts';
import type { Card } from '../../domain/chat.ts';
import type { Intent, Said } from '../../domain/chat-events.ts';
import type { Incident } from '../../domain/incidents.ts';
import { stateWords } from '../../domain/proposal-words.ts';
import type { Proposal, ProposalDesk } from '../../domain/proposals.ts';
import { clip, sentence } from '../../domain/text.ts';
import { type AttemptOptions, clusterNamed } from '../attempt.ts';
import { decideProposal } from '../proposals/decide.ts';
import { notice, part } from './answers.ts';
import type { Response, Turn } from './respond.ts';

export interface ProposingOptions extends AttemptOptions {
  /** None when no repository is writable. */
  proposals?: ProposalDesk | undefined;
}

type Decision = Extract<Intent, { type: 'approval' }>;

const draftMs = 180_000;
/** For this long after a decision, a bare word may be a colleague's second one on the same thing. */
export const echoMs = 60_000;

async function proposalsOf({ tx, incident }: Turn): Promise<Proposal[]> {
  const found: Proposal[] = [];
  for (const id of [incident.id, incident.mergedInto]) {
    if (id) found.push(...(await tx.proposals.list({ incident: id, limit: 50 })).items);
  }
  return found;
}

function isInQuestion({ state, approval }: Proposal, now: number): boolean {
  return state === 'awaiting-approval' || (approval !== null && now - Date.parse(approval.at) < echoMs);
}

/** Undefined when the decision is not about a proposal. Only a card's button, reaction or code names a diff. */
export async function decideOnProposal(
  { approve, subject, code }: Decision,
  turn: Turn,
): Promise<Response | undefined> {
  const { now } = turn;
  const known = subject ? [] : await proposalsOf(turn);
  if (!subject && !code) {
    const headline = 'Nothing was decided. Use the button on the card that you mean, or the code that it shows.';
    return known.some((proposal) => isInQuestion(proposal, now)) ? { card: notice(headline) } : undefined;
  }
  const named = subject ?? known.map(proposalSubject).find((each) => approvalCode(each) === code);
  return decideOnDiff(named ?? '', approve, turn);
}

/** Undefined unless the subject is a proposal's. */
export async function decideOnDiff(
  subject: string,
  approve: boolean,
  { tx, caller, now }: Pick<Turn, 'tx' | 'caller' | 'now'>,
): Promise<Response | undefined> {
  const named = proposalIn(subject);
  if (!named) return undefined;
  const decided = await decideProposal(tx, { ...named, approved: approve, by: caller.name }, now);
  if ('refused' in decided) return { card: notice(`Nothing was decided. ${decided.reason}`, [], 'warning') };
  // A denial closes the proposal, of which the thread hears anyway.
  return approve ? { card: notice(sentence(`Approved, and being published: ${decided.proposal.patch.title}`)) } : {};
}

/** Undefined when the proposal's own card is the answer. */
export async function propose(
  { user, heardAt }: Said,
  incident: Incident,
  stopping: AbortSignal,
  { proposals, clusters }: ProposingOptions,
): Promise<Card | undefined> {
  const { report, state } = incident;
  const finding = report?.findings[0];
  const cluster = clusterNamed(clusters, incident.cluster)?.name;
  if (!proposals) return notice('No repository is writable. Set repositories[].writable.');
  if (state !== 'open') return notice('The incident is over, so there is nothing to fix.');
  if (!report || !finding) return notice('The incident has no finding to fix.');
  if (cluster === undefined) return notice(`The cluster "${incident.cluster}" is not configured.`);
  const order = { cluster, report, finding, by: user, incident: incident.mergedInto ?? incident.id };
  const result = await proposals.request(order, AbortSignal.any([stopping, AbortSignal.timeout(draftMs)]));
  if ('refused' in result) return notice('No fix can be proposed.', [part('Why', clip(result.refused, 600), 0)]);
  const { id, createdAt, shadow, patch, reason, state: stage } = result.proposal;
  if (Date.parse(createdAt) >= heardAt && !shadow) return undefined;
  return notice(sentence(`Proposal ${id} is for this: ${patch.title}`), [part(stateWords[stage], reason, 0)]);
}
