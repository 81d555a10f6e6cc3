import type { Gap } from './report.ts';

/** How a doubt about the alert's cluster begins, in a gap and in the summary. */
export const namesAnother = 'The alert names the cluster';

/**
 * The gaps that code acts on. A stored report has only a gap's source and reason, so the kind is written as the two
 * together, and read back from them. Reports already stored keep the old words if a lead changes.
 */
const kinds = {
  'other-cluster': { source: 'lookout', lead: namesAnother },
  'commit-late': { source: 'git', lead: 'The commit behind the change was not found within' },
  'subject-gone': { source: 'kubernetes', lead: "The alert's subject was not found." },
} as const;

type GapKind = keyof typeof kinds;

export function reasonFor(kind: GapKind, rest: string): string {
  return `${kinds[kind].lead} ${rest}`;
}

export function gapsOfKind(gaps: readonly Gap[], kind: GapKind): Gap[] {
  const { source, lead } = kinds[kind];
  return gaps.filter((gap) => gap.source === source && gap.reason.startsWith(lead));
}

export function hasGap(gaps: readonly Gap[], kind: GapKind): boolean {
  return gapsOfKind(gaps, kind).length > 0;
}
