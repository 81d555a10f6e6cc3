import type { DocsAnswer } from './docs.ts';
import type { BlameAnswer, BlameQuery, GitAnswer, GitQuery } from './git.ts';
import type { LogDigest, LogLine } from './logs.ts';
import type { Recalled, RecallQuery } from './memory.ts';
import type { Ref } from './objects.ts';
import { type Unknown, unknown } from './reads.ts';
import type { FieldChange } from './report.ts';
import type { RunbookQuery, RunbookSet } from './runbooks.ts';

/**
 * Questions for the services around a cluster. Times in them are relative to the investigation's "now",
 * so the same question has the same key when a recording is replayed.
 */
export type SignalQuery =
  /** An instant query, or with `range` the last `seconds` at `step` seconds. `offset` moves the end back, in seconds. */
  | { type: 'promql'; expr: string; range?: { seconds: number; step: number }; offset?: number }
  /** Prometheus's alerting and recording rules: all, or those of one name. */
  | { type: 'rules'; name?: string }
  | { type: 'scrape-targets' }
  /** A label's values (`__name__` for metrics) over the last `seconds`, among the series that `match` selects. */
  | { type: 'label-values'; label: string; match?: string; seconds: number }
  | { type: 'grafana-rule'; uid: string }
  /** From Loki: the last `seconds` of one pod's log or, with `prefix`, that of all pods whose names start so. */
  | { type: 'archived-logs'; namespace: string; pod: string; prefix?: boolean; container?: string; seconds: number }
  /** From Loki: the last `seconds` of the streams that a selector picks. Lines are filtered only after redaction. */
  | { type: 'logql'; selector: string; seconds: number }
  | GitQuery
  | BlameQuery
  | RunbookQuery
  /** The passages of the team's docs that are about a question. */
  | { type: 'docs'; question: string }
  /** What memory holds about a trouble. */
  | ({ type: 'recall' } & RecallQuery)
  /** Runs the configured HTTP health checks. */
  | { type: 'health-checks' }
  /** The changes that the server has watched happen to one object, newest first. */
  | ({ type: 'journal' } & Ref);

export interface Series {
  labels: Record<string, string>;
  /** Seconds since the epoch, and the value as Prometheus writes it: JSON has no NaN or infinity. */
  points: [time: number, value: string][];
  /** Set on each series of an answer that is not whole: it was cut, or the backend gave a partial response. */
  incomplete?: string;
}

export interface Rule {
  type: 'alerting' | 'recording';
  name: string;
  group: string;
  expr: string;
  forSeconds: number;
  keepFiringForSeconds: number;
  /** How often it is evaluated. */
  intervalSeconds: number;
  labels: Record<string, string>;
  /** Why its latest evaluation failed. */
  lastError?: string;
}

export interface ScrapeTarget {
  labels: Record<string, string>;
  url: string;
  /** The scrape config that it comes from. prometheus-operator names these `serviceMonitor/NAMESPACE/NAME/0`. */
  pool?: string;
  health: 'up' | 'down' | 'unknown';
  lastError?: string;
}

export interface HealthCheck {
  name: string;
  url: string;
  ok: boolean;
  /** What came back: "503 after 40 ms: db down". */
  outcome: string;
}

export interface JournalEntry {
  at: string;
  action: 'created' | 'changed' | 'deleted';
  /** The field manager. */
  author?: string;
  fields: FieldChange[];
}

export interface StreamLine extends LogLine {
  /** `pod/container`, or else the stream's labels. */
  stream: string;
}

export interface SignalAnswers extends Record<GitQuery['type'], GitAnswer> {
  promql: Series[];
  rules: Rule[];
  'scrape-targets': ScrapeTarget[];
  'label-values': string[];
  'grafana-rule': Rule;
  'archived-logs': LogDigest;
  logql: { lines: StreamLine[]; cut?: string };
  'health-checks': HealthCheck[];
  'git-blame': BlameAnswer;
  journal: JournalEntry[];
  runbooks: RunbookSet;
  'runbook-text': string;
  docs: DocsAnswer;
  recall: { entries: Recalled[]; gap?: string };
}

/** The service that answers each type of question, as evidence and gaps name it. */
export const signalSources: Record<SignalQuery['type'], string> = {
  promql: 'prometheus',
  rules: 'prometheus',
  'scrape-targets': 'prometheus',
  'label-values': 'prometheus',
  'grafana-rule': 'grafana',
  'archived-logs': 'loki',
  logql: 'loki',
  'git-log': 'git',
  'git-commit': 'git',
  'git-file': 'git',
  'git-search': 'git',
  'git-blame': 'git',
  'health-checks': 'health-checks',
  journal: 'journal',
  runbooks: 'runbooks',
  'runbook-text': 'runbooks',
  recall: 'memory',
  docs: 'docs',
};

export function notConfigured({ type }: SignalQuery): Unknown {
  const name = signalSources[type].replace(/^./, (first) => first.toUpperCase());
  return unknown('not-configured', `${name} is not configured.`);
}
