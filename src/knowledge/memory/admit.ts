import type { Span } from '../../domain/lessons.ts';
import type { Finding, Report } from '../../domain/report.ts';
import { clip } from '../../domain/text.ts';

/** A cause that memory may hold. */
export interface Proven {
  finding: Finding;
  /** The decisive line of what it cites. */
  evidence: string;
}

const telling =
  /error|fail|fatal|panic|exception|denied|refused|killed|not found|invalid|exceeded|forbidden|timed? ?out/i;

/** The root cause, if the report concluded one that code or a runbook proved, and cites evidence for it. */
export function provenIn({ status, findings, evidence }: Report): Proven | undefined {
  const finding = findings.find(({ severity, object }) => severity !== 'info' && object.kind !== 'AlertRule');
  if (status !== 'concluded' || !finding || finding.origin === 'model' || finding.confidence === 'low')
    return undefined;
  const lines = finding.evidence
    .flatMap((id) => evidence.find((each) => each.id === id)?.excerpt.split('\n') ?? [])
    .filter((line) => line.trim() !== '');
  const [first] = lines;
  if (first === undefined) return undefined;
  return { finding, evidence: clip(lines.find((line) => telling.test(line)) ?? lines.slice(0, 3).join(' '), 300) };
}

/**
 * What was wrong when the span began. Later revisions may find nothing, or find what a failed fix broke. A span that
 * says the same as the one before has no revision of its own.
 */
export function causeOf(
  revisions: readonly { at: number; report: Report }[],
  { from, to }: Span,
  learnt: readonly string[],
): Proven | undefined {
  const proven = revisions.flatMap(({ at, report }) => {
    const cause = at <= to ? provenIn(report) : undefined;
    return cause ? [{ cause, own: at >= from }] : [];
  });
  const own = proven.filter((each) => each.own).map(({ cause }) => cause);
  const earlier = proven.filter((each) => !each.own).map(({ cause }) => cause);
  return (
    own.find(({ finding }) => !finding.change || Date.parse(finding.change.at) <= from) ??
    earlier.findLast(({ finding }) => learnt.includes(finding.fingerprint)) ??
    earlier[0] ??
    own[0]
  );
}
