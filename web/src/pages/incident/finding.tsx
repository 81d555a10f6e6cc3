import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { describeRef } from '../../../../src/domain/objects.ts';
import type { Change, Finding } from '../../../../src/domain/report.ts';
import { Badge, Time } from '../../components/index.ts';
import { Chain } from './chain.tsx';
import { Diff } from './diff.tsx';
import { Cites } from './evidence.tsx';
import { Command, Part, useFew } from './parts.tsx';

export function FindingBadges({ finding }: { finding: Finding }): JSX.Element {
  const { severity, confidence, origin, sweep, clusters } = finding;
  return (
    <>
      <Badge tone={severity}>{severity}</Badge>
      {sweep?.state === 'new' && <Badge tone="info">new</Badge>}
      {confidence !== 'high' && <Badge>{confidence} confidence</Badge>}
      {clusters && <Badge>{clusters.length === 1 ? clusters[0] : `${clusters.length} clusters`}</Badge>}
      {origin !== 'analyzer' && <Badge>from a {origin}</Badge>}
    </>
  );
}

function Changed({ change: { summary, evidence, fields, commit, source } }: { change: Change }): JSX.Element {
  return (
    <Part title="What changed">
      <p>
        {summary} <Cites ids={evidence} />
      </p>
      {source && (
        <p class="rp-quiet">
          Commit <code>{source.commit.slice(0, 12)}</code> in {source.repository}, by {source.author}: {source.subject}
        </p>
      )}
      {commit && !source && (
        <p class="rp-quiet">
          Commit <code>{commit}</code>
        </p>
      )}
      <Diff fields={fields} />
    </Part>
  );
}

export function FindingBody({ finding }: { finding: Finding }): JSX.Element {
  const { explanation, evidence, change, remedy, origin, object, cause, sweep } = finding;
  return (
    <div class="rp-finding">
      <Part title={origin === 'model' ? 'Why, says a model' : 'Why'} class="rp-why">
        <p>
          {explanation} <Cites ids={evidence} />
        </p>
        <p class="rp-quiet">
          {describeRef(object)}
          {object.cluster && ` in ${(finding.clusters ?? [object.cluster]).join(', ')}`} · <code>{cause}</code>
          {sweep?.state === 'open' && (
            <>
              {' '}
              · first seen <Time at={sweep.firstSeen} />
            </>
          )}
        </p>
      </Part>
      <div class="rp-pair">
        {change && <Changed change={change} />}
        <Part title="What to do">
          <p>{remedy.summary}</p>
          {remedy.commands.map((text) => (
            <Command key={text} text={text} />
          ))}
          {remedy.commands.length > 0 && <p class="rp-quiet">For you to review and run. Lookout changes nothing.</p>}
        </Part>
      </div>
      <Chain finding={finding} />
    </div>
  );
}

/** What is offered below a finding that is open. */
type Action = ((finding: Finding) => ComponentChildren) | undefined;

/** Its body exists only while it is open, so that hundreds stay light. */
function Folded({ finding, action }: { finding: Finding; action: Action }): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <details class="rp-folded" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <FindingBadges finding={finding} />
        <span class="rp-folded-title">{finding.title}</span>
      </summary>
      {open && <FindingBody finding={finding} />}
      {open && action?.(finding)}
    </details>
  );
}

interface ListProps {
  title: string;
  findings: Finding[];
  action?: Action;
}

export function FindingList({ title, findings, action }: ListProps): JSX.Element | null {
  const [shown, toggle] = useFew(findings, 15);
  if (findings.length === 0) return null;
  return (
    <Part title={`${title} (${findings.length})`} class="rp-panel">
      <div>
        {shown.map((finding) => (
          <Folded key={finding.fingerprint} finding={finding} action={action} />
        ))}
      </div>
      {toggle}
    </Part>
  );
}
