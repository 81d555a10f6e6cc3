import type { ComponentChildren, JSX } from 'preact';
import { qualifiedName, refKey } from '../../../../src/domain/objects.ts';
import type { Affected, Change, Finding } from '../../../../src/domain/report.ts';
import { Cites } from './evidence.tsx';
import { Part, useFew } from './parts.tsx';

interface NodeProps {
  kind: string;
  name: string;
  tag?: 'Symptom' | 'Cause' | 'Trigger' | undefined;
  children: ComponentChildren;
}

function Node({ kind, name, tag, children }: NodeProps): JSX.Element {
  return (
    <div class="rp-node" data-tag={tag}>
      <div class="rp-node-kind">
        <span>{kind}</span> {tag && <span class="rp-node-tag">{tag}</span>}
      </div>
      <div class="rp-node-name">{name}</div>
      <div class="rp-node-says">{children}</div>
    </div>
  );
}

function Sufferers({ affected, limit }: { affected: Affected[]; limit: number }): JSX.Element {
  const [shown, toggle] = useFew(affected, limit);
  return (
    <>
      <ul class="rp-affected" aria-label="Affected">
        {shown.map((one) => (
          <li key={refKey(one)}>
            <span class="rp-quiet">{one.kind}</span> <span class="rp-node-name">{qualifiedName(one)}</span>{' '}
            {one.symptom}
          </li>
        ))}
      </ul>
      {toggle}
    </>
  );
}

function Trigger({ change: { object, via, revision, author, evidence } }: { change: Change }): JSX.Element {
  return (
    <Node kind={object.kind} name={qualifiedName(object)} tag="Trigger">
      {[via, revision, author && `by ${author}`].filter(Boolean).join(' ')} <Cites ids={evidence} />
    </Node>
  );
}

/**
 * From symptom to cause. What is affected depends on the cause, but not always through the path's first step,
 * so it opens the chain only when the cause is the only step.
 */
export function Chain({ finding: { path, affected, change, object } }: { finding: Finding }): JSX.Element | null {
  const steps = path.length > 0 ? path : [{ object, link: '', evidence: [] }];
  const onPath = new Set(steps.map((step) => refKey(step.object)));
  const others = affected.filter((one) => !onPath.has(refKey(one)));
  const isDirect = steps.length === 1;
  if (isDirect && others.length === 0) return null;
  const length = steps.length + Number(isDirect) + Number(change !== null);
  return (
    <Part title="From symptom to cause" class="rp-chain-part">
      <ol class="rp-chain" data-long={length > 6 || undefined}>
        {isDirect && (
          <li>
            <div class="rp-node" data-tag="Symptom">
              <div class="rp-node-kind">
                <span>Affected</span> <span class="rp-node-tag">Symptom</span>
              </div>
              <Sufferers affected={others} limit={3} />
            </div>
          </li>
        )}
        {steps.map(({ object: step, link, evidence }, at) => (
          <li key={at}>
            <Node
              kind={step.kind}
              name={qualifiedName(step)}
              tag={at === steps.length - 1 ? 'Cause' : at === 0 ? 'Symptom' : undefined}
            >
              {link} <Cites ids={evidence} />
            </Node>
          </li>
        ))}
        {change && (
          <li>
            <Trigger change={change} />
          </li>
        )}
      </ol>
      {!isDirect && others.length > 0 && (
        <Part title="Also affected">
          <Sufferers affected={others} limit={5} />
        </Part>
      )}
    </Part>
  );
}
