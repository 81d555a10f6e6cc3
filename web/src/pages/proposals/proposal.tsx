import type { VNode } from 'preact';
import { spelledOut } from '../../../../src/channels/render/plain.ts';
import { newDiffLead, pullAddress, stateWords } from '../../../../src/domain/proposal-words.ts';
import type { Proposal } from '../../../../src/domain/proposals.ts';
import { useApi } from '../../api.ts';
import { Card, CopyButton, Empty, Link, Time } from '../../components/index.ts';
import { useTitle } from '../../router.ts';
import { cleaned } from '../incident/clean.ts';
import { Loaded } from '../shared/loaded.tsx';
import { Decision } from './decision.tsx';
import { comparisons, State } from './rows.tsx';

const bodyParts = { cause: 'Cause', change: 'Change', why: 'Why', expect: 'Expect', risk: 'Risk' } as const;
const mostMarkedLines = 3000;

function Diff({ diff }: { diff: string }): VNode {
  const lines = spelledOut(diff.replaceAll('\r\n', '\n')).split(/(?<=\n)/);
  const marked = lines.slice(0, mostMarkedLines).map((line, at) => (
    <span key={at} data-mark={/^(---|\+\+\+) ("?[ab]\/|\/dev\/null)/.test(line) ? '@' : line[0]}>
      {line}
    </span>
  ));
  return (
    <pre class="proposal-diff">
      {marked}
      {lines.slice(mostMarkedLines).join('')}
    </pre>
  );
}

function Head({ proposal }: { proposal: Proposal }): VNode {
  const { state, reason, patch, cluster, incident, requestedBy, published, createdAt } = proposal;
  const pull = pullAddress(proposal);
  return (
    <header class="stack">
      <div class="page-head">
        <h1>{patch.title}</h1>
        <State state={state} />
      </div>
      <p class="meta-line">
        <span>{[cluster, patch.repository, patch.kind].filter(Boolean).join(' · ')}</span>
        <span>
          drafted <Time at={createdAt} />
          {requestedBy && ` for ${requestedBy}`}
        </span>
        {incident && <Link href={`/incidents/${encodeURIComponent(incident)}`}>Incident</Link>}
        {published && <code>{published.branch}</code>}
        {pull && (
          <a href={pull} target="_blank" rel="noreferrer">
            Pull request <span aria-hidden="true">↗</span>
          </a>
        )}
      </p>
      <p role="status">{reason}</p>
    </header>
  );
}

function Reasons({ proposal: { patch, events, shadow } }: { proposal: Proposal }): VNode {
  const ruling = events.findLast(({ reason }, at) => at === 0 || reason.startsWith(newDiffLead));
  const rows = [
    ...Object.entries(bodyParts).map(([key, label]) => [label, patch.body[key as keyof typeof bodyParts]]),
    ['Policy', ruling?.reason.replace(newDiffLead, '')],
    ['Not rendered', patch.unrendered],
    ['Shadow mode', shadow && `${comparisons[shadow.comparison ?? 'pending']}.`],
  ].filter(([, text]) => text);
  return (
    <dl class="proposal-reasons">
      {rows.map(([label, text]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}

function History({ events }: { events: Proposal['events'] }): VNode {
  return (
    <ol class="bare-list" aria-label="History">
      {events.map(({ at, state, reason, by }, place) => (
        <li key={place}>
          <span class="meta-line">
            <strong>{stateWords[state]}</strong>
            <Time at={at} />
            {by}
          </span>
          {reason}
        </li>
      ))}
    </ol>
  );
}

function View({ exact, reload }: { exact: Proposal; reload(): void }): VNode {
  const proposal = cleaned(exact);
  const { title, base } = proposal.patch;
  useTitle(title);
  return (
    <>
      <Head proposal={proposal} />
      <Card title="Reasons">
        <Reasons proposal={proposal} />
      </Card>
      <Card title="Diff" actions={<CopyButton text={exact.patch.diff} label="Copy diff" />}>
        <div class="stack">
          <p class="muted">
            Against {base.branch} at <code>{base.commit.slice(0, 7)}</code>
          </p>
          <Diff diff={exact.patch.diff} />
          <Decision proposal={proposal} decided={reload} />
        </div>
      </Card>
      <Card title="History">
        <History events={proposal.events} />
      </Card>
    </>
  );
}

export function ProposalPage({ id }: { id: string }): VNode {
  const reading = useApi<Proposal>(`/api/v1/proposals/${encodeURIComponent(id)}`, { live: true });
  return (
    <div class="stack proposal">
      {!reading.data && <h1 class="visually-hidden">Proposal</h1>}
      {reading.error?.status === 404 ? (
        <Empty title="No such proposal">
          <Link href="/proposals">See all proposals</Link>
        </Empty>
      ) : (
        <Loaded from={reading}>{(exact) => <View exact={exact} reload={reading.reload} />}</Loaded>
      )}
    </div>
  );
}
