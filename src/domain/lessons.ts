import type { Report } from './report.ts';

/** One stretch of an incident, from its opening or reopening to its end. */
export interface Span {
  from: number;
  to: number;
}

/** What one incident has added to the entry with this fingerprint, so that nothing is added twice. */
export interface Taught {
  fingerprint: string;
  /** Whether each fix worked. */
  verdicts: { summary: string; worked: boolean }[];
  /** The fix at the latest recovery, until the incident reopens and so tests it. */
  standing?: { at: number; summaries: string[]; recovery: string } | undefined;
}

/** An incident's progress into memory. */
export interface Lesson {
  incidentId: string;
  /** Rises with each end and each claim. Work done on an older one has no effect. */
  version: number;
  /** From 1. */
  attempt: number;
  /** The latest. */
  span: Span;
  /** Whether that span is still to be learnt from. */
  fresh: boolean;
  taught: Taught[];
}

export interface LessonReader {
  anyDue(now: number): Promise<boolean>;
  /** The first revision and the latest few, oldest first, each with the time it was stored. */
  revisions(incidentId: string): Promise<{ at: number; report: Report }[]>;
}

export interface Lessons extends LessonReader {
  /** The incident has ended, and is to be learnt from at `dueAt`, or sooner if it is already waiting. */
  ended(incidentId: string, span: Span, dueAt: number): Promise<void>;
  /** The incident fails again. It is due now, if it has a fix to answer for, or `regardless`. */
  relapsed(incidentId: string, now: number, regardless?: boolean): Promise<void>;
  /** Hides them from other replicas until `until`, when they are offered again. */
  claim(claim: { limit: number; now: number; until: number }): Promise<Lesson[]>;
  /** False, with nothing written, if the incident has ended again or another replica has taken over. */
  complete(lesson: Lesson): Promise<boolean>;
  /** Replaces what it has taught. Call it in the transaction that completes it. */
  record(incidentId: string, taught: readonly Taught[], recovery: string | null): Promise<void>;
  taught(incidentId: string): Promise<Taught[]>;
  /** Replaces what it has taught from outside a claim, which is then done again. `disproved` withdraws its recovery. */
  amend(incidentId: string, taught: readonly Taught[], disproved: boolean): Promise<void>;
  /** The fingerprints that the incidents merged into this one have already counted. */
  countedByMerged(incidentId: string): Promise<string[]>;
}
