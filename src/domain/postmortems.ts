import type { Claim, Delivery } from './work.ts';

/** Plain text, never markup. Only `code` has line breaks. */
export type Block =
  { type: 'heading' | 'paragraph' | 'item'; text: string } | { type: 'code'; text: string; language: 'diff' | 'text' };

export interface Postmortem {
  incident: string;
  title: string;
  /** A file's name, without an ending. It is the same in every version. */
  name: string;
  blocks: Block[];
}

/** Tries once, and never throws. Repeating it adds nothing. `place` is where an earlier attempt put it, if known. */
export type PostmortemWriter = (
  postmortem: Postmortem,
  place: string | null,
  signal: AbortSignal,
) => Promise<Delivery & { place?: string | undefined }>;

/** One incident's postmortem on its way to one destination. */
export interface PostmortemJob {
  incidentId: string;
  destination: string;
  /** The end of the incident that it is owed for. */
  endedAt: number;
  /** Rises with each claim. Work done on an older one has no effect. */
  version: number;
  /** Since it was last written. */
  failures: number;
  place: string | null;
}

export interface PostmortemReader {
  /** Whether `claim` has anything to do. */
  anyDue(destination: string, since: number, now: number): Promise<boolean>;
}

export interface Postmortems extends PostmortemReader {
  /** Takes up the incidents that have ended, or ended again, after `since`, and claims those that are due. */
  claim(destination: string, since: number, claim: Claim): Promise<PostmortemJob[]>;
  /** Ends the claim. With a `dueAt` of null, nothing is owed until the incident ends again. */
  settle(job: PostmortemJob, dueAt: number | null): Promise<void>;
}
