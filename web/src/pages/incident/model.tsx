import type { JSX } from 'preact';
import type { Claim, Cost, ModelPart } from '../../../../src/domain/report.ts';
import { count } from '../../../../src/domain/text.ts';
import { Link } from '../../components/index.ts';
import { Cites } from './evidence.tsx';
import { Part } from './parts.tsx';

function Claims({ claims }: { claims: Claim[] }): JSX.Element | null {
  if (claims.length === 0) return null;
  return (
    <ul class="rp-lines">
      {claims.map(({ text, evidence }) => (
        <li key={text}>
          {text} <Cites ids={evidence} />
        </li>
      ))}
    </ul>
  );
}

function outcomeOf({ state, claims }: ModelPart): string {
  if (state === 'waiting') return 'has not finished.';
  if (state === 'failed') return 'gave no answer.';
  return claims.some(({ verified }) => verified)
    ? 'says this. Its names, quotes and numbers are in the evidence; its reasoning is unchecked.'
    : 'said nothing that the evidence bears out.';
}

export function ModelSays({ model, cost }: { model: ModelPart; cost: Cost }): JSX.Element {
  const { name, claims, dropped, waitingFor, run } = model;
  const unverified = claims.filter(({ verified }) => !verified);
  const spent = [
    count(cost.modelCalls, 'model call'),
    `${count(cost.inputTokens, 'token')} in`,
    `${count(cost.outputTokens, 'token')} out`,
    ...(dropped > 0 ? [`${count(dropped, 'claim')} failed the check`] : []),
  ];
  return (
    <Part title="What a model says" class="rp-panel rp-model">
      <p class="rp-quiet">
        <code>{name}</code> {outcomeOf(model)}
      </p>
      <Claims claims={claims.filter(({ verified }) => verified)} />
      {unverified.length > 0 && (
        <Part title="Unverified" class="rp-unverified">
          <Claims claims={unverified} />
        </Part>
      )}
      {waitingFor && (
        <p class="rp-notice" data-tone="warning">
          It needs a person's approval to call <code>{`${waitingFor.tool} ${waitingFor.arguments}`}</code>{' '}
          <Link href={`/runs/${encodeURIComponent(run)}`}>Review the call</Link>
        </p>
      )}
      <p class="rp-quiet">
        {spent.join(' · ')} · <Link href={`/runs/${encodeURIComponent(run)}`}>See its steps</Link>
      </p>
    </Part>
  );
}
