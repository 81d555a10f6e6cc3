import type { Severity } from './report.ts';

/** How one rule fired about one subject. Times are milliseconds since the epoch. */
export interface Firings {
  alertname: string;
  subject: string;
  /** Of the gravest incident that it was part of. */
  severity: Severity;
  /** Alerts that fired at the same time, as for several pods, count once. */
  times: number;
  firingMs: number;
  /** When the first firing began, which may be before the time asked for. */
  firstAt: number;
  /** When the last one began. */
  lastAt: number;
  /** The latest. */
  incident: string;
}

/** What fired, with or without a cause. It lasts as long as its incidents, and is never recalled. */
export interface History {
  /** What was firing at any time between `from` and `now`, the most frequent first. */
  since(cluster: string, from: number, now?: number): Promise<Firings[]>;
}
