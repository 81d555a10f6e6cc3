import type { FileEdit, Origin, Published } from './gitops.ts';
import type { FieldChange, Finding, Report, ReportObject } from './report.ts';

export const fixKinds = [
  'revert-field',
  'revert-commit',
  'memory-limit',
  'misspelt-key',
  'rule-for',
  'set-field',
  'model',
] as const;
export type FixKind = (typeof fixKinds)[number];

/** What a patch does to one rendered object. */
export interface Effect {
  object: ReportObject;
  action: 'create' | 'change' | 'delete';
  fields: FieldChange[];
  /** The path of the origin that yields it, when the patch changes several. */
  origin?: string;
}

/** A validated change to one repository, as it may be shown and stored: all of it is redacted. */
export interface Patch {
  kind: FixKind;
  repository: string;
  base: { branch: string; commit: string };
  title: string;
  /** Plain text. The pull request's CAUSE, CHANGE, WHY, EXPECT and RISK. */
  body: { cause: string; change: string; why: string; expect: string; risk: string };
  /** Unified, as `git apply` takes it. */
  diff: string;
  /** Equal for patches that make the same exact change to the same file contents. An approval is for one of these. */
  digest: string;
  /**
   * Enough to make the edits again from the base commit, holding only what is new: in each file, in order, `remove`
   * characters at `at` give way to `insert`. A file with no splices is deleted.
   */
  files: { path: string; splices: { at: number; remove: number; insert: string }[] }[];
  /** Found by rendering before and after, never taken on anyone's word. */
  effects: Effect[];
  /** What was rendered, so that it can be again on a later commit. */
  origins?: Origin[];
  /** Who else uses what it changes, as a clause. It is then tier 3. */
  shared?: string;
  /** The guilty commit, for a revert. */
  reverts?: string;
  /** Why it could not be rendered, which leaves `effects` to be read from the files alone. It is then always tier 3. */
  unrendered?: string;
}

export type Drafted =
  | { patch: Patch; edits: FileEdit[] }
  /** One or two sentences: why there is no patch, and what a person can do. With `passing`, trying later may help. */
  | { refused: string; passing?: boolean };

/** A fault to mend, or a change that a person asked for. */
export type DraftOrder = { cluster: string } & (
  | { report: Report; finding: Finding }
  | { request: string; repository?: string | undefined; namespace?: string | undefined }
);

/** Changes nothing anywhere, and never throws. */
export interface Drafter {
  draft(order: DraftOrder, signal: AbortSignal): Promise<Drafted>;
  /**
   * A stored patch's edits, on the repository's newest commit and validated again. Refused if one of its files has
   * changed since, so the digest stays the same.
   */
  refresh(patch: Patch, signal: AbortSignal): Promise<Drafted>;
}

export type Tier = 1 | 2 | 3;

export const proposalStates = [
  /** Only shown: by policy, or in shadow mode. */
  'reported',
  'awaiting-approval',
  'publishing',
  'open',
  /** Merged, and not yet judged. */
  'verifying',
  'worked',
  'did-not-help',
  /** Merged, but it never reached the cluster, or there was no data to judge by. */
  'unverified',
  /** Denied, expired, closed unmerged, or no longer needed or possible. */
  'closed',
] as const;
export type ProposalState = (typeof proposalStates)[number];

/** A public, stored format: see docs/proposals.md. */
export interface Proposal {
  id: string;
  state: ProposalState;
  /** Why it is in this state, in a sentence. */
  reason: string;
  cluster: string;
  /** Null for a change that a person asked for. */
  incident: string | null;
  /** Of the finding that it fixes, which has at most one unfinished proposal. */
  fingerprint: string;
  cause: string | null;
  requestedBy: string | null;
  patch: Patch;
  tier: Tier;
  /** What the policy chose, which in shadow mode is not done. */
  action: 'open' | 'ask' | 'report';
  /** Only in shadow mode: how what people did compares, once the incident is over. */
  shadow?: { comparison: 'same' | 'different' | 'nothing' | null };
  approval: { by: string; at: string; approved: boolean } | null;
  /** Until when it can be approved. */
  expiresAt: string | null;
  published: Published | null;
  merged: { commit: string; at: string } | null;
  /** Each state that it has entered and each refused decision, oldest first. */
  events: { at: string; state: ProposalState; reason: string; by?: string }[];
  createdAt: string;
  updatedAt: string;
}

/** Kept between two looks at a merged proposal. Times are milliseconds since the epoch. */
export interface Watch {
  /** When the change was first seen in the cluster. */
  arrivedAt?: number;
  /** Since when every look has found it well. */
  wellSince?: number;
  lookedAt?: number;
}

/** One look at a merged proposal. */
export type Verdict =
  | { state: 'verifying'; reason: string; watch: Watch; againAt: number }
  | { state: 'worked' | 'did-not-help' | 'unverified'; reason: string };

/** Only reads, and never throws. */
export type Verifier = (proposal: Proposal, watch: Watch, now: number, signal: AbortSignal) => Promise<Verdict>;

export interface ProposalFilter {
  limit: number;
  cursor?: string | undefined;
  state?: ProposalState | undefined;
  incident?: string | undefined;
}

export interface ProposalPage {
  items: Proposal[];
  next: string | null;
  /** With the filter `incident`: why its latest report led to no proposal. */
  note?: string;
  /** Without it: how all proposals of shadow mode compare with what people did. */
  shadow?: Record<'same' | 'different' | 'nothing' | 'pending', number>;
}

export interface ProposalReader {
  get(id: string): Promise<Proposal | undefined>;
  /** Newest first. */
  list(filter: ProposalFilter): Promise<ProposalPage>;
}

/** A named person's word on one exact diff. */
export interface ProposalDecision {
  id: string;
  digest: string;
  approved: boolean;
  by: string;
}

export type Decided =
  | { proposal: Proposal }
  /** `stale`: it is for another diff. `used`: it was decided before, or needs no decision. */
  | { refused: 'unknown' | 'stale' | 'used' | 'expired'; reason: string };

/** What the API, the page, chat and the command line can do with proposals. */
export interface ProposalDesk extends ProposalReader {
  decide(decision: ProposalDecision): Promise<Decided>;
  /** Drafts now, and stores the proposal for the policy to act on. The same order twice gives the same proposal. */
  request(
    order: DraftOrder & { by: string; incident?: string | undefined },
    signal: AbortSignal,
  ): Promise<{ proposal: Proposal } | { refused: string; passing?: boolean }>;
}
