import type { Alert } from '../domain/alerts.ts';
import type { AlertPolicy } from '../domain/incidents.ts';
import { atLeast, type Severity, severities } from '../domain/report.ts';
import { isOneOff } from './special-alerts.ts';

export const defaultPolicy: AlertPolicy = {
  ignore: [{ alertname: 'Watchdog' }, { alertname: 'InfoInhibitor' }, { lookout: 'self' }],
  minSeverity: 'info',
  wait: 0,
  reopenWithin: 3_600_000,
  expireAfter: 86_400_000,
};

const synonyms: Record<Severity, RegExp> = {
  critical: /^(crit(ical)?|page|paging|error|fatal|emergency|disaster|urgent|high|major|(p|sev)[-_ ]?[012])$/,
  warning: /^(warn(ing)?|ticket|medium|moderate|average|minor|(p|sev)[-_ ]?3)$/,
  info: /^(info(rmation(al)?)?|notice|low|none|debug|(p|sev)[-_ ]?[45])$/,
};

function statedSeverity({ labels }: Alert): Severity | undefined {
  const word = (labels.severity ?? labels.Severity ?? labels.priority ?? '').trim().toLowerCase();
  return severities.find((severity) => synonyms[severity].test(word));
}

/** The highest among the alerts. One that states none, or an unknown one, counts as a warning. */
export function severityOf(alerts: readonly Alert[]): Severity {
  const stated = new Set(alerts.map((alert) => statedSeverity(alert) ?? 'warning'));
  return severities.find((severity) => stated.has(severity)) ?? 'warning';
}

/** A sweep, a test, or an alert whose severity is unknown is never dropped for its severity. */
export function isWanted(alert: Alert, { ignore, minSeverity }: AlertPolicy): boolean {
  const matches = (entry: Record<string, string>): boolean => {
    const pairs = Object.entries(entry);
    return pairs.length > 0 && pairs.every(([name, value]) => alert.labels[name] === value);
  };
  if (ignore.some(matches)) return false;
  return isOneOff(alert) || atLeast(statedSeverity(alert) ?? 'critical', minSeverity);
}
