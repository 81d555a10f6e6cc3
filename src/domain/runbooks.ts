import type { Severity } from './report.ts';

export const MAX_RUNBOOK_BYTES = 8 * 1024;

export type RunbookQuery =
  /** Every runbook, without its text. */
  | { type: 'runbooks' }
  /** The Markdown after one runbook's front matter. */
  | { type: 'runbook-text'; path: string };

export interface Comparison {
  op: '==' | '!=' | '>' | '>=' | '<' | '<=' | 'contains';
  value: string;
}

interface Placed {
  /** What it means when it holds. */
  name?: string;
  line: number;
}

/** Without `comparison`, the query must make its own. */
export interface MetricCheck extends Placed {
  promql: string;
  comparison?: Comparison;
}

export interface ObjectCheck extends Placed {
  /** As typed for kubectl. */
  kind: string;
  object: string;
  namespace?: string;
  test: { exists: boolean } | { field: string; comparison: Comparison };
}

export type RunbookCheck = MetricCheck | ObjectCheck;

export interface Conclusion {
  title: string;
  explanation?: string;
  fix?: string;
  cause?: string;
  severity?: Severity;
}

/** A runbook as a report names it. */
export interface RunbookRef {
  /** From the runbook folder, with forward slashes. */
  path: string;
  title: string;
  commit?: string;
  /** The file differs from that commit. */
  modified?: true;
}

export interface Runbook extends RunbookRef {
  /** Globs, as are causes and the values of labels. */
  alerts: string[];
  causes: string[];
  labels: { name: string; values: string[] }[];
  /** The file's name, when nothing else says what it is for. */
  named?: string;
  priority: number;
  checks: RunbookCheck[];
  conclusion?: Conclusion;
  lines: { alerts?: number; causes?: number; labels?: number };
}

export interface RunbookProblem {
  path: string;
  line: number;
  status: 'failed' | 'warning';
  detail: string;
  fix: string;
}

export interface RunbookSet {
  runbooks: Runbook[];
  /** A failure whose path is not among `runbooks` kept that file from being used. */
  problems: RunbookProblem[];
}

/** Equal for `KubePodCrashLooping`, `kube-pod-crash-looping` and `kube_pod_crash_looping`. */
export function squashed(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** `1a2b3c4d`, `1a2b3c4d, modified`, or nothing. */
export function stampOf({ commit, modified }: RunbookRef): string {
  const short = commit?.replace(/^([\da-f]{8})[\da-f]+$/i, '$1') ?? '';
  return short && modified ? `${short}, modified` : short;
}
