import { approvalCode, proposalSubject } from '../../domain/approval-subjects.ts';
import type { Card, CardPart } from '../../domain/chat.ts';
import { conflictLead, pullAddress } from '../../domain/proposal-words.ts';
import type { Proposal } from '../../domain/proposals.ts';
import { clip, count } from '../../domain/text.ts';
import type { Notification } from '../../domain/work.ts';
import { proposalPage } from '../links.ts';
import { plainLine, spelledOut } from '../render/plain.ts';
import type { CardSettings } from './incident.ts';
import { rank, said } from './parts.ts';

type Lead = [Card['tone'], string];

/** More is not read on a phone. */
const longestDiff = 2400;

const leads: Partial<Record<Proposal['state'], Lead>> = {
  reported: ['info', 'Possible fix, reported only'],
  'awaiting-approval': ['warning', 'Approval needed'],
  open: ['info', 'Fix proposed'],
  worked: ['good', 'The fix worked'],
  'did-not-help': ['critical', 'The fix did not help'],
  unverified: ['warning', 'The fix is unverified'],
  closed: ['info', 'Proposal closed'],
};

/** Undefined when it is not worth a ring of the phone: whoever merged or mended it knows. */
function leadOf(
  { state, reason, events, published, approval }: Proposal,
  { incident }: Notification,
): Lead | undefined {
  if (state === 'closed' && incident.state === 'resolved' && !published && !approval) return undefined;
  if (state !== 'open' || events.at(-2)?.state !== 'open') return leads[state];
  return reason.startsWith(conflictLead) ? ['warning', 'The fix has a conflict'] : undefined;
}

/** All of the diff or none: half of one invites an approval of the other half. */
function diffPart({ id, patch }: Proposal, expendable: number): CardPart {
  const block = spelledOut(patch.diff.replaceAll('\r\n', '\n').replace(/\n$/, ''));
  const place = plainLine(`${patch.repository}, against ${patch.base.branch}`);
  if (block.length <= longestDiff) return { label: 'Diff', spans: [place], block, expendable };
  const size = count(block.split('\n').length, 'line');
  const spans = [`It is too long for this card (${size} in ${place}). Read it on the page of proposal `, { code: id }];
  return { label: 'Diff', spans, expendable };
}

/** The code is expendable and the diff is not, so a card that was shortened offers no way to approve. */
function asking(proposal: Proposal, heard: boolean): Pick<Card, 'parts' | 'actions'> {
  const { id, reason, patch, expiresAt } = proposal;
  const subject = proposalSubject(proposal);
  const code = approvalCode(subject);
  const diff = diffPart(proposal, rank.core);
  const here = heard && diff.block !== undefined;
  const how = here
    ? [{ code: `approve ${code}` }, ' or ', { code: `deny ${code}` }, '. Approving publishes it. A person merges it.']
    : ["On the proposal's page, or with ", { code: `lookout propose --approve ${id}` }];
  const choices = heard ? [...(here ? [true] : []), false] : [];
  return {
    parts: [
      said('Change', patch.body.change, rank.change),
      diff,
      said('Risk', patch.body.risk, rank.change),
      said('Policy', reason, rank.core),
      ...(expiresAt ? [said('Expires', `${expiresAt.slice(0, 16).replace('T', ' ')} UTC`, rank.core)] : []),
      { label: 'Decide', spans: how, expendable: rank.fix },
    ],
    actions: choices.map((approve) => ({
      text: approve ? 'Approve' : 'Deny',
      action: { type: 'approval', subject, approve },
    })),
  };
}

function telling(proposal: Proposal): CardPart[] {
  const { state, reason, patch } = proposal;
  const change = said('Change', patch.body.change, rank.change);
  if (state === 'reported') return [change, diffPart(proposal, rank.fix), said('Policy', reason, rank.core)];
  const status = { spans: [clip(plainLine(reason), 600)], expendable: rank.core };
  return state === 'open' && !reason.startsWith(conflictLead) ? [change, status] : [status];
}

/** Undefined when there is nothing that people must hear. */
export function proposalCard(notification: Notification, settings: CardSettings): Card | undefined {
  const { proposal } = notification;
  const lead = proposal && leadOf(proposal, notification);
  if (!proposal || !lead) return undefined;
  const { id, state, patch, cluster, requestedBy } = proposal;
  const [tone, words] = lead;
  const { parts, actions } =
    state === 'awaiting-approval' ? asking(proposal, settings.interactive) : { parts: telling(proposal), actions: [] };
  const links = [
    { text: 'Pull request', url: pullAddress(proposal) },
    { text: 'Proposal', url: settings.publicUrl && proposalPage(settings.publicUrl, id) },
  ];
  const title = [clip(patch.title, 160), clip(cluster, 100)].filter(Boolean).join(' · ');
  return {
    tone,
    headline: plainLine(`${settings.prefix ?? ''} ${words}: ${title}`),
    parts: [...parts, ...(requestedBy ? [said('Asked for by', requestedBy, rank.context)] : [])],
    links: links.flatMap(({ text, url }) => (url ? [{ text, url }] : [])),
    actions,
  };
}
