import type { Alert } from '../../domain/alerts.ts';
import type { Finding } from '../../domain/report.ts';
import { type Runbook, squashed } from '../../domain/runbooks.ts';
import { readLabels } from '../../domain/subject-labels.ts';
import { compareText } from '../../domain/text.ts';

/** One alert or finding that a runbook applies to. */
export interface Occasion {
  alert?: Alert;
  finding?: Finding;
  /** By lower-case name. */
  labels: ReadonlyMap<string, string>;
}

export interface Match {
  runbook: Runbook;
  occasions: Occasion[];
}

/** `*` and `?`, in any letter case. No regular expression is built, so no pattern can be slow. */
export function globMatches(glob: string, value: string): boolean {
  const [pattern, text] = [glob.toLowerCase(), value.toLowerCase()];
  let [at, star, resume] = [0, -1, 0];
  for (let read = 0; read < text.length; ) {
    if (pattern[at] === '*') [star, resume] = [at++, read];
    else if (pattern[at] === '?' || pattern[at] === text[read]) [at, read] = [at + 1, read + 1];
    else if (star < 0) return false;
    else [at, read] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(at));
}

/** `OOMKilled` and `oom_killed` both name `oom-killed`. */
export function namesCause(glob: string, cause: string): boolean {
  return /[*?]/.test(glob) ? globMatches(glob.replaceAll('_', '-'), cause) : squashed(glob) === squashed(cause);
}

/** 0 for `*`, up to 2 for a longer glob, and 4 for a name. */
function exactness(glob: string): number {
  const fixed = glob.replace(/[*?]/g, '').length;
  if (fixed === glob.length) return 4;
  return fixed === 0 ? 0 : 1 + fixed / (fixed + 20);
}

function lowered(labels: Record<string, string>): [string, string][] {
  return Object.entries(labels).map(([name, value]) => [name.toLowerCase(), value]);
}

/** A finding has the labels of its object and, if there is one, of the alert from its namespace. */
function occasionsOf(alerts: readonly Alert[], findings: readonly Finding[]): Occasion[] {
  const firing = alerts.filter(({ status }) => status === 'firing');
  const ofAlerts = (firing.length > 0 ? firing : alerts).map((alert) => {
    const { namespace } = readLabels(alert.labels);
    return { alert, labels: new Map([...lowered(namespace ? { namespace } : {}), ...lowered(alert.labels)]) };
  });
  const ofFindings = findings.map((finding) => {
    const { cluster, namespace, kind, name } = finding.object;
    const behind = ofAlerts.find(({ labels }) => labels.get('namespace') === namespace) ?? ofAlerts[0];
    const own = { name, [kind]: name, ...(namespace && { namespace }) };
    const defaults = lowered({ cluster, severity: finding.severity });
    return { finding, labels: new Map([...defaults, ...(behind?.labels ?? []), ...lowered(own)]) };
  });
  return [...ofAlerts, ...ofFindings];
}

/** How exactly the runbook names the alert or the cause. Undefined when it does not apply. */
function fitOf({ alerts, causes, labels, named }: Runbook, occasion: Occasion): number | undefined {
  const { alert, finding } = occasion;
  const held = (name: string): string | undefined => occasion.labels.get(name.toLowerCase());
  if (!labels.every(({ name, values }) => held(name) && values.some((glob) => globMatches(glob, held(name) ?? ''))))
    return undefined;
  const name = alert ? (held('alertname') ?? '') : (finding?.cause ?? '');
  if (named !== undefined) return squashed(name) !== '' && squashed(named) === squashed(name) ? 3.9 : undefined;
  const minor = finding?.severity === 'info';
  if (alerts.length + causes.length === 0) return labels.length > 0 && !minor ? 0 : undefined;
  const globs = alert
    ? alerts.filter((glob) => globMatches(glob, name))
    : causes.filter((glob) => namesCause(glob, name) && (!minor || exactness(glob) === 4));
  return globs.length > 0 ? Math.max(...globs.map(exactness)) : undefined;
}

/** Best first: by priority, then by how much of the situation a runbook names. One for everything comes last. */
export function matchRunbooks(
  runbooks: readonly Runbook[],
  alerts: readonly Alert[],
  findings: readonly Finding[],
): Match[] {
  const all = occasionsOf(alerts, findings);
  const scored = runbooks.flatMap((runbook) => {
    const occasions: Occasion[] = [];
    let [byAlert, byCause] = [0, 0];
    for (const occasion of all) {
      const fit = fitOf(runbook, occasion);
      if (fit === undefined) continue;
      occasions.push(occasion);
      const { finding } = occasion;
      // The proven root cause says more than an alert's name, and any other finding says less.
      const root = finding === findings[0] && finding?.confidence !== 'low' && finding?.severity !== 'info';
      if (finding) byCause = Math.max(byCause, fit * (root ? 1.1 : 0.5));
      else byAlert = Math.max(byAlert, fit);
    }
    return occasions.length > 0 ? { runbook, occasions, score: byAlert + byCause + runbook.labels.length } : [];
  });
  return scored
    .sort(
      (a, b) =>
        Number(a.score === 0) - Number(b.score === 0) ||
        b.runbook.priority - a.runbook.priority ||
        b.score - a.score ||
        compareText(a.runbook.path, b.runbook.path),
    )
    .map(({ runbook, occasions }) => ({ runbook, occasions }));
}
