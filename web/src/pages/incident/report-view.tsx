import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Report, ReportStatus } from '../../../../src/domain/report.ts';
import { count, duration, listOf } from '../../../../src/domain/text.ts';
import { Badge, Time } from '../../components/index.ts';
import { Background } from './background.tsx';
import { cleaned } from './clean.ts';
import { Cited, EvidenceList } from './evidence.tsx';
import { FindingBadges, FindingBody, FindingList } from './finding.tsx';
import { ModelSays } from './model.tsx';
import { Deeper, Depth, Heading } from './parts.tsx';
import './report.css';

const statusTones = { concluded: 'info', healthy: 'ok', inconclusive: 'warning', degraded: 'warning' } as const;

const caveats: Partial<Record<ReportStatus, string>> = {
  degraded: 'A source or the model failed, so this report may be incomplete.',
  inconclusive: 'No cause is proven.',
};

interface Props {
  report: Report;
  /** Of its first heading. */
  level?: number;
  /** At the foot of the diagnosis. */
  actions?: ComponentChildren;
  /** After the diagnosis, before its background. */
  children?: ComponentChildren;
}

function Footer({ report: { revision, final, at, cost } }: { report: Report }): JSX.Element {
  const took = cost.ms < 2000 ? `${Math.round(cost.ms)} ms` : duration(cost.ms);
  return (
    <p class="rp-quiet">
      Revision {revision}
      {!final && ', more may follow'} · <Time at={at} /> · took {took} and {count(cost.apiCalls, 'API call')}
      {cost.modelCalls === 0 && ', with no model'}
    </p>
  );
}

/** Any report. An investigation leads with its likeliest cause; a sweep or an answer leads with its summary. */
export function ReportView({ report: given, level = 2, actions, children }: Props): JSX.Element {
  const report = useMemo(() => cleaned(given), [given]);
  const { findings, model, status, summary } = report;
  const isSurvey = report.resolved !== undefined || report.morning !== undefined || model?.question !== undefined;
  const lead = isSurvey ? undefined : findings[0];
  const unseen = listOf([...new Set(report.gaps.map(({ source }) => source))], 3);
  const says = model && <ModelSays model={model} cost={report.cost} />;
  // An answer's summary is its verified claims, which follow with their citations.
  const isAnswered = model?.claims.some(({ verified, text }) => verified && summary.includes(text));
  return (
    <Depth.Provider value={level}>
      <Cited evidence={report.evidence}>
        <div class="rp">
          <article class="rp-panel rp-lead" data-tone={lead?.severity ?? statusTones[status]}>
            <header class="rp-lead-head">
              <div class="rp-badges">
                {lead && <FindingBadges finding={lead} />}
                {(!lead || status !== 'concluded') && <Badge tone={statusTones[status]}>{status}</Badge>}
              </div>
              <Heading class="rp-title">{lead?.title ?? model?.question ?? summary}</Heading>
            </header>
            {model?.question !== undefined && !isAnswered && <p>{summary}</p>}
            {caveats[status] && (
              <p class="rp-notice" data-tone="warning">
                {caveats[status]}
                {status === 'degraded' && unseen && ` See “Not seen” for ${unseen}.`}
              </p>
            )}
            <Deeper>{lead && <FindingBody key={lead.fingerprint} finding={lead} />}</Deeper>
            {lead && actions}
          </article>
          <Deeper>
            {isSurvey && says}
            {children}
            {!isSurvey && says}
            <FindingList title={lead ? 'Further findings' : 'Findings'} findings={findings.slice(lead ? 1 : 0)} />
            <Background report={report} />
            <EvidenceList />
          </Deeper>
          <Footer report={report} />
        </div>
      </Cited>
    </Depth.Provider>
  );
}
