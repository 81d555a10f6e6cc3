import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Incident } from '../../../../src/domain/incidents.ts';
import type { Finding, Report } from '../../../../src/domain/report.ts';
import { useApi } from '../../api.ts';
import { Loading } from '../../components/index.ts';
import { cleaned } from '../incident/clean.ts';
import { FindingList } from '../incident/finding.tsx';
import { ReportView } from '../incident/report-view.tsx';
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

function isOpen({ sweep }: Finding): boolean {
  return sweep?.state === 'open';
}

function isForecast({ cause }: Finding): boolean {
  return forecastCauses.includes(cause);
}

/** The findings are listed here, in groups, so the report is given none. */
function MorningReport({ report }: { report: Report }): VNode {
  const [findings, rest] = useMemo(() => [cleaned(report.findings), { ...report, findings: [] }], [report]);
  const faults = findings.filter((finding) => !isForecast(finding));
  return (
    <ReportView report={rest} actions={<span class="muted">{dateOf(report.at)}</span>}>
      <FindingList title="New" findings={faults.filter((finding) => !isOpen(finding))} />
      <FindingList title="Still open" findings={faults.filter(isOpen)} />
      <FindingList title="Forecasts" findings={findings.filter(isForecast)} />
    </ReportView>
  );
}

export function Sweep({ id }: { id: string }): VNode {
  const incident = useApi<Incident>(`/api/v1/incidents/${encodeURIComponent(id)}`, { live: true });
  return (
    <div class="stack">
      <Loaded from={incident}>
        {({ report }) => (report ? <MorningReport report={report} /> : <Loading label="The sweep is under way…" />)}
      </Loaded>
    </div>
  );
}
