import type { VNode } from 'preact';
import type { Claim, Report } from '../../../../src/domain/report.ts';
import { count } from '../../../../src/domain/text.ts';
import { Badge, Card } from '../../components/index.ts';
import { Cites } from '../incident/evidence.tsx';

function Said({ claim: { text, verified, evidence } }: { claim: Claim }): VNode {
  return (
    <li>
      <p class="run-claim">{text}</p>
      <p class="meta-line">
        <Badge tone={verified ? 'ok' : 'warning'}>{verified ? 'Matches its evidence' : 'Unverified'}</Badge>
        <Cites ids={evidence} />
      </p>
    </li>
  );
}

/** From the report, whose claims were checked, and never from the trajectory. */
export function Answer({ report: { model, summary } }: { report: Report }): VNode {
  const { claims = [], dropped = 0 } = model ?? {};
  return (
    <Card title="Answer">
      <ul class="bare-list">
        {claims.map((claim) => (
          <Said key={claim.text} claim={claim} />
        ))}
        {claims.length === 0 && <li class="run-claim">From code alone: {summary}</li>}
        {dropped > 0 && <li class="muted">Left out: {count(dropped, 'claim')} that the evidence does not bear out.</li>}
      </ul>
    </Card>
  );
}
