import type { FixKind } from './proposals.ts';

/** How one merged proposal for a known cause ended. It outlives its incident and its proposal. */
export interface FixOutcome {
  proposal: string;
  incident: string;
  fingerprint: string;
  cause: string;
  kind: FixKind;
  worked: boolean;
  /** The names of its changes among the fixes of the cause's memory entry. */
  summaries: string[];
  at: number;
}

export interface TrackRecord {
  matches: number;
  successes: number;
}

export interface Outcomes {
  /** False if the proposal has one already. */
  add(outcome: FixOutcome): Promise<boolean>;
  /** Oldest first, with those of the incidents that were merged into this one. */
  of(incident: string, fingerprint: string): Promise<Pick<FixOutcome, 'worked' | 'summaries'>[]>;
  /** The diagnosis was wrong, so its outcomes so far stay matches and are never successes again. */
  dispute(fingerprint: string): Promise<void>;
  record(cause: string, kind: FixKind): Promise<TrackRecord>;
}
