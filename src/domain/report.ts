import type { Alert } from './alerts.ts';
import type { AuditPart } from './audits.ts';
import type { Recalled } from './memory.ts';
import type { Ref } from './objects.ts';
import type { RunbookRef } from './runbooks.ts';

/** Most severe first. */
export const severities = ['critical', 'warning', 'info'] as const;
export type Severity = (typeof severities)[number];

export type Confidence = 'high' | 'medium' | 'low';

export interface ReportObject extends Ref {
  cluster: string;
}

export interface Evidence {
  id: string;
  source: string;
  /** Something a person can run to see the same thing. */
  query: string;
  at: string;
  excerpt: string;
}

export interface FieldChange {
  path: string;
  /** Null when the field was added, and `(not known)` when nothing records the old value. */
  from: string | null;
  /** Null when the field was removed. */
  to: string | null;
}

export interface Change {
  at: string;
  object: ReportObject;
  /** How it arrived: `rollout`, `rollback`, `edit`, `scale`, ... */
  via: string;
  revision: string | null;
  /** The field manager, or a person where the cluster records one. */
  author: string | null;
  /** The Git commit that a GitOps controller applied, when it is known. */
  commit?: string;
  /** The commit that made the change, where a configured repository proves it. `commit` may be a later one. */
  source?: { repository: string; commit: string; author: string; subject: string; at: string };
  /** The fields that touch what failed, the likeliest first. */
  fields: FieldChange[];
  /** When and how it arrived, in words and without the fields: "Began 4 min after rollout 7, by kubectl-edit". */
  summary: string;
  evidence: string[];
}

/** One object on the way from the symptom to the cause. */
export interface PathStep {
  object: ReportObject;
  /** How it depends on the next step, or, on the last step, what is wrong with it. */
  link: string;
  evidence: string[];
}

export interface Affected extends ReportObject {
  /** How it suffers, as a predicate: "has no ready endpoints". */
  symptom: string;
}

/** A fix that is only new values for fields of the finding's object. */
export interface RemedyEdit {
  /** `from` is null for a field that is not set. */
  fields: { path: string; from: string | number | boolean | null; to: string | number | boolean }[];
  /** A sentence: what the new values rest on. */
  basis: string;
}

export interface Remedy {
  summary: string;
  /** For a person to run. Lookout never does. */
  commands: string[];
  edit?: RemedyEdit;
}

export interface Finding {
  /** Stable across pod names and restarts. */
  fingerprint: string;
  severity: Severity;
  cause: string;
  confidence: Confidence;
  origin: 'analyzer' | 'model' | 'runbook';
  /** The thing to fix. */
  object: ReportObject;
  /** Only in a report of several clusters: all that have this cause on this object. The first is the object's. */
  clusters?: string[];
  affected: Affected[];
  path: PathStep[];
  title: string;
  explanation: string;
  change: Change | null;
  evidence: string[];
  remedy: Remedy;
  /** Only in an audit: where Git holds the object. */
  file?: { repository: string; path: string; line?: number };
  /** Only in a sweep or an audit: whether the previous sweep had it, and the time of the first that did. */
  sweep?: { state: 'new' | 'open'; firstSeen: string };
}

/** A finding of the previous sweep that is gone. */
export interface Resolved extends Pick<Finding, 'fingerprint' | 'severity' | 'cause' | 'object' | 'title'> {
  firstSeen: string;
}

/** What happened between two sweeps of the server's. The lists are cut to what a phone can show. */
export interface Morning {
  /** The time of the previous sweep, or a day before the first. */
  since: string;
  alerts: { name: string; subject: string; severity: Severity; times: number; firingMs: number; incident: string }[];
  /** Over the last day at least. */
  noisy: { name: string; times: number; fix: string | null }[];
  /** The numbers are those of the workload's busiest pod. */
  logErrors: {
    state: 'new' | 'surging';
    workload: string;
    container: string;
    text: string;
    count: number;
    perHour: number;
    perHourBefore: number;
  }[];
  omitted: { alerts: number; logErrors: number };
}

export interface Gap {
  source: string;
  reason: string;
}

export interface Cost {
  ms: number;
  apiCalls: number;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
}

/** One statement by a model. `verified`: each object, quote and number in it stands in the evidence that it cites. */
export interface Claim {
  text: string;
  evidence: string[];
  verified: boolean;
}

/** What a model added to a report. */
export interface ModelPart {
  /** The id of its stored trajectory. */
  run: string;
  name: string;
  state: 'answered' | 'waiting' | 'failed';
  question?: string;
  claims: Claim[];
  /** How many claims were left out, because the evidence does not bear them out. */
  dropped: number;
  /** The call that a person must approve. */
  waitingFor?: { call: string; tool: string; arguments: string };
}

export type ReportStatus = 'concluded' | 'healthy' | 'inconclusive' | 'degraded';

/** A public, stored format: see docs/report.md. Fields may be added, never removed or renamed. */
export interface Report {
  schema: 1;
  id: string;
  at: string;
  revision: number;
  final: boolean;
  subject: string;
  alerts: Alert[];
  summary: string;
  status: ReportStatus;
  /** Only in a report of several clusters. One that gave nothing is `degraded`, and a gap. */
  clusters?: { name: string; status: ReportStatus; summary: string }[];
  /** The most likely root cause first. */
  findings: Finding[];
  /** Only in a sweep or an audit. */
  resolved?: Resolved[];
  /** Only in an audit. */
  audit?: AuditPart;
  /** Only in a sweep of the server's. */
  morning?: Morning;
  /** Only when a model was asked. */
  model?: ModelPart;
  evidence: Evidence[];
  /** Best match first. */
  runbooks: RunbookRef[];
  /** At most three, best first. */
  recalled: Recalled[];
  /** Sentences, each naming something that was checked and is not the cause. */
  ruledOut: string[];
  gaps: Gap[];
  cost: Cost;
}

export function atLeast(severity: Severity, threshold: Severity): boolean {
  return severities.indexOf(severity) <= severities.indexOf(threshold);
}
