import type { AuditPart, Excepted } from '../../domain/audits.ts';
import type { Finding } from '../../domain/report.ts';
import { iso } from '../../domain/text.ts';
import { ruleNamed } from './catalog.ts';
import type { Exception } from './settings.ts';

type Subject = Pick<Finding, 'cause' | 'object'>;

/** Not a file glob: the names of roles hold slashes, colons and brackets, which must stay themselves. */
function fits(pattern: string | undefined, text: string): boolean {
  if (pattern === undefined) return true;
  const parts = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 'is').test(text);
}

function covers(exception: Exception, { cause, object }: Subject): boolean {
  // A finding on a Namespace is in that namespace.
  const namespace = object.kind === 'Namespace' ? object.name : object.namespace;
  return (
    exception.rule === cause &&
    fits(exception.cluster, object.cluster) &&
    fits(exception.namespace, namespace) &&
    fits(exception.kind, object.kind) &&
    fits(exception.name, object.name)
  );
}

function hasExpired({ until }: Exception, now: number): boolean {
  return until !== undefined && until < iso(now).slice(0, 10);
}

/** The first exception in force that accepts the finding. */
export function excuseFor(
  finding: Subject,
  exceptions: readonly Exception[],
  now: number,
): Pick<Excepted, 'reason' | 'until'> | undefined {
  const found = exceptions.find((exception) => covers(exception, finding) && !hasExpired(exception, now));
  return found && { reason: found.reason, until: found.until ?? null };
}

/** Whether this audit saw every place where the exception could match. `absent` are clusters that it did not see. */
function wasInSight(exception: Exception, { namespace, checks }: AuditPart, absent: readonly string[]): boolean {
  const check = ruleNamed(exception.rule)?.check;
  const runs = checks.filter((run) => run.check === check && fits(exception.cluster, run.cluster));
  if (namespace !== null && exception.namespace !== namespace) return false;
  if (absent.some((cluster) => fits(exception.cluster, cluster))) return false;
  return runs.length > 0 && runs.every(({ unread }) => unread.length === 0);
}

export function exceptionNotes(
  exceptions: readonly Exception[],
  audit: AuditPart,
  absent: readonly string[],
  now: number,
): string[] {
  return exceptions.flatMap((exception, at) => {
    const name = `The exception for ${exception.rule} (audit.exceptions[${at}])`;
    if (hasExpired(exception, now)) return [`${name} ended on ${exception.until}, so what it accepted counts again.`];
    const idle = !audit.excepted.some((each) => covers(exception, each)) && wasInSight(exception, audit, absent);
    return idle ? [`${name} matches nothing in this audit.`] : [];
  });
}
