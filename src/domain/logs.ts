/** One line of a container's log. */
export interface LogLine {
  /** When the container runtime received it. A time inside the text is the application's claim, and is not trusted. */
  at?: string;
  text: string;
}

export type LogLevel = 'debug' | 'info' | 'warn' | 'error' | 'fatal';

/** One message: a line, or a whole stack trace. */
export interface LogEntry extends LogLine {
  /** The number of its first line, from 1. */
  line: number;
}

/** Entries that differ only in their variable parts. */
export interface LogTemplate {
  /** The text with each variable part as `<*>`. */
  pattern: string;
  /** The level that the entries declare (JSON, logfmt, klog, `[ERROR]`, ...), if they declare one. */
  level?: LogLevel;
  /** The entries are stack traces. */
  trace?: boolean;
  count: number;
  first: LogEntry;
  last: LogEntry;
}

/** A log of any length, reduced to what a diagnosis needs. */
export interface LogDigest {
  /** How many lines were read. */
  lines: number;
  /** In order of first appearance. */
  templates: LogTemplate[];
  /** The last entries, oldest first. */
  tail: LogEntry[];
  /** What was left out to stay within the limits, if anything. */
  cut?: string;
}
