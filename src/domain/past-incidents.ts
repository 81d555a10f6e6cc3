export const pastFields = [
  'title',
  'cause',
  'fix',
  'symptom',
  'date',
  'alerts',
  'cluster',
  'namespace',
  'kind',
  'name',
] as const;
export type PastField = (typeof pastFields)[number];

/** Where a record starts. */
export interface Place {
  file: string;
  line: number;
}

/** An incident as a team wrote it down: not yet judged, and not yet redacted. */
export type PastIncident = Place & { fields: Partial<Record<PastField, string>> };

/** `reason` never quotes the record. */
export type Skipped = Place & { reason: string };

export type PastRecord = PastIncident | Skipped;

/** Of one import. */
export const mostPastRecords = 5000;
