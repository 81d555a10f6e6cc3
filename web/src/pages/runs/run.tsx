import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Trajectory } from '../../../../src/domain/runs.ts';
import { clip } from '../../../../src/domain/text.ts';
import type { Run } from '../../../../src/incidents/runs/desk.ts';
import { useApi } from '../../api.ts';
import { Card, Empty, Failure, Link, Loading, Time } from '../../components/index.ts';
import { useTitle } from '../../router.ts';
import { Background } from '../incident/background.tsx';
import { cleaned } from '../incident/clean.ts';
import { Cited, EvidenceList } from '../incident/evidence.tsx';
import { FindingList } from '../incident/finding.tsx';
import { Depth } from '../incident/parts.tsx';
import { Figures } from '../shared/figures.tsx';
import { Loaded } from '../shared/loaded.tsx';
import { Answer } from './answer.tsx';
import { Approval } from './approval.tsx';
import { elapsed, State, taskOf } from './state.tsx';
import { Steps } from './steps.tsx';

function Totals({ trajectory: { usage, model } }: { trajectory: Trajectory }): VNode {
  return (
    <Card title="Totals" actions={<span class="muted">{model}</span>} class="run-totals">
      <Figures
        of={{
          'Model calls': usage.modelCalls,
          'Tool calls': usage.toolCalls,
          'Tokens in': usage.inputTokens.toLocaleString('en'),
          'Tokens out': usage.outputTokens.toLocaleString('en'),
          Time: elapsed(usage.ms),
        }}
      />
    </Card>
  );
}

function Heading({ run }: { run: Run }): VNode {
  const { askedBy, createdAt, cluster, namespace, incident } = run;
  return (
    <div class="run-heading">
      <h1>{taskOf(run)}</h1>
      <p class="meta-line">
        <span role="status">
          <State run={run} />
        </span>
        <span>
          {askedBy ? `Asked by ${askedBy}` : 'Queued'} <Time at={createdAt} />
        </span>
        <span>{[cluster, namespace].filter(Boolean).join(' · ')}</span>
        {incident && <Link href={`/incidents/${encodeURIComponent(incident)}`}>Its incident</Link>}
      </p>
    </div>
  );
}

function Details({ given, reload }: { given: Run; reload(): void }): VNode {
  const run = useMemo(() => cleaned(given), [given]);
  const { id, state, reason, report, trajectory } = run;
  // What a person approves is shown whole.
  const { waitingFor } = given;
  return (
    <>
      <Heading run={run} />
      {reason && <Failure error={reason} />}
      <Approval path={`/api/v1/runs/${id}/approval`} waitingFor={waitingFor} decided={reload} />
      {state === 'queued' && <Loading label="Waiting for its turn. This page updates by itself." />}
      {state === 'running' && <Loading label="At work. The steps appear when it ends or needs an approval." />}
      <Cited evidence={report?.evidence ?? []}>
        {state === 'done' && report && <Answer report={report} />}
        {trajectory && (
          <div class="run-layout">
            <Steps trajectory={trajectory} />
            <Totals trajectory={trajectory} />
          </div>
        )}
        {report && (
          <Depth.Provider value={2}>
            <div class="rp">
              <FindingList title="Findings" findings={report.findings} />
              <Background report={report} />
              <EvidenceList />
            </div>
          </Depth.Provider>
        )}
      </Cited>
    </>
  );
}

export function RunPage({ id }: { id: string }): VNode {
  const run = useApi<Run>(`/api/v1/runs/${encodeURIComponent(id)}`, { live: true });
  useTitle(run.data && clip(taskOf(run.data), 60));
  return (
    <div class="stack">
      <p>
        <Link href="/runs">All runs</Link>
      </p>
      {!run.data && <h1>Run</h1>}
      {run.error?.status === 404 ? (
        <Empty title="There is no such run">
          Check the address. A run is kept for as long as <code>storage.retention</code>.
        </Empty>
      ) : (
        <Loaded from={run}>{(data) => <Details given={data} reload={run.reload} />}</Loaded>
      )}
    </div>
  );
}
