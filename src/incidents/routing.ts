import type { Incident, IncidentHead } from '../domain/incidents.ts';
import { atLeast, type Severity, severities } from '../domain/report.ts';
import type { Match, Route } from '../domain/threads.ts';
import type { Transaction } from '../domain/work.ts';

export interface Routing {
  channels: readonly string[];
  /** By channel. One without a route hears of every incident, as a program does. */
  routes?: ReadonlyMap<string, Route> | undefined;
}

const alertsSearched = 5000;

/** That of its gravest alert. A sweep's alert only asks for the report, so there it is that of the gravest finding. */
export function severityFor(head: IncidentHead, { report }: Incident): Severity {
  if (!report?.morning) return head.severity;
  const unseen = report.status === 'degraded' ? ['warning'] : [];
  const found = [...report.findings.map(({ severity }) => severity), ...unseen];
  return severities.find((severity) => found.includes(severity)) ?? 'info';
}

export function hasLabels({ alerts }: Incident, { labels = {} }: Match): boolean {
  const wanted = Object.entries(labels);
  return wanted.length === 0 || alerts.some((alert) => wanted.every(([name, value]) => alert.labels[name] === value));
}

/** Adds the channels that the incident now matches to its audience, where they stay. Returns those that are new. */
export async function widenAudience(
  tx: Transaction,
  { head, sample, audience }: { head: IncidentHead; sample: Incident; audience: readonly string[] },
  { channels, routes }: Routing,
): Promise<string[]> {
  const severity = severityFor(head, sample);
  const candidates = channels
    .filter((channel) => !audience.includes(channel))
    .map((channel) => ({ channel, match: routes?.get(channel)?.match ?? {} }))
    .filter(({ match }) => atLeast(severity, match.minSeverity ?? 'info'))
    .filter(({ match }) => match.clusters?.includes(head.cluster) ?? true);
  const unsure = sample.alertCount > sample.alerts.length && candidates.some(({ match }) => !hasLabels(sample, match));
  const whole = (unsure && (await tx.incidents.get(head.id, alertsSearched))) || sample;
  const joining = candidates.filter(({ match }) => hasLabels(whole, match)).map(({ channel }) => channel);
  await tx.threads.join(head.id, joining);
  return joining;
}
