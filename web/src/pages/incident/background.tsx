import type { JSX } from 'preact';
import { clusterLines, gapText, resolvedLines } from '../../../../src/channels/render/rows.ts';
import type { Recalled } from '../../../../src/domain/memory.ts';
import { morningLines } from '../../../../src/domain/morning.ts';
import { recalledLines } from '../../../../src/domain/recalled-words.ts';
import type { Report } from '../../../../src/domain/report.ts';
import { stampOf } from '../../../../src/domain/runbooks.ts';
import { Link } from '../../components/index.ts';
import { Lines } from './parts.tsx';

function recalled(report: Report, role: Recalled['role']): JSX.Element[] {
  return report.recalled
    .filter((entry) => entry.role === role)
    .map((entry) => (
      <span key={entry.id}>
        {recalledLines(entry, report).map((line) => (
          <span key={line} class="rp-line">
            {line}
          </span>
        ))}
        {entry.incident && <Link href={`/incidents/${encodeURIComponent(entry.incident)}`}>Open that incident</Link>}
      </span>
    ));
}

function fired({ morning }: Report, lines: string[]): (JSX.Element | string)[] {
  return lines.map((line, at) => {
    const incident = morning?.alerts[at]?.incident;
    if (!incident) return line;
    return (
      <Link key={line} href={`/incidents/${encodeURIComponent(incident)}`}>
        {line}
      </Link>
    );
  });
}

/** What holds for the whole report rather than for one finding. */
export function Background({ report }: { report: Report }): JSX.Element {
  const night = report.morning ? morningLines(report.morning) : { alerts: [], noisy: [], logErrors: [] };
  const runbooks = report.runbooks.map((runbook) => (
    <span key={runbook.path}>
      <span class="rp-line">{runbook.title}</span>
      <code class="rp-quiet">{[runbook.path, stampOf(runbook)].filter(Boolean).join(' at ')}</code>
    </span>
  ));
  const gaps = [...new Set(report.gaps.map(gapText))];
  return (
    <div class="rp-background">
      <Lines title="Not seen" class="rp-gaps" lines={gaps} />
      <Lines title="Clusters" lines={clusterLines(report)} />
      <Lines title="Resolved since the last sweep" lines={resolvedLines(report)} />
      <Lines title="Alerts that fired" lines={fired(report, night.alerts)} />
      <Lines title="Noisy rules" lines={night.noisy} />
      <Lines title="Errors in logs" lines={night.logErrors} />
      <Lines title="Seen before" lines={recalled(report, 'precedent')} />
      <Lines title="Caution" lines={recalled(report, 'counter-example')} />
      <Lines title="Notes" lines={recalled(report, 'note')} />
      <Lines title="Runbooks" lines={runbooks} />
      <Lines title="Ruled out" lines={report.ruledOut} />
    </div>
  );
}
