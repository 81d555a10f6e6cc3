import type { ComponentChildren, VNode } from 'preact';
import type { RunStep, ToolOutcome, Trajectory } from '../../../../src/domain/runs.ts';
import { count } from '../../../../src/domain/text.ts';
import { Badge, Card, Time, type Tone } from '../../components/index.ts';
import { elapsed } from './state.tsx';

type StepOf<T extends RunStep['type']> = Extract<RunStep, { type: T }>;

const outcomes: Record<ToolOutcome, [Tone, string]> = {
  ok: ['ok', 'ok'],
  absent: ['neutral', 'nothing there'],
  unknown: ['warning', 'could not read'],
  refused: ['warning', 'refused'],
};

function Head({ cost, children }: { cost: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <div class="run-step-head">
      {children}
      <span class="run-cost">{cost}</span>
    </div>
  );
}

function Folded({ summary, text }: { summary: ComponentChildren; text: string }): VNode {
  return (
    <details class="run-folded">
      <summary>{summary}</summary>
      <pre>{text}</pre>
    </details>
  );
}

function ModelStep({ reply, promptTokens, ms }: StepOf<'model'>): VNode {
  if (reply.outcome !== 'answered') {
    return (
      <>
        <Head cost={elapsed(ms)}>
          <h3>The model gave no reply</h3>
          <Badge tone={reply.outcome === 'failed' ? 'critical' : 'warning'}>{reply.outcome}</Badge>
        </Head>
        <p>{reply.reason}</p>
      </>
    );
  }
  const { calls, text, finish, inputTokens, outputTokens } = reply;
  const sent = inputTokens === undefined ? `about ${count(promptTokens, 'token')}` : count(inputTokens, 'token');
  return (
    <>
      <Head cost={`${sent} in${outputTokens === undefined ? '' : `, ${outputTokens} out`} · ${elapsed(ms)}`}>
        <h3>{calls.length > 0 ? `The model asked for ${count(calls.length, 'call')}` : 'The model replied'}</h3>
        {(finish === 'length' || finish === 'content-filter') && <Badge tone="warning">cut short: {finish}</Badge>}
      </Head>
      {text && <Folded summary="Its own words, unchecked" text={text} />}
    </>
  );
}

function ToolStep({ step, trajectory }: { step: StepOf<'tool'>; trajectory: Trajectory }): VNode {
  const [tone, words] = outcomes[step.outcome];
  const evidence = [...trajectory.brief.evidence, ...trajectory.evidence].filter(({ id }) =>
    step.evidence.includes(id),
  );
  return (
    <>
      <Head cost={elapsed(step.ms)}>
        <h3 class="mono">{step.call.name}</h3>
        <Badge tone={tone}>{words}</Badge>
      </Head>
      <pre>{step.call.arguments}</pre>
      {evidence.map(({ id, query, excerpt }) => (
        <Folded key={id} summary={`Evidence ${id}: ${query}`} text={excerpt} />
      ))}
      {step.outcome !== 'ok' && evidence.length === 0 ? (
        <p class="muted">{step.told}</p>
      ) : (
        <Folded summary="What the model was told" text={step.told} />
      )}
    </>
  );
}

function Step({ step, trajectory }: { step: RunStep; trajectory: Trajectory }): VNode {
  switch (step.type) {
    case 'model':
      return <ModelStep {...step} />;
    case 'tool':
      return <ToolStep step={step} trajectory={trajectory} />;
    case 'note':
      return (
        <>
          <h3>Lookout told the model</h3>
          <p class="muted">{step.text}</p>
        </>
      );
    case 'approval':
      return (
        <Head cost={<Time at={step.at} />}>
          <h3>{`${step.approved ? 'Approved' : 'Denied'} by ${step.by}`}</h3>
          <code>{step.call.name}</code>
        </Head>
      );
  }
}

export function Steps({ trajectory }: { trajectory: Trajectory }): VNode {
  return (
    <Card title="Steps">
      <ol class="run-steps" aria-label="Steps">
        <li>
          <h3>Code looked first</h3>
          <Folded summary="The brief that the model was given" text={trajectory.brief.text} />
        </li>
        {trajectory.steps.map((step, at) => (
          <li key={at} data-type={step.type}>
            <Step step={step} trajectory={trajectory} />
          </li>
        ))}
      </ol>
    </Card>
  );
}
