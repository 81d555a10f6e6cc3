import type { Published } from './gitops.ts';
import type { FixKind, Patch, Proposal, ProposalReader, ProposalState, Tier, Verdict } from './proposals.ts';
import type { Claim } from './work.ts';

/** Durations are in milliseconds. */
export interface ProposalPolicy {
  tiers: Record<Tier, Proposal['action']>;
  allow: readonly FixKind[];
  draftReverts: boolean;
  shadow: boolean;
  approvalExpiry: number;
}

/** What the workers keep about a proposal, and nobody is shown. Times are milliseconds since the epoch. */
export interface Progress {
  /** After `branchPrefix`. It is stored before the forge hears of it, so a repeated call names the same one. */
  branch: string;
  draft: boolean;
  /** When it entered its state. */
  since: number;
  /** In a row, in this state. */
  failures: number;
  /** Who hears of it when it has no incident. */
  channels: string[];
  told?: boolean | undefined;
  /** The forge may have been asked to publish this diff. */
  pushed?: boolean | undefined;
  /** A person denied or closed it. */
  declined?: boolean | undefined;
  /** An earlier pull request for the same cause, to be taken over if it is still open. */
  earlier?: Published | undefined;
  tookOver?: boolean | undefined;
  /** What the pull request holds, while a newer diff is not yet published. */
  superseded?: Patch | undefined;
  /** How many checks in a row found it in conflict, and when the last was made. */
  conflicts?: number | undefined;
  checkedAt?: number | undefined;
  /** Closed, and its pull request has been told so. */
  saidSo?: boolean | undefined;
  /** It was merged after it was closed. */
  withdrawn?: boolean | undefined;
  /** The latest look in each cluster. */
  looks?: { cluster: string; verdict: Verdict }[] | undefined;
}

export interface ProposalRecord {
  proposal: Proposal;
  progress: Progress;
  /** When a worker next looks at it, or the end of the lease. Null once nothing is left to do. */
  dueAt: number | null;
  lease: string | null;
}

/** One reason for a proposal to exist. Those that yield the same diff share one. */
export interface Need {
  cluster: string;
  fingerprint: string;
  incident: string | null;
}

/** That an incident's root cause is to be drafted for, and then what came of it. */
export interface DraftNote {
  incident: string;
  /** From 1. An attempt that a crash cut short counts. */
  attempt: number;
  lease: string;
}

/** For the log, the audit log and the metrics. */
export type ProposalNews = { proposal: string; digest: string } & (
  | { type: 'proposal-changed'; incident: string | null; state: ProposalState; reason: string; by?: string | undefined }
  | { type: 'proposal-decided'; approved: boolean; by: string; refused?: string }
);

export interface ProposalWorkReader extends ProposalReader {
  anyDue(what: 'proposals' | 'notes', now: number): Promise<boolean>;
}

export interface Proposals extends ProposalReader {
  newId(now: number): string;
  record(id: string): Promise<ProposalRecord | undefined>;
  /** Adds or replaces it. `news` is for whoever observes the store. */
  save(record: ProposalRecord, news?: ProposalNews): Promise<void>;
  /** The newest few. */
  forCause(cause: Omit<Need, 'incident'>): Promise<ProposalRecord[]>;
  withDiff(patch: Pick<Patch, 'repository' | 'digest'>): Promise<ProposalRecord[]>;
  needs(id: string): Promise<Need[]>;
  /** False if it had that need already. */
  link(id: string, need: Need): Promise<boolean>;
  unlink(id: string, cause: Omit<Need, 'incident'>): Promise<void>;
  claim(claim: Claim): Promise<ProposalRecord[]>;
  /** False if the lease is lost. */
  renew(claimed: ProposalRecord, until: number): Promise<boolean>;

  /** Does nothing if the incident's last note had the same `basis`. Otherwise a draft in progress loses its lease. */
  note(incident: string, basis: string, now: number): Promise<void>;
  awaitsDraft(incident: string): Promise<boolean>;
  claimNotes(claim: Claim): Promise<DraftNote[]>;
  renewNote(note: DraftNote, until: number): Promise<boolean>;
  /** `reason` says why there is no proposal. With `againAt` it is offered again. Throws `LeaseLost`. */
  settleNote(note: DraftNote, reason: string | null, againAt?: number): Promise<void>;
}

export function isUnfinished({ proposal, dueAt }: ProposalRecord): boolean {
  return dueAt !== null && proposal.state !== 'closed';
}
