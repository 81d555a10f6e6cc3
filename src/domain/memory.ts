import type { ReportObject } from './report.ts';

/** Of an entry's JSON. */
export const largestEntryBytes = 2048;
export const longestNote = 500;
export const standings = ['unreviewed', 'confirmed', 'corrected', 'wrong', 'proposed'] as const;

/** A change made while the incident was open, and how often the incident ended after it. */
export interface TriedFix {
  /** "containers[api].resources.limits.memory: 64Mi -> 256Mi" */
  summary: string;
  worked: number;
  failed: number;
}

/** A conclusion worth recalling, or a note. Redacted. A public, stored format: see docs/memory.md. */
export interface MemoryEntry {
  id: string;
  /** The finding's. There is one entry for each. An import or a note has one made from what it says. */
  fingerprint: string;
  origin: 'incident' | 'import' | 'note';
  /** `proposed`: a model's note, never recalled until a person accepts it. `wrong`: recalled only as a warning. */
  standing: (typeof standings)[number];
  /** A cause id, where one is known. */
  cause: string | null;
  object: ReportObject | null;
  /** The names of the alerts that fired. */
  alerts: string[];
  title: string;
  /** The cause in words, or the note. */
  text: string;
  /** The decisive line of the evidence that was cited. */
  evidence: string | null;
  /** "Recovered 40 s after the memory limit went 64Mi -> 256Mi", of the latest time. */
  recovery: string | null;
  fixes: TriedFix[];
  count: number;
  firstSeen: string;
  lastSeen: string;
  /** Null for what a person has vouched for. */
  expiresAt: string | null;
  /** The latest incident that it was learnt from. */
  incident: string | null;
  /** Who last confirmed, corrected, imported or wrote it. */
  by: string | null;
}

/** What is known of the trouble at hand. */
export interface RecallQuery {
  /** Of the findings, the likeliest first. */
  fingerprints: string[];
  cause: string | null;
  object: ReportObject | null;
  alerts: string[];
  /** The title, explanation and decisive evidence, or what a person searches for. */
  text: string;
  /** The incident at hand, whose own entry is left out. */
  except?: string;
}

export interface Recalled extends MemoryEntry {
  /** `counter-example`: it looked like this, but had another cause, or the diagnosis or the fix was wrong. */
  role: 'precedent' | 'counter-example' | 'note';
  matchedBy: 'fingerprint' | 'cause' | 'text';
}

/** At most three, best first, and none when nothing is alike. `gap` says what could not be asked. It never throws. */
export type Recall = (query: RecallQuery, signal: AbortSignal) => Promise<{ entries: Recalled[]; gap?: string }>;

export interface MemoryReader {
  get(id: string): Promise<MemoryEntry | undefined>;
  withFingerprint(fingerprint: string): Promise<MemoryEntry | undefined>;
  /** Newest first. `cursor` is the `next` of the page before. */
  list(page: {
    limit: number;
    cursor?: string | undefined;
    standing?: MemoryEntry['standing'] | undefined;
  }): Promise<{ items: MemoryEntry[]; next: string | null }>;
}

export interface Memory extends MemoryReader {
  /** In place of the entry with the same fingerprint, whose id it keeps. Yields the id. */
  put(entry: Omit<MemoryEntry, 'id'>): Promise<string>;
  /** False if there is no such entry. */
  forget(id: string): Promise<boolean>;
}

/** Finds entries by the terms of memory-terms.ts. */
export interface MemoryIndex {
  /** How many entries hold each term. A term that none holds is left out. */
  frequencies(terms: readonly string[]): Promise<Map<string, number>>;
  /** For each term, the `each` entries last seen that hold it. */
  holding(terms: readonly string[], each: number): Promise<{ term: string; id: string }[]>;
  /** Those of the entries that are neither expired nor only proposed. */
  recallable(wanted: { ids: readonly string[]; fingerprints: readonly string[] }, now: number): Promise<MemoryEntry[]>;
}

/** Finds entries by meaning. It may lag behind the entries, so an id may be of one that is gone. */
export interface MeaningIndex {
  /** Cosines on one scale for all models, highest first, with those of `also` that have a vector. It may reject. */
  nearest(
    text: string,
    wanted: { limit: number; also: readonly string[] },
    signal: AbortSignal,
  ): Promise<{ id: string; similarity: number }[]>;
}
