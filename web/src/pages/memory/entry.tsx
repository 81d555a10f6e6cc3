import type { VNode } from 'preact';
import type { MemoryEntry, TriedFix } from '../../../../src/domain/memory.ts';
import { describeRef } from '../../../../src/domain/objects.ts';
import { count } from '../../../../src/domain/text.ts';
import { Badge, Link, Time, type Tone } from '../../components/index.ts';
import { Review } from './review.tsx';

export const standingWords: Record<MemoryEntry['standing'], string> = {
  proposed: 'Proposed by a model',
  unreviewed: 'Unreviewed',
  confirmed: 'Confirmed',
  corrected: 'Corrected',
  wrong: 'Marked wrong',
};

const tones: Record<MemoryEntry['standing'], Tone> = {
  proposed: 'warning',
  unreviewed: 'neutral',
  confirmed: 'ok',
  corrected: 'info',
  wrong: 'critical',
};

function Fix({ fix: { summary, worked, failed } }: { fix: TriedFix }): VNode {
  return (
    <li class="memory-fix">
      {worked > 0 && <Badge tone="ok">Worked {count(worked, 'time')}</Badge>}
      {failed > 0 && <Badge tone="critical">Failed {count(failed, 'time')}</Badge>}
      <code>{summary}</code>
    </li>
  );
}

function Facts({ entry: { evidence, recovery, fixes, alerts } }: { entry: MemoryEntry }): VNode | null {
  const facts = Object.entries({
    Evidence: evidence && <code>{evidence}</code>,
    Alerts: alerts.join(', '),
    Recovery: recovery,
    Fixes: fixes.length > 0 && (
      <ul class="bare-list">
        {fixes.map((fix) => (
          <Fix key={fix.summary} fix={fix} />
        ))}
      </ul>
    ),
  }).filter(([, value]) => value);
  if (facts.length === 0) return null;
  return (
    <dl class="memory-facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Origin({ entry }: { entry: MemoryEntry }): VNode {
  const { origin, object, count: times, lastSeen, expiresAt, incident, by } = entry;
  const run = /^model, in run (\w+)$/.exec(by ?? '')?.[1];
  const seen = times > 0 ? `Seen ${count(times, 'time')}, last` : 'Judged';
  return (
    <p class="meta-line">
      {object && <span>{[describeRef(object), object.cluster].filter(Boolean).join(' in ')}</span>}
      <span>
        {{ incident: seen, import: 'Imported, from', note: 'Noted' }[origin]} <Time at={lastSeen} />
      </span>
      {by && !run && <span>By {by}</span>}
      {expiresAt && (
        <span>
          Expires <Time at={expiresAt} />
        </span>
      )}
      {run && <Link href={`/runs/${run}`}>The run that proposed it</Link>}
      {incident && <Link href={`/incidents/${encodeURIComponent(incident)}`}>Latest incident</Link>}
    </p>
  );
}

/** Without `changed`, it can only be read. */
export function Entry({
  entry,
  changed,
}: {
  entry: MemoryEntry;
  changed: ((what: string) => void) | undefined;
}): VNode {
  const { title, text, standing } = entry;
  // A note's title is its first sentence.
  const rest = text.startsWith(`${title}.`) || text === title ? text.slice(title.length + 1).trim() : text;
  return (
    <li class="memory-entry" tabIndex={-1}>
      <div class="memory-title">
        <h2>{title}</h2>
        <Badge tone={tones[standing]}>{standingWords[standing]}</Badge>
      </div>
      <Origin entry={entry} />
      {rest && <p class="memory-text">{rest}</p>}
      <Facts entry={entry} />
      {standing === 'proposed' && <p class="muted">Unchecked, and not recalled until a person accepts it.</p>}
      {standing === 'wrong' && <p class="muted">Recalled only as a counter-example.</p>}
      {changed && <Review entry={entry} changed={changed} />}
    </li>
  );
}
