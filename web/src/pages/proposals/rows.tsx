import './proposals.css';
import type { VNode } from 'preact';
import { stateWords } from '../../../../src/domain/proposal-words.ts';
import type { Proposal, ProposalPage, ProposalState } from '../../../../src/domain/proposals.ts';
import { useApi } from '../../api.ts';
import { Badge, Failure, Link, Time, type Tone } from '../../components/index.ts';
import { pathWith } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';

const tones: Partial<Record<ProposalState, Tone>> = {
  'awaiting-approval': 'warning',
  publishing: 'info',
  open: 'info',
  verifying: 'info',
  worked: 'ok',
  'did-not-help': 'critical',
  unverified: 'warning',
};

export const comparisons = {
  same: 'People made the same change',
  different: 'People made another change',
  nothing: 'People changed nothing',
  pending: 'Not yet compared',
};

export function State({ state }: { state: ProposalState }): VNode {
  return <Badge tone={tones[state] ?? 'neutral'}>{stateWords[state]}</Badge>;
}

function Row({ proposal }: { proposal: Proposal }): VNode {
  const { id, state, patch, tier, cluster, requestedBy, shadow, updatedAt } = proposal;
  const compared = shadow && `Shadow mode: ${comparisons[shadow.comparison ?? 'pending']}`;
  const details = [`Tier ${tier}`, patch.repository, cluster, requestedBy && `asked for by ${requestedBy}`, compared];
  return (
    <li>
      <Link href={`/proposals/${id}`} class="proposal-row">
        <span>
          <State state={state} />
        </span>
        <span>
          <strong>{patch.title}</strong>
          <span class="meta-line">{details.filter(Boolean).join(' · ')}</span>
        </span>
        <Time at={updatedAt} />
      </Link>
    </li>
  );
}

export function Rows({ items }: { items: Proposal[] }): VNode {
  return (
    <ol class="ruled-list" aria-label="Proposals">
      {items.map((proposal) => (
        <Row key={proposal.id} proposal={cleaned(proposal)} />
      ))}
    </ol>
  );
}

/** An incident's proposals, or why it has none. Nothing where Lookout proposes nothing. */
export function IncidentProposals({ incident }: { incident: string }): VNode | null {
  const path = pathWith('/api/v1/proposals', { incident, limit: '5' });
  const { data, error, reload } = useApi<ProposalPage>(path, { live: true });
  if (!data) return error ? <Failure error={`Proposals could not be read. ${error.message}`} retry={reload} /> : null;
  if (data.items.length > 0) return <Rows items={data.items} />;
  return data.note ? <p class="muted">No fix was proposed. {cleaned(data.note)}</p> : null;
}
