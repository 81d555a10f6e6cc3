import { compact, groupBy } from '../../diagnose/collections.ts';
import type { AuditPart, CheckRun } from '../../domain/audits.ts';
import { type Finding, type Report, severities } from '../../domain/report.ts';
import { count, listOf } from '../../domain/text.ts';
import { gitCheck, ruleNamed } from './catalog.ts';

interface Seen {
  subject: string;
  findings: readonly Finding[];
  audit: AuditPart;
  /** Clusters that gave nothing. */
  absent: readonly string[];
  /** A source erred or did not answer. */
  failed: boolean;
}

function lacksGit({ check, against }: CheckRun): boolean {
  return check === gitCheck && against.length === 0;
}

function cleanChecks({ findings, audit, absent }: Seen): string[] {
  const troubled = new Set(findings.map(({ cause }) => ruleNamed(cause)?.check));
  const excused = new Set(audit.excepted.map(({ cause }) => ruleNamed(cause)?.check));
  return [...groupBy(audit.checks, ({ check }) => check)].flatMap(([check, runs]) => {
    if (troubled.has(check) || runs.some((run) => run.unread.length > 0 || lacksGit(run))) return [];
    const where = absent.length > 0 ? ` in ${listOf(runs.map(({ cluster }) => cluster))}` : '';
    return [`The check ${check} found nothing${excused.has(check) ? ' but what is excepted' : ''}${where}.`];
  });
}

export function verdictOf(seen: Seen): Pick<Report, 'status' | 'summary' | 'ruledOut'> {
  const { subject, findings, audit, absent, failed } = seen;
  const partial = [...new Set(audit.checks.filter(({ unread }) => unread.length > 0).map(({ check }) => check))];
  const tally = severities.flatMap((severity) => {
    const found = findings.filter((finding) => finding.severity === severity).length;
    return found > 0 ? [`${found} ${severity}`] : [];
  });
  const summary = compact([
    findings.length > 0
      ? `${count(findings.length, 'finding')} in ${subject}: ${tally.join(', ')}.`
      : `No finding in ${subject}.`,
    audit.excepted.length > 0 && `${audit.excepted.length} excepted.`,
    absent.length > 0 && `Not audited: ${listOf(absent)}.`,
    partial.length > 0 && `Not fully checked: ${listOf(partial, 8)}.`,
    audit.checks.length === 0 && 'No check could run.',
  ]).join(' ');
  const told = { summary, ruledOut: cleanChecks(seen) };
  if (failed || absent.length > 0) return { ...told, status: 'degraded' };
  if (findings.length > 0) return { ...told, status: 'concluded' };
  const saw = partial.length === 0 && audit.checks.some((run) => !lacksGit(run));
  return { ...told, status: saw ? 'healthy' : 'inconclusive' };
}
