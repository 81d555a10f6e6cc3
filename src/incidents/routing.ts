import type { Incident, IncidentHead } from '../domain/incidents.ts';
import { atLeast, type Severity, severities } from '../domain/report.ts';
import type { Match, Route } from '../domain/threads.ts';
import type { Transaction } from '../domain/work.ts';

export interface Routing {
  channels: readonly string[];
  /** By channel. One without a route hears of every incident, as a program does. */
  routes?: ReadonlyMap<string, Route> | undefined;
}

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

/** The channels outside the audience that only their labels could keep out. It reads nothing. */
export function candidatesFor(
  { cluster, severity }: Pick<IncidentHead, 'cluster' | 'severity'>,
  audience: readonly string[],
  { channels, routes }: Routing,
): { channel: string; match: Match }[] {
  return channels
    .filter((channel) => !audience.includes(channel))
    .map((channel) => ({ channel, match: routes?.get(channel)?.match ?? {} }))
    .filter(({ match }) => atLeast(severity, match.minSeverity ?? 'info'))
    .filter(({ match }) => match.clusters?.includes(cluster) ?? true);
}

/** Adds the channels that the incident now matches to its audience, where they stay. Returns those that are new. */
export async function widenAudience(
  tx: Transaction,
  { head, sample, audience }: { head: IncidentHead; sample: Incident; audience: readonly string[] },
  routing: Routing,
): Promise<string[]> {
  const candidates = candidatesFor({ ...head, severity: severityFor(head, sample) }, audience, routing);
  const partial = sample.alertCount > sample.alerts.length;
  const joining: string[] = [];
  for (const { channel, match } of candidates) {
    const matches =
      hasLabels(sample, match) || (partial && (await tx.incidents.hasAlertWith(head.id, match.labels ?? {})));
    if (matches) joining.push(channel);
  }
  await tx.threads.join(head.id, joining);
  return joining;
}
