import type { Alert } from '../domain/alerts.ts';
import type { Report } from '../domain/report.ts';
import type { Target } from '../domain/request.ts';
import { clip, listOf, sentence } from '../domain/text.ts';

type Special = 'sweep' | 'test' | 'no-data' | 'query-error';

export const sweepAlertName = 'ScheduledHealthSweep';

/** Alerts that tell of no fault in what their labels name. */
export function specialOf({ labels }: Alert): Special | undefined {
  switch (labels.alertname) {
    case sweepAlertName:
      return 'sweep';
    case 'DatasourceNoData':
      return 'no-data';
    case 'DatasourceError':
      return 'query-error';
    default:
      return labels.alertname === 'TestAlert' && labels.instance === 'Grafana' ? 'test' : undefined;
  }
}

/** It asks for one report, and is over once that is sent. */
export function isOneOff(alert: Alert): boolean {
  const special = specialOf(alert);
  return special === 'sweep' || special === 'test';
}

/** Marks the alert of a sweep of several clusters: one cluster's `part`, or the `whole` that gathers them. */
export function inFleetSweep(alert: Alert, role: 'part' | 'whole'): Alert {
  return { ...alert, annotations: { ...alert.annotations, fleet_sweep: role } };
}

export function roleInFleetSweep(alert: Alert): string | undefined {
  return specialOf(alert) === 'sweep' ? alert.annotations.fleet_sweep : undefined;
}

/** Not by `namespace`, which Prometheus may add to any rule's alerts and would silently narrow the sweep. */
export function sweepTarget({ labels: { sweep_namespace: namespace } }: Alert): Target {
  return namespace ? { type: 'namespace', namespace } : { type: 'cluster' };
}

export function specialSubject(special: Special, { labels }: Alert): string {
  if (special === 'sweep')
    return labels.sweep_namespace ? `Scheduled sweep of ${labels.sweep_namespace}` : 'Scheduled sweep';
  if (special === 'test') return 'Grafana test notification';
  // One broken data source fails all of its rules.
  if (special === 'query-error' && labels.datasource_uid) return `Grafana data source ${labels.datasource_uid}`;
  return `Grafana rule ${labels.rulename ?? labels.alertname}`;
}

/** What to say, in place of an investigation, when the alerts are Grafana's word about itself. */
export function grafanaVerdict(alerts: readonly Alert[]): Pick<Report, 'status' | 'summary' | 'gaps'> | undefined {
  const [first] = alerts;
  const special = first && specialOf(first);
  if (!first || !special || special === 'sweep') return undefined;
  if (special === 'test') {
    return { status: 'healthy', summary: "Grafana's test notification arrived. There is nothing to do.", gaps: [] };
  }
  const rules = listOf([...new Set(alerts.map(({ labels }) => `"${clip(labels.rulename ?? 'a rule', 80)}"`))]);
  const error = first.annotations.Error ? `: ${clip(first.annotations.Error)}` : '';
  const reason = special === 'no-data' ? 'its query returned no data' : `its data source failed${error}`;
  const lead = sentence(`Grafana could not evaluate ${rules}, because ${reason}`);
  return {
    status: 'inconclusive',
    summary: `${lead} The fault in the alert's text was not observed: check the query and its data source.`,
    gaps: [{ source: 'grafana', reason: lead }],
  };
}
