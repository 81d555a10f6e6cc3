import type { ComponentChildren, VNode } from 'preact';
import type { Incident } from '../../../../src/domain/incidents.ts';
import { morningLines } from '../../../../src/domain/morning.ts';
import { describeRef } from '../../../../src/domain/objects.ts';
import type { Finding, Morning, Report, Resolved } from '../../../../src/domain/report.ts';
import { count } from '../../../../src/domain/text.ts';
import { useApi } from '../../api.ts';
import { Badge, Card, Failure, Link, Loading, Time } from '../../components/index.ts';
import { ReportView } from '../incident/report-view.tsx';
import { Figures } from '../shared/figures.tsx';
import { Loaded } from '../shared/loaded.tsx';

const forecastCauses = ['volume-filling', 'node-disk-filling', 'memory-leak', 'quota-filling', 'certificate-expiring'];
const dates = new Intl.DateTimeFormat(undefined, {
  weekday: 'short',
  day: 'numeric',
  month: 'short',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

export function dateOf(at: string): string {
  return dates.format(new Date(at));
}

function Line({ finding }: { finding: Finding | Resolved }): VNode {
  const { severity, title, object, cause } = finding;
  const gone = 'firstSeen' in finding;
  const since = gone ? finding.firstSeen : finding.sweep?.state === 'open' && finding.sweep.firstSeen;
  return (
    <li class="sweep-line">
      <span>{gone ? <Badge tone="ok">resolved</Badge> : <Badge tone={severity}>{severity}</Badge>}</span>
      <div>
        <p>{title}</p>
        <p class="meta-line">
          <span>{describeRef(object)}</span>
          <span>{cause}</span>
          {since && (
            <span>
              First seen <Time at={since} />
            </span>
          )}
        </p>
      </div>
    </li>
  );
}

function Group({ title, children }: { title: string; children: ComponentChildren[] }): VNode | null {
  if (children.length === 0) return null;
  return (
    <section class="sweep-group">
      <h3>{title}</h3>
      <ul class="bare-list">{children}</ul>
    </section>
  );
}

function lines(findings: (Finding | Resolved)[]): VNode[] {
  return findings.map((finding) => <Line key={finding.fingerprint} finding={finding} />);
}

function Night({ morning }: { morning: Morning }): VNode {
  const { alerts, noisy, logErrors } = morningLines(morning);
  const plain = (line: string): VNode => <li key={line}>{line}</li>;
  return (
    <>
      <Group title={`Fired since ${dateOf(morning.since)}`}>
        {alerts.map((line, at) => {
          const incident = morning.alerts[at]?.incident;
          if (!incident) return plain(line);
          return (
            <li key={line}>
              <Link href={`/incidents/${encodeURIComponent(incident)}`}>{line}</Link>
            </li>
          );
        })}
      </Group>
      <Group title="Noisy rules">{noisy.map(plain)}</Group>
      <Group title="Log errors">{logErrors.map(plain)}</Group>
    </>
  );
}

function Overview({ report }: { report: Report }): VNode {
  const { findings, resolved = [], morning, gaps, status } = report;
  const open = findings.filter(({ sweep }) => sweep?.state === 'open');
  const fresh = findings.filter(({ sweep }) => sweep?.state !== 'open');
  const ahead = ({ cause }: Finding): boolean => forecastCauses.includes(cause);
  const forecasts = findings.filter(ahead);
  const doubtful = gaps.length > 0 && (status === 'degraded' || status === 'inconclusive');
  return (
    <Card title={`Morning report, ${dateOf(report.at)}`} actions={<span class="muted">{report.subject}</span>}>
      <div class="stack">
        {doubtful && (
          <Failure error={`This sweep may have missed something: its report has ${count(gaps.length, 'gap')}.`} />
        )}
        <Figures
          of={{ New: fresh.length, 'Still open': open.length, Resolved: resolved.length, Forecasts: forecasts.length }}
        />
        <Group title="New">{lines(fresh.filter((finding) => !ahead(finding)))}</Group>
        <Group title="Still open">{lines(open.filter((finding) => !ahead(finding)))}</Group>
        <Group title="Forecasts">{lines(forecasts)}</Group>
        <Group title="Resolved">{lines(resolved)}</Group>
        {morning && <Night morning={morning} />}
      </div>
    </Card>
  );
}

export function Sweep({ id }: { id: string }): VNode {
  const incident = useApi<Incident>(`/api/v1/incidents/${encodeURIComponent(id)}`, { live: true });
  return (
    <div class="stack">
      <Loaded from={incident}>
        {({ report }) =>
          report ? (
            <>
              <Overview report={report} />
              <ReportView report={report} />
            </>
          ) : (
            <Loading label="The sweep is under way…" />
          )
        }
      </Loaded>
    </div>
  );
}
